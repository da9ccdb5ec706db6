//! Turning arguments into the libraries' values, and their errors into exceptions.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Every error of the libraries is a refusal of some argument's value.
pub(super) fn refusal(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// One of a library's named choices.
pub(super) fn choice<T: std::str::FromStr<Err: ToString>>(name: &str) -> PyResult<T> {
    name.parse().map_err(refusal)
}

/// A count or a rate. Python users expect a `ValueError` for a negative one, not an `OverflowError`.
pub(super) fn natural<T: TryFrom<i64>>(what: &str, value: i64) -> PyResult<T> {
    T::try_from(value).map_err(|_| refusal(format!("{what} cannot be {value}")))
}
