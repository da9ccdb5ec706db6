//! Presence as the experiment knows it: the paper's binary state s.

use ndarray::Array2;

use crate::{
    about::About,
    error::Error,
    frame::Frame,
    parts::{
        contract::{Presence, PresencePart},
        estimates::Estimates,
    },
    settings::Setting,
};

/// `oracle`: p is 1 where [`Knowledge::presence`](crate::Knowledge::presence) says so, and 0 elsewhere.
pub static PART: PresencePart = PresencePart {
    about: About {
        id: "oracle",
        label: "Known presence",
        citation: "The reconstructed protocol of Cohen (2004)",
    },
    is_oracle: true,
    settings: &[Setting::GainFloor, Setting::PresenceRange],
    coefficients: &[],
    tuned_floor: None,
    build: &|setup| {
        let mask = setup
            .knowledge
            .presence
            .ok_or(Error::NoOracle("presence mask"))?;
        Ok(Box::new(Known(mask.mapv(f32::from))))
    },
};

/// The probability in each frame and bin.
#[derive(Clone)]
pub(super) struct Known(pub Array2<f32>);

impl Presence for Known {
    fn estimate(&mut self, frame: &Frame, estimates: &mut Estimates) {
        let known = self.0.row(frame.index);
        ndarray::aview_mut1(&mut estimates.presence[..known.len()]).assign(&known);
    }

    fn reset(&mut self) {}
}
