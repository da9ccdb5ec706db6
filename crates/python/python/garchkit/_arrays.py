"""Checks on users' arrays, and their conversion to what the compiled module reads."""

import warnings
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import MAX_CHANNELS

Sample = TypeVar("Sample", np.float32, np.float64, np.int16)
Scalar = TypeVar("Scalar", bound=np.generic)


def packed(values: ArrayLike, dtype: type[Scalar]) -> NDArray[Scalar]:
    """Return the values as one aligned piece of memory, copying only if need be."""
    array = np.asarray(values, dtype, order="C")
    return array if array.flags.aligned else array.copy()


def numbers(
    values: ArrayLike, dtype: type[Scalar], name: str, axes: tuple[str, ...]
) -> NDArray[Scalar]:
    """Return an array of `dtype` with the named axes, or say why the values are not one."""
    if np.iscomplexobj(values) and not issubclass(dtype, np.complexfloating):
        raise TypeError(f"{name} must be real, not complex")
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; fill them in or remove them")
    array = packed(values, dtype)
    if array.ndim != len(axes):
        raise ValueError(f"{name} must have the shape ({', '.join(axes)}), not {array.shape}")
    return array


def audio_columns(
    audio: ArrayLike, name: str = "audio", channels: int | None = None
) -> NDArray[Any]:
    """Return audio as packed (samples, channels), with its own sample type."""
    array = np.asarray(audio)
    if array.dtype.type not in (np.float32, np.float64, np.int16):
        raise TypeError(f"{name} must be float32, float64 or int16, not {array.dtype}")
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} must have the shape (samples,) or (samples, channels), not {array.shape}"
        )
    columns = array if array.ndim == 2 else array[:, None]
    length, width = columns.shape
    if width > MAX_CHANNELS >= length or (array.ndim == 2 and channels == length != width):
        raise ValueError(
            f"{name} has the shape {array.shape}, which looks like (channels, samples); "
            "pass its transpose, .T"
        )
    if not 1 <= width <= MAX_CHANNELS:
        raise ValueError(f"{name} must have from 1 to {MAX_CHANNELS} channels, not {width}")
    if channels not in (None, width):
        raise ValueError(f"{name} must have {channels} channels, not {width}")
    return packed(columns, array.dtype.type)


def shaped_like(audio: ArrayLike, cleaned: tuple[NDArray[Any], str | None]) -> NDArray[Any]:
    """Give interleaved samples the shape and dtype of `audio`, and warn if some saturated."""
    samples, warning = cleaned
    if warning:
        warnings.warn(warning, RuntimeWarning, stacklevel=3)
    original = np.asarray(audio)
    return samples.reshape(original.shape).astype(original.dtype, copy=False)
