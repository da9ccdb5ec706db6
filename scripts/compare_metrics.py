#!/usr/bin/env python3
"""Check `garchkit score` against PyPI's pesq and pystoi. Needs numpy, scipy and soundfile too.

Each sentence of the corpus is damaged in several ways, and scored by both. The largest difference
of each metric is printed, and the exit status says whether all are within their tolerances.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile as sf
from numpy.typing import NDArray
from pesq import pesq
from pystoi import stoi
from scipy import signal

Samples = NDArray[np.float64]
# The kind of damage, the sample rate in Hz, the clean signal and the processed one.
Case = tuple[str, int, Samples, Samples]

RATE_HZ = 16_000
TOLERANCES = {"pesq_nb_raw": 0.01, "pesq_wb": 0.01, "stoi": 0.001, "estoi": 0.001, "si_sdr": 0.001}


def reference_scores(rate_hz: int, clean: Samples, processed: Samples) -> dict[str, float]:
    x, y = clean - clean.mean(), processed - processed.mean()
    target = x * (x @ y) / (x @ x)
    scores = {
        "stoi": stoi(clean, processed, rate_hz),
        "estoi": stoi(clean, processed, rate_hz, extended=True),
        "si_sdr": 10 * math.log10((target @ target) / np.sum((y - target) ** 2)),
    }
    if rate_hz in (8_000, RATE_HZ):
        # The package gives MOS-LQO; this inverts the mapping of P.862.1.
        mos = pesq(rate_hz, clean, processed, "nb")
        scores["pesq_nb_raw"] = (4.6607 - math.log(4 / (mos - 0.999) - 1)) / 1.4945
    if rate_hz == RATE_HZ:
        scores["pesq_wb"] = pesq(rate_hz, clean, processed, "wb")
    return scores


def with_noise(clean: Samples, snr_db: float, rng: np.random.Generator) -> Samples:
    return clean + rng.normal(0, clean.std() * 10 ** (-snr_db / 20), len(clean))


def enhanced(noisy: Samples) -> Samples:
    """Spectral subtraction, with its musical noise."""
    spectrum = signal.stft(noisy, nperseg=512)[2]
    power = np.abs(spectrum) ** 2
    gain = np.maximum(1 - 3 * np.median(power) / power, 0.05)
    return np.asarray(signal.istft(gain * spectrum, nperseg=512)[1][: len(noisy)])


def with_jump(samples: Samples, delay: int) -> Samples:
    """The second half comes `delay` samples late."""
    half = len(samples) // 2
    return np.concatenate([samples[:half], np.roll(samples, delay)[half:]])


def damaged(sentences: list[Samples]) -> Iterator[Case]:
    rng = np.random.default_rng(2004)
    for index, clean in enumerate(sentences):
        noisy = with_noise(clean, 5 * (index % 5), rng)
        faint = with_noise(clean, 30, rng)
        yield "noisy", RATE_HZ, clean, noisy
        yield "enhanced", RATE_HZ, clean, enhanced(noisy)
        yield "delayed", RATE_HZ, clean, np.roll(faint, rng.integers(-2000, 2000))
        yield "delay jump", RATE_HZ, clean, with_jump(faint, int(rng.integers(-1500, 1500)))
        rate_hz = (8_000, 44_100, 8_000, 48_000)[index % 4]
        x, y = (signal.resample_poly(s, rate_hz, RATE_HZ) for s in (clean, enhanced(noisy)))
        yield f"{rate_hz} Hz", rate_hz, x, y
    for first in range(0, len(sentences), 8):
        clean = np.concatenate(sentences[first : first + 8])
        yield "long", RATE_HZ, clean, with_jump(enhanced(with_noise(clean, 15, rng)), 400)


def recorded(clean_folder: Path, processed_folder: Path) -> Iterator[Case]:
    processed = {path.stem: path for path in processed_folder.iterdir()}
    for path in sorted(clean_folder.iterdir()):
        clean, rate_hz = sf.read(path)
        yield "recorded", rate_hz, clean, sf.read(processed[path.stem])[0]


def our_scores(garchkit: Path, cases: list[Case]) -> list[dict[str, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, "clean"), Path(scratch, "processed")]
        for index, (_, rate_hz, *pair) in enumerate(cases):
            for folder, samples in zip(folders, pair, strict=True):
                folder.mkdir(exist_ok=True)
                sf.write(folder / f"{index:06}.wav", samples, rate_hz, "FLOAT")
        # The reference packages take no delay out either.
        command = [str(garchkit.resolve()), "score", *map(str, folders), "--json", "--keep-delay"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.stderr)
    return list(json.loads(result.stdout)["files"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("garchkit", type=Path, help="the built command")
    parser.add_argument(
        "--pairs",
        type=Path,
        nargs=2,
        metavar=("CLEAN", "PROCESSED"),
        help="two folders of mono recordings to use instead of the bundled sentences",
    )
    arguments = parser.parse_args()
    bundled = sorted(Path(__file__).parent.parent.glob("data/timit/*/*.sph"))
    pairs = arguments.pairs
    cases = list(recorded(*pairs) if pairs else damaged([sf.read(path)[0] for path in bundled]))

    gaps: dict[str, dict[str, list[float]]] = {}
    for case, ours in zip(cases, our_scores(arguments.garchkit, cases), strict=True):
        kind, rate_hz, clean, processed = case
        for key, theirs in reference_scores(rate_hz, clean, processed).items():
            gaps.setdefault(kind, {}).setdefault(key, []).append(abs(ours[key] - theirs))

    print(f"{'largest difference':<20}{'pairs':>6}", *(f"{key:>12}" for key in TOLERANCES))
    for kind, by_key in gaps.items():
        cells = (f"{max(by_key[key]):12.1e}" if key in by_key else " " * 12 for key in TOLERANCES)
        print(f"{kind:<20}{len(by_key['stoi']):>6}", *cells)
    for kind, by_key in gaps.items():
        for key, differences in by_key.items():
            if not np.max(differences) <= TOLERANCES[key]:
                sys.exit(f"{key} differs by more than {TOLERANCES[key]} on the {kind} pairs")


if __name__ == "__main__":
    main()
