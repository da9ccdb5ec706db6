//! Estimators of the speech variance.

pub mod cepstral;
pub mod decision_directed;
mod fitted;
pub mod garch;
pub mod ms_garch;
pub mod two_step;

use super::contract::SpeechVariancePart;

/// Every choice.
pub static ALL: &[&SpeechVariancePart] = &[
    &garch::PART,
    &decision_directed::PART,
    &ms_garch::PART,
    &two_step::PART,
    &cepstral::PART,
];
