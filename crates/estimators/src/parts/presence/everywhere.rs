//! Speech is assumed in every bin, as in Ephraim and Malah's first estimator.

use crate::{
    about::About,
    frame::Frame,
    parts::{
        contract::{Presence, PresencePart},
        estimates::Estimates,
    },
};

/// `everywhere`: p = 1.
pub static PART: PresencePart = PresencePart {
    about: About {
        id: "everywhere",
        label: "Speech everywhere",
        citation: "Ephraim and Malah (1984)",
    },
    is_oracle: false,
    settings: &[],
    coefficients: &[],
    tuned_floor: None,
    build: &|_| Ok(Box::new(Everywhere)),
};

#[derive(Clone)]
struct Everywhere;

impl Presence for Everywhere {
    fn estimate(&mut self, _: &Frame, estimates: &mut Estimates) {
        estimates.presence.fill(1.0);
    }

    fn reset(&mut self) {}
}
