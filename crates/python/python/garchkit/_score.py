"""Objective measures of processed speech."""

import warnings
from collections.abc import Iterable

from numpy.typing import ArrayLike

from . import _native
from ._arrays import audio_columns


def score(
    clean: ArrayLike,
    processed: ArrayLike,
    rate: int,
    metrics: str | Iterable[str] | None = None,
    *,
    processed_rate: int | None = None,
    keep_delay: bool = False,
    trim: bool = False,
) -> dict[str, float]:
    """Score processed speech against its clean original, as `garchkit score` does.

    A delay of up to 2 s either way is found and taken out. That, and all else that the command
    warns of, is named in a `RuntimeWarning`.

    Args:
        clean: Audio, in any form that `enhance` takes.
        processed: Audio of the same channels, unless one of the two is mono. Each score is the
            mean over the channels that are not silent in `clean`.
        rate: Samples per second.
        metrics: One name or several; by default segsnr_all, lsd_waveform, pesq_nb_raw, pesq_wb
            (from 16 kHz up), stoi, estoi and si_sdr.
        processed_rate: The rate of `processed`, if it is not `rate`. The two are compared at the
            lower one.
        keep_delay: Count a delay as distortion.
        trim: Score the part that both signals hold, even if `processed` lacks some speech.

    Raises:
        ValueError: If a metric has no value for these signals, as PESQ has none for silence.

    >>> import numpy as np
    >>> clean, noise = np.random.default_rng(0).normal(size=(2, 16_000))
    >>> round(score(clean, clean + 0.1 * noise, 16_000, "si_sdr")["si_sdr"])
    20
    """
    names = [metrics] if isinstance(metrics, str) else None if metrics is None else list(metrics)
    original, result = audio_columns(clean, "clean"), audio_columns(processed, "processed")
    scores, messages = _native.score(
        (original.ravel(), original.shape[1], rate),
        (result.ravel(), result.shape[1], rate if processed_rate is None else processed_rate),
        names,
        keep_delay,
        trim,
    )
    for message in messages:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return dict(scores)
