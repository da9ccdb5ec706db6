"""GARCH models of a series."""

import json
import warnings
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import numbers


@dataclass(frozen=True)
class Fit:
    """A fitted model, with the keys of `garchkit fit --json` as fields. It prints as a summary."""

    params: dict[str, Any]
    """mu, omega, the lists alpha and beta, and nu for Student-t innovations."""
    standard_errors: dict[str, Any]
    """From the inverse Hessian, shaped like `params`; None for a parameter on a bound."""
    robust_standard_errors: dict[str, Any]
    """From the sandwich estimator."""
    log_likelihood: float
    aic: float
    bic: float
    persistence: float
    """The sum of alpha and beta."""
    converged: bool
    active_constraints: list[str]
    observations: int
    model: dict[str, Any]
    """The options that were fitted."""
    _handle: _native.Fit = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._handle.summary()

    @property
    def variances(self) -> NDArray[np.float64]:
        """The variance of each observation, given those before it."""
        return self._handle.variances()

    @property
    def standardized_residuals(self) -> NDArray[np.float64]:
        """Each observation's distance from the mean, in conditional standard deviations."""
        return self._handle.standardized_residuals()

    def forecast(self, steps: int) -> NDArray[np.float64]:
        """Return the expected variances 1 to `steps` steps after the last observation."""
        variances = np.empty(steps)
        self._handle.forecast_into(variances)
        return variances

    def diagnostics(self, lags: int = _native.DEFAULT_TEST_LAGS) -> dict[str, Any]:
        """Return ljung_box and arch_lm on the squared standardised residuals.

        Each has lags, statistic and p_value, or is None where it is undefined.
        """
        return dict(json.loads(self._handle.diagnostics_json(lags)))


def _times_or_texts(index: Any) -> tuple[NDArray[np.float64] | None, list[str]]:
    """Return the times of a pandas index, or else its labels as text, which may be dates."""
    if index is None:
        return None, []
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    for level in levels:
        if level.dtype.kind in "mM" or type(level).__name__ == "PeriodIndex":
            return np.where(level.isna(), np.nan, level.asi8), []
    if index.dtype.kind in "iuf":
        if index.name is not None and index.is_monotonic_decreasing and index.is_unique:
            return np.asarray(index, np.float64), []
        # Unnamed row numbers say where a row once stood: they fall after `series[::-1]`.
        if index.dtype.kind == "f" or type(index).__name__ == "RangeIndex":
            return None, []
    return None, [" ".join(map(str, labels)) for labels in zip(*levels, strict=True)]


def fit(
    series: ArrayLike,
    *,
    prices: bool = False,
    innovation_lags: int = 1,
    variance_lags: int = 1,
    mean: Literal["constant", "zero"] = "constant",
    innovations: Literal["gaussian", "laplacian", "student-t"] = "gaussian",
    start: Literal["sample-variance", "backcast"] | float = "sample-variance",
) -> Fit:
    """Fit a GARCH model by maximum likelihood, as `garchkit fit` does.

    Args:
        series: Returns at any scale, the oldest first. A pandas Series is put in the order of its
            dates and loses its missing values. A RuntimeWarning tells of each such change.
        prices: The series holds prices: fit their log returns, in percent.
        innovation_lags: The number of past squared innovations (alpha; arch's p).
        variance_lags: The number of past variances (beta; arch's q). 0 gives ARCH.
        mean: Whether the mean is fitted.
        innovations: The density of the standardised innovations.
        start: The variance before the first observation; "backcast" matches arch.

    >>> rng = np.random.default_rng(0)
    >>> returns = rng.normal(size=2000) * np.repeat(rng.uniform(0.5, 2, 40), 50)
    >>> result = fit(returns, innovations="student-t")
    >>> result.converged, result.persistence > 0.9, result.forecast(5).shape
    (True, True, (5,))
    """
    values = np.asanyarray(series)
    if values.shape[1:] == (1,):
        values = values[:, 0]
    observations = numbers(values, np.float64, "series", ("observations",))
    index = getattr(series, "index", None) if hasattr(series, "iloc") else None
    observations, messages = _native.Fit.prepare(
        observations, prices, index, *_times_or_texts(index)
    )
    for message in messages:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    native = _native.Fit(
        observations, innovation_lags, variance_lags, mean, innovations, str(start)
    )
    if failure := native.failure():
        warnings.warn(failure, RuntimeWarning, stacklevel=2)
    return Fit(**json.loads(native.json()), _handle=native)
