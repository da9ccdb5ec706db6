//! Objective measures of a pair of recordings.

use garchkit_metrics::{Alignment, Metric, Recording, Scorer};
use pyo3::prelude::*;

use crate::sample::Samples;
use crate::{choice, natural, pool, refusal};

/// Interleaved samples, the number of channels and the rate.
type Audio<'py> = (Samples<'py>, usize, i64);
type NamedScores = Vec<(&'static str, f64)>;

/// The scores, and the warnings.
#[pyfunction]
pub fn score(
    py: Python,
    clean: Audio,
    processed: Audio,
    metrics: Option<Vec<String>>,
    keep_delay: bool,
    trim: bool,
) -> PyResult<(NamedScores, Vec<String>)> {
    let parse = |names: Vec<String>| names.iter().map(|name| choice(name)).collect();
    let metrics: Option<PyResult<Vec<Metric>>> = metrics.map(parse);
    let alignment = Alignment { keep_delay, trim };
    let scorer = Scorer::new(metrics.transpose()?.as_deref(), alignment);
    let (clean, processed) = (recording(clean)?, recording(processed)?);

    let scores = pool::run(py, || scorer.score(clean, processed))?.map_err(refusal)?;
    let named = scores.values.into_iter().map(|(metric, value)| {
        let value = value.map_err(|cause| refusal(format!("{}: {cause}", metric.key())))?;
        Ok((metric.key(), value))
    });
    let warnings = scores.warnings.iter().map(ToString::to_string).collect();
    Ok((named.collect::<PyResult<_>>()?, warnings))
}

fn recording((samples, channels, rate): Audio) -> PyResult<Recording> {
    Ok(Recording {
        samples: samples.to_floats()?,
        channels,
        rate_hz: natural("the rate", rate)?,
    })
}
