//! `garchkit._native`. The Python package around it shapes the arrays and holds the documentation.

mod detect;
mod enhance;
mod fit;
mod pool;
mod sample;
mod score;
mod spectrum;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        detect::Detector,
        enhance::{Enhancer, algorithms, enhance},
        fit::Fit,
        score::score,
        spectrum::{Framing, trace},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_CHANNELS: usize = garchkit_estimators::MAX_CHANNELS;
    #[pymodule_export]
    const MAX_MODEL_FILE_LEN: usize = garchkit_estimators::Model::MAX_FILE_LEN;
    #[pymodule_export]
    const DEFAULT_MAX_ATTENUATION_DB: f32 = garchkit_estimators::DEFAULT_MAX_ATTENUATION_DB;
    #[pymodule_export]
    const DEFAULT_FALSE_ALARMS_PER_MEGAPIXEL: f64 =
        garchkit_anomaly::Options::DEFAULT_FALSE_ALARMS_PER_MEGAPIXEL;
    #[pymodule_export]
    const DEFAULT_TEST_LAGS: usize = garchkit_garch_model::series::Diagnostics::DEFAULT_LAGS;
}

/// Every error of the libraries is a refusal of some argument's value.
fn refusal(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// One of a library's named choices.
fn choice<T: std::str::FromStr<Err: ToString>>(name: &str) -> PyResult<T> {
    name.parse().map_err(refusal)
}

/// A count or a rate. Python users expect a `ValueError` for a negative one, not an `OverflowError`.
fn natural<T: TryFrom<i64>>(what: &str, value: i64) -> PyResult<T> {
    T::try_from(value).map_err(|_| refusal(format!("{what} cannot be {value}")))
}
