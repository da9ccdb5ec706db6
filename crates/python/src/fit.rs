//! Series models. Results cross over as the JSON that the command prints.

use std::sync::OnceLock;

use garchkit_garch_model::Order;
use garchkit_garch_model::series::{self, Diagnostics, Filtered, Specification};
use numpy::{PyArray1, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::{choice, natural, refusal};

#[pyclass(frozen, module = "garchkit._native")]
pub struct Fit {
    fit: series::Fit,
    values: Vec<f64>,
    /// The mean, innovations and start, as they were given.
    choices: [String; 3],
    filtered: OnceLock<Filtered>,
}

impl Fit {
    fn filtered(&self, py: Python) -> &Filtered {
        let filter = || {
            self.fit
                .model
                .filter(&self.values, self.fit.specification.start)
        };
        py.detach(|| {
            self.filtered
                .get_or_init(|| filter().expect("the fit took this series"))
        })
    }
}

#[pymethods]
impl Fit {
    #[new]
    fn new(
        py: Python,
        series: PyReadonlyArray1<f64>,
        innovation_lags: i64,
        variance_lags: i64,
        mean: &str,
        innovations: &str,
        start: &str,
    ) -> PyResult<Self> {
        let specification = Specification {
            order: Order {
                innovation_lags: natural("innovation_lags", innovation_lags)?,
                variance_lags: natural("variance_lags", variance_lags)?,
            },
            mean: choice(mean)?,
            innovations: choice(innovations)?,
            start: choice(start)?,
        };
        let values = series.as_slice()?.to_vec();
        let fit = py
            .detach(|| series::fit(&values, &specification))
            .map_err(refusal)?;
        let choices = [mean, innovations, start].map(String::from);
        Ok(Self {
            fit,
            values,
            choices,
            filtered: OnceLock::new(),
        })
    }

    /// Lets `pickle` and `copy` repeat the fit, which always gives the same result.
    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Order {
            innovation_lags,
            variance_lags,
        } = self.fit.specification.order;
        let [mean, innovations, start] = &self.choices;
        let series = PyArray1::from_slice(py, &self.values);
        (
            series,
            innovation_lags,
            variance_lags,
            mean,
            innovations,
            start,
        )
            .into_pyobject(py)
    }

    fn json(&self) -> PyResult<String> {
        serde_json::to_string(&self.fit).map_err(refusal)
    }

    fn summary(&self) -> String {
        self.fit.to_string()
    }

    fn variances<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, &self.filtered(py).variances)
    }

    fn standardized_residuals<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, &self.filtered(py).standardized_residuals)
    }

    fn forecast_into(&self, py: Python, mut variances: PyReadwriteArray1<f64>) {
        for (slot, variance) in variances
            .as_array_mut()
            .iter_mut()
            .zip(self.filtered(py).forecast())
        {
            *slot = variance;
        }
    }

    fn diagnostics_json(&self, py: Python, lags: i64) -> PyResult<String> {
        let (residuals, lags) = (
            &self.filtered(py).standardized_residuals,
            natural("lags", lags)?,
        );
        serde_json::to_string(&py.detach(|| Diagnostics::new(residuals, lags))).map_err(refusal)
    }
}
