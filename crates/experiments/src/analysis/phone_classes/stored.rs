//! The keys of `[phone_classes]`, and what the test saves.

use serde::{Deserialize, Serialize};

/// The runs that are compared, as indices into a [`Class`]'s arrays.
pub const BASELINE: usize = 0;
pub const ALGORITHM: usize = 1;
pub const FITTED_FLOOR: usize = 2;
pub const BLIND_BASELINE: usize = 3;
pub const BLIND_ALGORITHM: usize = 4;
pub const RUN_COUNT: usize = 5;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub weak_below_db: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            weak_below_db: 20.0,
        }
    }
}

/// Means over the frames of one class in one utterance.
#[derive(Serialize, Deserialize)]
pub struct Class {
    pub frame_count: usize,
    pub input_snr_db: f64,
    /// By run: the energy of the clean signal under the run's gains, over its own.
    pub speech_kept_db: [f64; RUN_COUNT],
    /// By run: the energy of the noise, over that of the run's error.
    pub snr_gain_db: [f64; RUN_COUNT],
}
