//! Estimators of the noise variance.

pub mod gerkmann_hendriks;
pub mod oracle;

use super::contract::NoisePart;

/// Every choice. The first is the default.
pub static ALL: &[&NoisePart] = &[&gerkmann_hendriks::PART, &oracle::PART];
