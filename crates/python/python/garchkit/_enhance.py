"""Blind speech enhancement, of recordings and of live audio."""

from os import PathLike, fspath

from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Sample, audio_columns, shaped_like

ALGORITHMS = tuple(_native.algorithms())
"""The ids that `algorithm` takes. One made of parts may go on with +NOISE and +PRESENCE."""


def _model_bytes(path: str | PathLike[str] | None) -> bytes | None:
    if path is None:
        return None
    with open(fspath(path), "rb") as file:
        return file.read(_native.MAX_MODEL_FILE_LEN + 1)


def enhance(
    audio: NDArray[Sample],
    rate: int,
    *,
    algorithm: str | None = None,
    max_attenuation_db: float = _native.DEFAULT_MAX_ATTENUATION_DB,
    model: str | PathLike[str] | None = None,
    noise: ArrayLike | None = None,
    link_channels: bool = False,
) -> NDArray[Sample]:
    """Remove noise from speech, as `garchkit enhance` does.

    Args:
        audio: (samples,) or (samples, channels), as float32, float64 or int16.
        rate: Samples per second.
        algorithm: One of ALGORITHMS, or None for the command's default.
        max_attenuation_db: Nothing is turned down by more than this; 0 returns the input.
        model: A file of your own weights for steered, or your own recipe for a tuned algorithm.
        noise: A recording of the noise alone, with the same rate and channels. Without it, the
            noise is learnt from the audio.
        link_channels: Give all channels the same gains, which suits only one source in similar
            noise.

    Returns:
        A new array with the shape, dtype and timing of `audio`.

    >>> import numpy as np
    >>> stereo = np.random.default_rng(0).integers(-999, 999, (48_000, 2), dtype=np.int16)
    >>> cleaned = enhance(stereo, 48_000, max_attenuation_db=12)
    >>> cleaned.shape, cleaned.dtype
    ((48000, 2), dtype('int16'))
    """
    columns = audio_columns(audio)
    channels = columns.shape[1]
    noise_samples = None if noise is None else audio_columns(noise, "noise", channels).ravel()
    choices = algorithm, max_attenuation_db, _model_bytes(model), link_channels
    cleaned = _native.enhance(columns.ravel(), rate, channels, choices, noise_samples)
    return shaped_like(audio, cleaned)


class Enhancer:
    """Cleans live audio a block at a time. The output does not depend on the blocks' sizes.

    The options are those of `enhance`. Use one enhancer from one thread at a time.

    >>> import numpy as np
    >>> enhancer = Enhancer(16_000)
    >>> enhancer.process(np.zeros(160, np.float32)).shape
    (160,)
    """

    def __init__(
        self,
        rate: int,
        channels: int = 1,
        *,
        algorithm: str | None = None,
        max_attenuation_db: float = _native.DEFAULT_MAX_ATTENUATION_DB,
        model: str | PathLike[str] | None = None,
        link_channels: bool = False,
    ) -> None:
        choices = algorithm, max_attenuation_db, _model_bytes(model), link_channels
        self._handle = _native.Enhancer(rate, channels, choices)
        self._channels = channels

    @property
    def latency(self) -> int:
        """The number of samples by which the output lags the input."""
        return self._handle.latency()

    def process(self, block: NDArray[Sample]) -> NDArray[Sample]:
        """Return as many samples as `block` holds, from `latency` samples earlier.

        A NaN or an infinity counts as zero, so that a stream goes on.
        """
        return shaped_like(
            block, self._handle.process(audio_columns(block, "block", self._channels).ravel())
        )

    def prime(self, opening: ArrayLike) -> None:
        """Learn the noise from audio that may hold speech. `enhance` does so on the first 1.5 s."""
        self._handle.prime(audio_columns(opening, "opening", self._channels).ravel())

    def prime_with_noise(self, noise: ArrayLike) -> None:
        """Learn the noise from a recording of it alone."""
        self._handle.prime_with_noise(audio_columns(noise, "noise", self._channels).ravel())

    def set_max_attenuation_db(self, limit_db: float) -> None:
        """Change the attenuation limit, from the next frame on."""
        self._handle.set_max_attenuation_db(limit_db)

    def reset(self) -> None:
        """Forget all audio so far."""
        self._handle.reset()
