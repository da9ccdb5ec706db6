//! How a metric describes itself. No field has a default.

use ndarray::ArrayView2;
use num_complex::Complex32;

use crate::{Error, ReferenceSpectrum, Setting, pair::Pair};

/// The methods of [`Metric`](crate::Metric) that have these names say what each field is for.
pub(crate) struct Description {
    pub column: &'static str,
    pub key: &'static str,
    pub label: &'static str,
    pub short_label: &'static str,
    pub citation: &'static str,
    pub caveat: Option<&'static str>,
    pub unit: Option<&'static str>,
    pub decimals: usize,
    pub higher_is_better: bool,
    pub settings: &'static [Setting],
    /// Whether it is taken of a pair of recordings when no metric is named.
    pub is_standard: bool,
    pub is_available: bool,
    pub measure: Measure,
}

/// What a metric is taken on, and how.
pub(crate) enum Measure {
    Waveforms(fn(&Pair) -> Result<f64, Error>),
    Coefficients(fn(&ReferenceSpectrum, ArrayView2<Complex32>) -> Result<f64, Error>),
}
