import json
import sys
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import soundfile
from support import ROOT, Audio, command

import garchkit

RATE = 16_000
MODEL = ROOT / "crates/estimators/weights/steered.gkm"


@pytest.mark.parametrize("algorithm", [None, "garch-gaussian-lsa", "dd-laplacian-mmse"])
@pytest.mark.parametrize(("rate", "channels"), [(RATE, 1), (44_100, 2)])
def test_enhance_gives_the_commands_samples(
    noisy: Audio, tmp_path: Path, algorithm: str | None, rate: int, channels: int
) -> None:
    audio = noisy if channels == 1 else np.stack([noisy, noisy[::-1]], axis=1)
    soundfile.write(tmp_path / "in.wav", audio, rate, subtype="FLOAT")
    options = ["--algorithm", algorithm] if algorithm else []
    command("enhance", tmp_path / "in.wav", tmp_path / "out.wav", *options)
    expected = soundfile.read(tmp_path / "out.wav")[0]
    np.testing.assert_allclose(
        garchkit.enhance(audio, rate, algorithm=algorithm), expected, atol=1e-6
    )


def test_int16_gives_the_commands_integers(noisy: Audio, tmp_path: Path) -> None:
    audio = (noisy * 32768).astype(np.int16)
    soundfile.write(tmp_path / "in.wav", audio, RATE)
    command("enhance", tmp_path / "in.wav", tmp_path / "out.wav")
    expected = soundfile.read(tmp_path / "out.wav", dtype="int16")[0]
    np.testing.assert_array_equal(garchkit.enhance(audio, RATE), expected)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int16", ">i2"])
@pytest.mark.parametrize("shape", [(0,), (1,), (100,), (0, 2), (9000, 1), (9000, 3)])
def test_shape_and_dtype_are_kept_in_any_layout(dtype: str, shape: tuple[int, ...]) -> None:
    audio = np.random.default_rng(1).normal(0, 999, shape).astype(dtype)
    original = audio.copy()
    cleaned = garchkit.enhance(audio, RATE)
    assert (cleaned.shape, cleaned.dtype) == (shape, audio.dtype)
    np.testing.assert_array_equal(audio, original)
    unaligned = np.frombuffer(b"x" + audio.tobytes(), dtype, offset=1).reshape(shape)
    for view in np.asfortranarray(audio), np.repeat(audio, 2, axis=0)[::2], unaligned:
        np.testing.assert_array_equal(garchkit.enhance(view, RATE), cleaned)


def test_enhancement_raises_the_scores(clean: Audio, noisy: Audio) -> None:
    before = garchkit.score(clean, noisy, RATE, "si_sdr")["si_sdr"]
    for noise in None, noisy - clean:
        after = garchkit.score(clean, garchkit.enhance(noisy, RATE, noise=noise), RATE, "si_sdr")
        assert after["si_sdr"] > before + 3


def test_int16_saturates_with_a_warning(clean: Audio) -> None:
    loud = np.clip(clean / clean.std() * 40_000, -32768, 32767).astype(np.int16)
    with pytest.warns(RuntimeWarning, match="clipped at full scale"):
        cleaned = garchkit.enhance(loud, RATE)
    unclipped = garchkit.enhance(loud / 32768, RATE) * 32768
    np.testing.assert_allclose(cleaned, np.clip(unclipped, -32768, 32767), atol=0.51)


