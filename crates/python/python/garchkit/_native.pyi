from collections.abc import Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

VERSION: str
MAX_CHANNELS: int
MAX_MODEL_FILE_LEN: int
DEFAULT_MAX_ATTENUATION_DB: float
DEFAULT_FALSE_ALARMS_PER_MEGAPIXEL: float
DEFAULT_TEST_LAGS: int

def algorithms() -> list[str]: ...
def enhance(
    samples: NDArray[Any],
    rate: int,
    channels: int,
    choices: tuple[str | None, float, bytes | None, bool],
    noise: NDArray[Any] | None,
) -> tuple[NDArray[Any], str | None]: ...
def score(
    clean: tuple[NDArray[Any], int, int],
    processed: tuple[NDArray[Any], int, int],
    metrics: Sequence[str] | None,
    keep_delay: bool,
    trim: bool,
) -> tuple[list[tuple[str, float]], list[str]]: ...
def trace(
    spectrum: NDArray[np.complex64],
    framing: Framing,
    rate: int,
    algorithm: str,
    presence: NDArray[np.bool_] | None,
    noise_variance: NDArray[np.float32] | None,
) -> dict[str, NDArray[Any]]: ...

@final
class Enhancer:
    def __new__(
        cls, rate: int, channels: int, choices: tuple[str | None, float, bytes | None, bool]
    ) -> Enhancer: ...
    def latency(self) -> int: ...
    def process(self, samples: NDArray[Any]) -> tuple[NDArray[Any], str | None]: ...
    def prime(self, samples: NDArray[Any]) -> None: ...
    def prime_with_noise(self, samples: NDArray[Any]) -> None: ...
    def set_max_attenuation_db(self, limit_db: float) -> None: ...
    def reset(self) -> None: ...

@final
class Framing:
    def __new__(cls, window: str, frame_length: int, hop: int) -> Framing: ...
    def analyze(self, samples: NDArray[Any]) -> NDArray[np.complex64]: ...
    def synthesize(
        self, spectrum: NDArray[np.complex64], length: int | None
    ) -> NDArray[np.float32]: ...

@final
class Fit:
    def __new__(
        cls,
        series: NDArray[np.float64],
        innovation_lags: int,
        variance_lags: int,
        mean: str,
        innovations: str,
        start: str,
    ) -> Fit: ...
    def __getnewargs__(self) -> tuple[NDArray[np.float64], int, int, str, str, str]: ...
    @staticmethod
    def prepare(
        series: NDArray[np.float64],
        are_prices: bool,
        index: object | None,
        times: NDArray[np.float64] | None,
        texts: Sequence[str],
    ) -> tuple[NDArray[np.float64], list[str]]: ...
    def failure(self) -> str | None: ...
    def json(self) -> str: ...
    def summary(self) -> str: ...
    def variances(self) -> NDArray[np.float64]: ...
    def standardized_residuals(self) -> NDArray[np.float64]: ...
    def forecast_into(self, variances: NDArray[np.float64]) -> None: ...
    def diagnostics_json(self, lags: int) -> str: ...

@final
class Detector:
    def __new__(
        cls,
        examples: Sequence[tuple[NDArray[Any], Sequence[tuple[Sequence[float], bool]]]],
        method: str,
        target_size: float | None,
        intensity: str | None,
        interference: str,
        false_alarms_per_megapixel: float | None,
    ) -> Detector: ...
    def detect(self, image: NDArray[Any]) -> tuple[list[tuple[float, float, float]], list[str]]: ...
