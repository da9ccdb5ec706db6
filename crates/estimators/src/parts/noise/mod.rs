//! Estimators of the noise variance.

pub mod gerkmann_hendriks;
pub mod imcra;
pub mod mcra;
mod minimum;
pub mod minimum_statistics;
pub mod oracle;
mod settling;

use super::contract::NoisePart;

/// Every choice. The first is the default.
pub static ALL: &[&NoisePart] = &[
    &gerkmann_hendriks::PART,
    &minimum_statistics::PART,
    &mcra::PART,
    &imcra::PART,
    &oracle::PART,
];
