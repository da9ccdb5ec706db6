//! Estimators of the probability that speech is present.

pub mod cohen_berdugo;
pub mod everywhere;
pub mod logistic;
pub mod oracle;
pub mod soft_oracle;

use super::contract::PresencePart;

/// Every choice.
pub static ALL: &[&PresencePart] = &[
    &logistic::PART,
    &cohen_berdugo::PART,
    &everywhere::PART,
    &oracle::PART,
    &soft_oracle::PART,
];
