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


def fit(
    series: ArrayLike,
    *,
    innovation_lags: int = 1,
    variance_lags: int = 1,
    mean: Literal["constant", "zero"] = "constant",
    innovations: Literal["gaussian", "laplacian", "student-t"] = "gaussian",
    start: Literal["sample-variance", "backcast"] | float = "sample-variance",
) -> Fit:
    """Fit a GARCH model by maximum likelihood, as `garchkit fit` does.

    Args:
        series: Returns, the oldest first, at any scale and with no missing values.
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
    native = _native.Fit(
        observations, innovation_lags, variance_lags, mean, innovations, str(start)
    )
    result = Fit(**json.loads(native.json()), _handle=native)
    if not result.converged:
        warnings.warn("the fit did not converge", RuntimeWarning, stacklevel=2)
    return result
