//! Objective measures of one channel.

use garchkit_metrics::{Error, Metric, Reference};
use pyo3::prelude::*;

use crate::sample::Samples;
use crate::{choice, natural, refusal};

#[pyfunction]
pub fn score(
    py: Python,
    clean: Samples,
    processed: Samples,
    rate: i64,
    metrics: Option<Vec<String>>,
) -> PyResult<Vec<(&'static str, f64)>> {
    let are_chosen = metrics.is_some();
    let metrics: Vec<Metric> = match metrics {
        Some(names) => names
            .iter()
            .map(|name| choice(name))
            .collect::<PyResult<_>>()?,
        None => Metric::standard().collect(),
    };
    let (clean, processed, rate) = (
        clean.to_floats()?,
        processed.to_floats()?,
        natural("the rate", rate)?,
    );
    py.detach(|| {
        let reference = Reference::new(clean, rate).map_err(refusal)?;
        let comparison = reference.compare(&processed).map_err(refusal)?;
        let score = |metric: Metric| match comparison.score(metric) {
            Ok(value) => Some(Ok((metric.key(), value))),
            // Telephone speech has no wideband score, and nobody asked for one.
            Err(Error::RateTooLow { .. }) if !are_chosen => None,
            Err(error) => Some(Err(refusal(format!("{}: {error}", metric.key())))),
        };
        metrics.into_iter().filter_map(score).collect()
    })
}
