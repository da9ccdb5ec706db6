"""Objective measures of processed speech."""

from collections.abc import Iterable

from numpy.typing import ArrayLike

from . import _native
from ._arrays import audio_columns


def score(
    clean: ArrayLike, processed: ArrayLike, rate: int, metrics: str | Iterable[str] | None = None
) -> dict[str, float]:
    """Score processed speech against its clean original, as `garchkit score` does.

    Args:
        clean: Audio, in any form that `enhance` takes.
        processed: Audio of the same length and channels. Each score is the mean over the
            channels that are not silent in `clean`.
        rate: Samples per second.
        metrics: One name or several; by default segsnr_all, lsd_waveform, pesq_nb_raw, pesq_wb
            (from 16 kHz up), stoi, estoi and si_sdr.

    Raises:
        ValueError: If a metric has no value for these signals, as PESQ has none for silence.

    >>> import numpy as np
    >>> clean, noise = np.random.default_rng(0).normal(size=(2, 16_000))
    >>> round(score(clean, clean + 0.1 * noise, 16_000, "si_sdr")["si_sdr"])
    20
    """
    names = [metrics] if isinstance(metrics, str) else None if metrics is None else list(metrics)
    references = audio_columns(clean, "clean").T
    results = audio_columns(processed, "processed", len(references)).T
    pairs = list(zip(references, results, strict=True))
    if len(pairs) > 1:
        pairs = [pair for pair in pairs if (pair[0] != pair[0][:1]).any()] or pairs
    channels = [
        dict(_native.score(reference.ravel(), result.ravel(), rate, names))
        for reference, result in pairs
    ]
    return {key: sum(scores[key] for scores in channels) / len(channels) for key in channels[0]}
