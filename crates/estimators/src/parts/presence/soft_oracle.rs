//! Presence from the clean spectrum X, as a probability:
//!
//! ```text
//! p = |X|²/(|X|² + θ)
//! ```
//!
//! θ is the threshold of the binary [`oracle`](super::oracle): the largest |X|², less the presence
//! range. So p is ½ where that oracle switches, and goes from 0.09 to 0.91 over the 20 dB around it.

use super::oracle::Known;
use crate::{
    about::About, error::Error, limits::MIN_POWER, parts::contract::PresencePart, settings::Setting,
};

/// `soft-oracle`: p follows from [`Knowledge::clean`](crate::Knowledge::clean).
pub static PART: PresencePart = PresencePart {
    about: About {
        id: "soft-oracle",
        label: "Known presence, soft",
        citation: "garchkit",
    },
    is_oracle: true,
    settings: &[Setting::GainFloor, Setting::PresenceRange],
    coefficients: &[],
    tuned_floor: None,
    build: &|setup| {
        let knowledge = setup.knowledge;
        let clean = knowledge
            .clean
            .ok_or(Error::NoOracle("clean spectrogram"))?;
        let powers = clean.map(|x| x.norm_sqr().min(1.0 / MIN_POWER));
        let peak = powers.fold(0.0, |peak: f32, &power| peak.max(power));
        let threshold =
            (peak * 10_f32.powf(-knowledge.settings.presence_range_db / 10.0)).max(MIN_POWER);
        Ok(Box::new(Known(
            powers.mapv_into(|power| power / (power + threshold)),
        )))
    },
};
