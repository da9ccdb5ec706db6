//! Estimators of the probability that speech is present.

pub mod everywhere;
pub mod logistic;
pub mod oracle;

use super::contract::PresencePart;

/// Every choice.
pub static ALL: &[&PresencePart] = &[&logistic::PART, &everywhere::PART, &oracle::PART];
