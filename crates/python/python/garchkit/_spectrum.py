"""The short-time Fourier transform, and the estimators' view of each of its bins."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import audio_columns, numbers

Window = Literal["sqrt-hann", "hann", "hamming"]


@lru_cache(maxsize=8)
def _framing(window: Window, frame_length: int, hop: int | None) -> _native.Framing:
    return _native.Framing(window, frame_length, frame_length // 2 if hop is None else hop)


def _coefficients(spectrum: ArrayLike) -> NDArray[np.complex64]:
    coefficients = numbers(spectrum, np.complex64, "spectrum", ("frames", "bins"))
    if not np.isfinite(coefficients.view(np.float32)).all():
        frame, bin_ = np.argwhere(~np.isfinite(coefficients))[0]
        raise ValueError(f"spectrum[{frame}, {bin_}] is not finite")
    return coefficients


def stft(
    audio: ArrayLike,
    *,
    frame_length: int = 512,
    hop: int | None = None,
    window: Window = "sqrt-hann",
) -> NDArray[np.complex64]:
    """Return the unnormalised coefficients of one channel, as (frames, frame_length // 2 + 1).

    The hop defaults to half a frame. The first frame begins frame_length - hop samples before the
    audio, and int16 is scaled to ±1.

    >>> stft(np.zeros(16_000)).shape
    (64, 257)
    """
    return _framing(window, frame_length, hop).analyze(audio_columns(audio, channels=1).ravel())


def istft(
    spectrum: ArrayLike,
    length: int | None = None,
    *,
    frame_length: int = 512,
    hop: int | None = None,
    window: Window = "sqrt-hann",
) -> NDArray[np.float32]:
    """Invert `stft` with the same options, by least squares. `length` cuts off the padding.

    >>> audio = np.random.default_rng(0).normal(size=1000)
    >>> np.allclose(istft(stft(audio), len(audio)), audio, atol=1e-5)
    True
    """
    return _framing(window, frame_length, hop).synthesize(_coefficients(spectrum), length)


@dataclass(frozen=True, eq=False)
class Trace:
    """An estimate with the quantities behind it, each as (frames, bins)."""

    spectrum: NDArray[np.complex64]
    """The estimated speech coefficients."""
    noise_variance: NDArray[np.float32]
    """σ², with the bias that the tuned blind parameters give it."""
    predicted_variance: NDArray[np.float32]
    """λ(t|t-1), the speech variance predicted from earlier frames."""
    speech_variance: NDArray[np.float32]
    """λ(t|t), the speech variance that the gain took."""
    presence: NDArray[np.float32]
    """The probability of speech."""
    gain: NDArray[np.float32]
    """The estimate's magnitude over the noisy one."""


def trace(
    spectrum: ArrayLike,
    rate: int,
    *,
    algorithm: str = "garch-gaussian-lsa",
    presence: ArrayLike | None = None,
    noise_variance: ArrayLike | None = None,
    frame_length: int = 512,
    hop: int | None = None,
    window: Window = "sqrt-hann",
) -> Trace:
    """Enhance noisy coefficients, and keep the variances and gain of every bin.

    Args:
        spectrum: From `stft`, with the same frame_length, hop and window.
        rate: The audio's samples per second.
        algorithm: Any id that `enhance` takes, but for steered.
        presence: Where speech is, as (frames, bins) of bool. Estimated if None.
        noise_variance: σ² for each bin. Tracked if None.

    >>> noisy = stft(np.random.default_rng(0).normal(size=16_000))
    >>> result = trace(noisy, 16_000)
    >>> np.allclose(result.spectrum, result.gain * noisy, atol=1e-4)
    True
    """
    mask = variance = None
    if presence is not None:
        if np.asarray(presence).dtype != np.bool_:
            raise TypeError(f"presence must be bool, not {np.asarray(presence).dtype}")
        mask = numbers(presence, np.bool_, "presence", ("frames", "bins"))
    if noise_variance is not None:
        variance = numbers(noise_variance, np.float32, "noise_variance", ("bins",))
        if not (np.isfinite(variance) & (variance >= 0)).all():
            raise ValueError("noise_variance must be finite and not negative")
    framing = _framing(window, frame_length, hop)
    return Trace(**_native.trace(_coefficients(spectrum), framing, rate, algorithm, mask, variance))
