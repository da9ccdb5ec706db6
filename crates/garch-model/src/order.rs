//! How far back a model looks.

use serde::{Deserialize, Serialize};

/// How far back a model looks.
///
/// Texts disagree on which of these is p and which is q, so neither letter is used here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    /// The number of past squared innovations (the weights α, or μ for spectra); at least one.
    pub innovation_lags: usize,
    /// The number of past variances (the weights β, or δ for spectra); zero gives ARCH.
    pub variance_lags: usize,
}

impl Order {
    /// The most lags of either kind that a fit accepts.
    pub const MAX_LAGS: usize = 20;

    pub(crate) const fn weight_count(self) -> usize {
        self.innovation_lags + self.variance_lags
    }
}

impl Default for Order {
    /// GARCH(1,1).
    fn default() -> Self {
        Self {
            innovation_lags: 1,
            variance_lags: 1,
        }
    }
}
