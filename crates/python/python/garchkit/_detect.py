"""Targets in sonar images, and defects on surfaces."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import numbers

Boxes = Iterable[Sequence[float]]


class Detection(NamedTuple):
    """A place that may hold a target, in pixels from the image's top left corner."""

    x: float
    y: float
    score: float


def _grey(image: ArrayLike) -> NDArray[Any]:
    array = np.asanyarray(image)
    dtype = array.dtype.type if array.dtype.type in (np.uint8, np.uint16) else np.float32
    return numbers(array, dtype, "a grey image", ("rows", "columns"))


def _example(
    image: ArrayLike, targets: Boxes, ignored: Boxes = ()
) -> tuple[NDArray[Any], list[tuple[Sequence[float], bool]]]:
    marked = ((targets, False), (ignored, True))
    return _grey(image), [(tuple(box), is_ignored) for boxes, is_ignored in marked for box in boxes]


class Detector:
    """A detector for any number of images, as `garchkit detect` makes one. Threads may share it.

    Args:
        examples: Pairs of an image and the boxes (left, top, right, bottom) of all its targets.
            A third item may list boxes to ignore, which are neither targets nor clutter.
            Without examples, the detector looks for highlights and shadows of `target_size`.
        method: "default", "paper", "gmrf", "rx" or "cfar".
        target_size: The side of a target in pixels. None takes it from the examples, if any.
        intensity: The scale on which grey levels are compared. None lets the examples choose.
        interference: Background shapes that "paper" and "gmrf" must not take for a target.
        false_alarms_per_megapixel: Sets the threshold. None reports every peak.
    """

    def __init__(
        self,
        examples: Iterable[tuple[ArrayLike, Boxes] | tuple[ArrayLike, Boxes, Boxes]] = (),
        *,
        method: Literal["default", "paper", "gmrf", "rx", "cfar"] = "default",
        target_size: float | None = None,
        intensity: Literal["linear", "log"] | None = None,
        interference: Literal["none", "constant", "plane"] = "none",
        false_alarms_per_megapixel: float | None = _native.DEFAULT_FALSE_ALARMS_PER_MEGAPIXEL,
    ) -> None:
        labelled = [_example(*example) for example in examples]
        self._handle = _native.Detector(
            labelled, method, target_size, intensity, interference, false_alarms_per_megapixel
        )

    def detect(self, image: ArrayLike, mask: ArrayLike | None = None) -> list[Detection]:
        """Return the detections in a grey image, best first.

        Pixels are ignored where `mask` is false or the image is NaN. What the command would warn
        of, such as an image smaller than a target, is a `RuntimeWarning`.
        """
        return self._detect(image, mask)

    def _detect(self, image: ArrayLike, mask: ArrayLike | None) -> list[Detection]:
        pixels = _grey(image)
        if mask is not None:
            valid = np.asarray(mask, bool)
            if valid.shape != pixels.shape:
                raise ValueError(
                    f"the mask has the shape {valid.shape}, but the image {pixels.shape}"
                )
            pixels = np.where(valid, pixels, np.float32("nan"))
        detections, messages = self._handle.detect(pixels)
        for message in messages:
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        return [Detection(*found) for found in detections]


def detect(image: ArrayLike, mask: ArrayLike | None = None, **options: Any) -> list[Detection]:
    """Find the targets in one grey image, best first. The options are those of `Detector`.

    >>> seabed = np.random.default_rng(0).rayleigh(30, (256, 256))
    >>> seabed[90:110, 150:170] = 255
    >>> x, y, score = detect(seabed)[0]
    >>> abs(x - 160) < 15 and abs(y - 100) < 15
    True
    """
    return Detector(**options)._detect(image, mask)
