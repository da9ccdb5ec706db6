"""GARCH methods for speech enhancement, volatility and anomaly detection.

>>> import numpy as np, garchkit
>>> hiss = np.random.default_rng(0).normal(0, 0.1, 32_000)
>>> bool(garchkit.enhance(hiss, 16_000).std() < 0.3 * hiss.std())
True

A wrong value raises ValueError, and a wrong type TypeError. The work runs without the GIL.
"""

from ._detect import Detection, Detector, detect
from ._enhance import ALGORITHMS, Enhancer, enhance
from ._fit import Fit, fit
from ._native import VERSION
from ._score import score
from ._spectrum import Trace, istft, stft, trace

__version__ = VERSION

__all__ = [
    "ALGORITHMS",
    "Detection",
    "Detector",
    "Enhancer",
    "Fit",
    "Trace",
    "detect",
    "enhance",
    "fit",
    "istft",
    "score",
    "stft",
    "trace",
]
