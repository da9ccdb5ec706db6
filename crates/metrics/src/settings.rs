//! The choices that the definitions of SegSNR and LSD leave open.

use serde::{Deserialize, Serialize};

use crate::Error;

/// The choices that the definitions of SegSNR and LSD leave open. Cohen (2004) states none of them;
/// the defaults are the reconstruction that reproduces its Table 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The length of SegSNR's frames, which overlap by half. Default 32.
    pub segsnr_frame_ms: f64,
    /// The least that one frame's SNR counts for. Default −10.
    pub segsnr_min_db: f64,
    /// The most that one frame's SNR counts for. Default 35.
    pub segsnr_max_db: f64,
    /// A frame is active if its clean energy is within this range of the loudest. Default 20.
    pub segsnr_active_range_db: f64,
    /// LSD clips both spectra from below, this far under the clean peak. Default 50.
    pub lsd_range_db: f64,
    /// A bin is active if its clean power is within this range of the peak. Default 35.
    pub lsd_active_range_db: f64,
}

/// One of the [`Settings`]. Each metric lists those that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// [`Settings::segsnr_frame_ms`].
    SegSnrFrame,
    /// [`Settings::segsnr_min_db`].
    SegSnrMin,
    /// [`Settings::segsnr_max_db`].
    SegSnrMax,
    /// [`Settings::segsnr_active_range_db`].
    SegSnrActiveRange,
    /// [`Settings::lsd_range_db`].
    LsdRange,
    /// [`Settings::lsd_active_range_db`].
    LsdActiveRange,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            segsnr_frame_ms: 32.0,
            segsnr_min_db: -10.0,
            segsnr_max_db: 35.0,
            segsnr_active_range_db: 20.0,
            lsd_range_db: 50.0,
            lsd_active_range_db: 35.0,
        }
    }
}

impl Settings {
    /// Names the first field that is out of range, if any. Every constructor that takes settings
    /// calls this.
    pub fn validate(&self) -> Result<(), Error> {
        let check = |name, value, limits: std::ops::RangeInclusive<f64>, expected| {
            if limits.contains(&value) {
                Ok(())
            } else {
                Err(Error::InvalidSetting {
                    name,
                    expected,
                    value,
                })
            }
        };
        let range = |name, value| check(name, value, 0.0..=150.0, "from 0 to 150 dB");
        check(
            "segsnr_frame_ms",
            self.segsnr_frame_ms,
            1.0..=1000.0,
            "from 1 to 1000 ms",
        )?;
        check(
            "segsnr_min_db",
            self.segsnr_min_db,
            -150.0..=150.0,
            "from -150 to 150 dB",
        )?;
        let above_min = self.segsnr_min_db..=150.0;
        check(
            "segsnr_max_db",
            self.segsnr_max_db,
            above_min,
            "from `segsnr_min_db` to 150 dB",
        )?;
        range("segsnr_active_range_db", self.segsnr_active_range_db)?;
        range("lsd_range_db", self.lsd_range_db)?;
        range("lsd_active_range_db", self.lsd_active_range_db)
    }
}

/// The power ratio that lies `range_db` under 1.
pub(crate) fn power_ratio_below(range_db: f64) -> f64 {
    10f64.powf(-range_db / 10.0)
}
