//! Series models. Results cross over as the JSON that the command prints.

use std::sync::OnceLock;

use garchkit_garch_model::series::{self, Diagnostics, Filtered, Raw, Specification};
use garchkit_garch_model::{Error, Order};
use garchkit_series_table::Dates;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray1};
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

    /// The values to fit, and what to warn of. A pandas `index` comes with the `times` of its
    /// labels if it knows them, or else with their `texts`, which may be dates.
    #[staticmethod]
    fn prepare<'py>(
        py: Python<'py>,
        series: PyReadonlyArray1<f64>,
        are_prices: bool,
        index: Option<Bound<'py, PyAny>>,
        times: Option<PyReadonlyArray1<f64>>,
        texts: Vec<String>,
    ) -> PyResult<(Bound<'py, PyArray1<f64>>, Vec<String>)> {
        let mut raw = Raw {
            values: series.to_vec()?,
            times: times.map(|times| times.to_vec()).transpose()?,
            are_prices,
            ..Raw::default()
        };
        // To pandas NaN is a missing value; in a bare array it is the trace of a fault.
        if let (None, Some(at)) = (&index, raw.values.iter().position(|value| value.is_nan())) {
            return Err(refusal(Error::NotFinite(at)));
        }
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        if let Some(dates) = Dates::read(&texts, true) {
            raw.summaries = dates.summaries(&texts);
            raw.times = Some(dates.times);
        }
        let place = |row: usize| match index.as_ref().and_then(|index| index.get_item(row).ok()) {
            Some(label) => format!("position {row} ({label})"),
            None => format!("position {row}"),
        };
        let prepared = raw.prepare(place).map_err(refusal)?;
        let messages = [prepared.notes, prepared.warnings].concat();
        Ok((PyArray1::from_vec(py, prepared.values), messages))
    }

    fn failure(&self) -> Option<&'static str> {
        self.fit.failure()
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
