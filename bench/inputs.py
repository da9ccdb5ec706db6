"""Makes the benchmark's inputs, each on first use, from the bundled sentences and fixed seeds."""

import math
import shutil
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import soundfile as sf
from numpy.typing import NDArray
from PIL import Image
from scipy import signal

REPOSITORY = Path(__file__).resolve().parent.parent
CORPUS = REPOSITORY / "data" / "timit"
RATE_HZ, STEREO_RATE_HZ = 16_000, 44_100
SNR_DB = 5

Samples = NDArray[np.float64]


@cache
def sentences() -> Samples:
    """Return the bundled sentences end to end, each at the same level."""
    each = [sf.read(path)[0] for path in sorted(CORPUS.glob("*/*.sph"))]
    return np.concatenate([0.03 * samples / samples.std() for samples in each])


def speech(seconds: float) -> Samples:
    """Return clean speech, repeated if need be."""
    return np.resize(sentences(), round(seconds * RATE_HZ))


def noise(seconds: float) -> Samples:
    """Return low-pass noise whose level drifts, so that noise trackers have work to do."""
    count = round(seconds * RATE_HZ)
    coloured = signal.lfilter([1], [1, -0.8], np.random.default_rng(1).normal(size=count))
    drift = 1 + 0.4 * np.sin(np.arange(count) / RATE_HZ)
    return np.asarray(0.03 * 10 ** (-SNR_DB / 20) * drift * coloured / coloured.std())


def returns(count: int) -> Samples:
    """Return a GARCH(1,1) series with ω = 0.02, α = 0.1 and β = 0.88."""
    values, variance = [], 1.0
    for innovation in np.random.default_rng(2).normal(size=count).tolist():
        values.append(math.sqrt(variance) * innovation)
        variance = 0.02 + 0.1 * values[-1] ** 2 + 0.88 * variance
    return np.asarray(np.round(np.array(values) + 0.01, 6))


def seabed(side_px: int) -> NDArray[np.uint8]:
    """Return speckle whose brightness varies in patches, with a bright target every 512 pixels."""
    random = np.random.default_rng(3)
    patches = Image.fromarray(random.uniform(25, 60, (side_px // 32,) * 2).astype(np.float32))
    level = np.asarray(patches.resize((side_px, side_px), Image.Resampling.BICUBIC))
    in_target = (np.arange(side_px) - 240) % 512 < 24
    pixels = random.rayleigh(level) + 120 * np.outer(in_target, in_target)
    return np.asarray(pixels.clip(0, 255), np.uint8)


class Inputs:
    """The input files, in one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _file(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            write(path)
        return path

    def clean(self, seconds: float) -> Path:
        """Return speech as 16-bit WAV."""
        return self._file(f"clean-{seconds}.wav", lambda p: sf.write(p, speech(seconds), RATE_HZ))

    def noisy(self, seconds: float, ending: str = "wav") -> Path:
        """Return 16-bit noisy speech."""

        def write(path: Path) -> None:
            sf.write(path, speech(seconds) + noise(seconds), RATE_HZ)

        return self._file(f"noisy-{seconds}.{ending}", write)

    def stereo(self, seconds: float) -> Path:
        """Return speech at 44.1 kHz, with other noise in each of two channels."""

        def write(path: Path) -> None:
            voice, background = speech(seconds), noise(seconds)
            channels = np.stack([voice + background, voice + background[::-1]], axis=1)
            sf.write(path, signal.resample_poly(channels, STEREO_RATE_HZ, RATE_HZ), STEREO_RATE_HZ)

        return self._file(f"stereo-{seconds}.wav", write)

    def silence(self, seconds: int) -> Path:
        """Return digital silence, after a second of noisy speech that leaves state to decay."""

        def write(path: Path) -> None:
            sf.write(path, np.pad(speech(1) + noise(1), (0, (seconds - 1) * RATE_HZ)), RATE_HZ)

        return self._file(f"silence-{seconds}.wav", write)

    def looped(self, seconds: int, total_seconds: int) -> Path:
        """Return noisy speech over and over."""

        def write(path: Path) -> None:
            samples = sf.read(self.noisy(seconds), dtype="int16")[0]
            with sf.SoundFile(path, "w", RATE_HZ, 1) as file:
                for _ in range(total_seconds // seconds):
                    file.write(samples)

        return self._file(f"looped-{total_seconds}.wav", write)

    def copies(self, seconds: int, count: int) -> Path:
        """Return a folder of copies of noisy speech."""

        def write(path: Path) -> None:
            path.mkdir()
            for index in range(count):
                shutil.copyfile(self.noisy(seconds), path / f"{index}.wav")

        return self._file(f"copies-{seconds}-{count}", write)

    def sox_profile(self, noisy: Path) -> Path:
        """Return the noise profile that sox needs, from the pause before the first word."""

        def write(path: Path) -> None:
            subprocess.run(["sox", noisy, "-n", "trim", "0", "0.2", "noiseprof", path], check=True)

        return self._file(f"{noisy.name}.profile", write)

    def series(self, count: int) -> Path:
        """Return a series as raw doubles."""
        return self._file(f"{count}.f64", lambda path: returns(count).astype("<f8").tofile(path))

    def table(self, count: int) -> Path:
        """Return the same series as CSV."""

        def write(path: Path) -> None:
            values = np.fromfile(self.series(count), "<f8").tolist()
            path.write_text("return\n" + "".join(f"{value:.6f}\n" for value in values))

        return self._file(f"{count}.csv", write)

    def pixels(self, side_px: int) -> Path:
        """Return a square image as raw bytes."""
        return self._file(f"{side_px}.u8", lambda path: seabed(side_px).tofile(path))

    def picture(self, side_px: int) -> Path:
        """Return the same image as PNG."""

        def write(path: Path) -> None:
            pixels = np.fromfile(self.pixels(side_px), np.uint8).reshape(side_px, side_px)
            Image.fromarray(pixels).save(path, compress_level=1)

        return self._file(f"{side_px}.png", write)
