//! Estimators of the speech variance.

pub mod decision_directed;
mod fitted;
pub mod garch;
pub mod ms_garch;

use super::contract::SpeechVariancePart;

/// Every choice.
pub static ALL: &[&SpeechVariancePart] = &[&garch::PART, &decision_directed::PART, &ms_garch::PART];