def test_a_primed_stream_matches_enhance(noisy: Audio) -> None:
    enhancer = garchkit.Enhancer(RATE)
    expected = garchkit.enhance(noisy, RATE)
    for cuts in [], [1, 161, 161, 4161, 20_000]:
        enhancer.reset()
        enhancer.prime(noisy[: RATE * 3 // 2])
        streamed = np.concatenate([enhancer.process(block) for block in np.split(noisy, cuts)])
        np.testing.assert_allclose(
            streamed[enhancer.latency :], expected[: -enhancer.latency], atol=1e-6
        )


def test_an_unprimed_stream_gives_the_live_commands_samples(noisy: Audio, tmp_path: Path) -> None:
    soundfile.write(tmp_path / "in.wav", noisy, RATE, subtype="FLOAT")
    command("enhance", tmp_path / "in.wav", tmp_path / "out.wav", "--live")
    enhancer = garchkit.Enhancer(RATE)
    expected = soundfile.read(tmp_path / "out.wav")[0][: -enhancer.latency]
    np.testing.assert_allclose(enhancer.process(noisy)[enhancer.latency :], expected, atol=1e-6)


def test_a_model_file_replaces_the_weights(noisy: Audio, tmp_path: Path) -> None:
    default = garchkit.enhance(noisy, RATE)
    np.testing.assert_array_equal(garchkit.enhance(noisy, RATE, model=MODEL), default)

    own = tmp_path / "own.gkm"
    # The file ends with the last layer's weights, and then a checksum.
    altered = MODEL.read_bytes()[:-2004] + bytes(2000)
    own.write_bytes(altered + zlib.crc32(altered).to_bytes(4, "little"))
    assert not np.allclose(garchkit.enhance(noisy, RATE, model=own), default)
    streams = [garchkit.Enhancer(RATE, model=model).process(noisy) for model in (str(own), None)]
    assert not np.allclose(streams[0], streams[1])

    own.write_bytes(altered)
    with pytest.raises(ValueError, match="cut short"):
        garchkit.enhance(noisy, RATE, model=own)


def test_other_threads_run_meanwhile(noisy: Audio) -> None:
    audio, finished = np.tile(noisy, 100), []
    worker = threading.Thread(target=lambda: finished.append(garchkit.enhance(audio, RATE)))
    # With so long an interval, this thread gets the GIL back only if the worker gives it up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        ran_meanwhile = not finished
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran_meanwhile and finished


def test_score_gives_the_commands_values(clean: Audio, noisy: Audio, tmp_path: Path) -> None:
    pair = [np.c_[clean, clean, 0 * clean], np.c_[noisy, (clean + noisy) / 2, noisy]]
    for name, audio in zip("ab", pair, strict=True):
        soundfile.write(tmp_path / f"{name}.wav", audio, RATE, subtype="FLOAT")
    expected = json.loads(command("score", tmp_path / "a.wav", tmp_path / "b.wav", "--json"))
    scores = garchkit.score(pair[0], pair[1], RATE)
    assert len(scores) == 7
    assert scores == pytest.approx({key: expected[key] for key in scores}, abs=1e-4)


def test_telephone_speech_has_no_wideband_score(clean: Audio, noisy: Audio) -> None:
    assert garchkit.score(clean, noisy, 8000).keys() ^ garchkit.score(clean, noisy, RATE) == {
        "pesq_wb"
    }
    with pytest.raises(ValueError, match="16000 Hz"):
        garchkit.score(clean, noisy, 8000, "pesq_wb")


def test_stft_matches_numpy_and_inverts(noisy: Audio) -> None:
    options: dict[str, Any] = {"frame_length": 400, "hop": 100, "window": "hamming"}
    spectrum = garchkit.stft(noisy, **options)
    frame = np.fft.rfft(noisy[700:1100] * np.hamming(401)[:-1])
    np.testing.assert_allclose(spectrum[10], frame, atol=1e-5)
    np.testing.assert_allclose(garchkit.istft(spectrum, len(noisy), **options), noisy, atol=1e-6)


def test_trace_follows_the_wiener_rule_under_oracles(clean: Audio, noisy: Audio) -> None:
    spectrum = garchkit.stft(noisy)
    noise = np.mean(abs(garchkit.stft(noisy - clean)) ** 2, axis=0)
    everywhere = np.ones(spectrum.shape, bool)
    trace = garchkit.trace(
        spectrum, RATE, algorithm="garch-gaussian-mmse", presence=everywhere, noise_variance=noise
    )
    assert 0.25 < np.mean(trace.noise_variance / noise) < 4
    assert (trace.noise_variance == trace.noise_variance[0]).all()
    np.testing.assert_allclose(
        trace.gain,
        trace.speech_variance / (trace.speech_variance + trace.noise_variance),
        rtol=1e-3,
    )


SILENCE = np.zeros(RATE)
INT32: Any = np.zeros(RATE, np.int32)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: garchkit.enhance(np.zeros((2, 190_000)), RATE), ValueError, "transpose"),
        (lambda: garchkit.enhance(np.zeros((2, 2, 2)), RATE), ValueError, "shape"),
        (lambda: garchkit.enhance(np.zeros((9, 0)), RATE), ValueError, "channels"),
        (lambda: garchkit.enhance(INT32, RATE), TypeError, "int32"),
        (lambda: garchkit.enhance(np.append(SILENCE, np.nan), RATE), ValueError, "sample 16000"),
        (lambda: garchkit.enhance(SILENCE, -1), ValueError, "rate"),
        (lambda: garchkit.enhance(SILENCE, 16), ValueError, "rate"),
        (lambda: garchkit.enhance(SILENCE, RATE, algorithm="lsa"), ValueError, "dd-gaussian-lsa"),
        (lambda: garchkit.enhance(SILENCE, RATE, max_attenuation_db=-3), ValueError, "0 dB"),
        (
            lambda: garchkit.enhance(SILENCE, RATE, model=__file__),
            ValueError,
            "not a garchkit model",
        ),
        (lambda: garchkit.Enhancer(RATE, model="absent.gkm"), FileNotFoundError, "absent.gkm"),
        (
            lambda: garchkit.Enhancer(RATE, algorithm="dd-gaussian-lsa", model=MODEL),
            ValueError,
            "steered",
        ),
        (lambda: garchkit.Enhancer(RATE, 2).process(SILENCE), ValueError, "2 channels"),
        (lambda: garchkit.Enhancer(RATE, 2).process(np.zeros((2, 32))), ValueError, "transpose"),
        (lambda: garchkit.score(SILENCE, SILENCE, RATE, "pesq_wb"), ValueError, "pesq_wb"),
        (lambda: garchkit.score(SILENCE, SILENCE[1:], RATE), ValueError, "15999"),
        (lambda: garchkit.stft(SILENCE, hop=0), ValueError, "hop"),
        (lambda: garchkit.istft(np.zeros((257, 9))), ValueError, "frames, 257"),
        (lambda: garchkit.istft(np.zeros((9, 257)), 10**12), ValueError, "at most"),
        (lambda: garchkit.trace(np.zeros((9, 100)), RATE), ValueError, "257"),
        (lambda: garchkit.trace(np.full((9, 257), np.inf), RATE), ValueError, "not finite"),
    ],
)
def test_bad_input_is_named(
    call: Callable[[], object], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        call()


def test_channels_are_cleaned_apart_unless_linked(clean: Audio) -> None:
    hiss = np.random.default_rng(0).normal(0, 0.3, len(clean)).astype(clean.dtype)
    stereo, alone = np.stack([clean, hiss], axis=1), garchkit.enhance(clean, 16_000)

    def error(link_channels: bool) -> float:
        left = garchkit.enhance(stereo, 16_000, link_channels=link_channels)[:, 0]
        return float(np.std(left - alone) / np.std(alone))

    assert error(link_channels=False) < 0.02 < 0.2 < error(link_channels=True)
