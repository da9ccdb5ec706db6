//! What a user can choose, and the limits of it.

use std::ops::RangeInclusive;

use garchkit_stft::{Framing, Window};

use crate::{Algorithm, Error, Model, frame::NOMINAL_HOP_SECONDS};

/// The sample rates that can be enhanced. The algorithms are made for 8 to 192 kHz.
pub const RATES_HZ: RangeInclusive<u32> = 1_000..=768_000;
/// The most channels that can be enhanced together.
pub const MAX_CHANNELS: usize = 64;
/// The default of [`Options::max_attenuation_db`].
pub const DEFAULT_MAX_ATTENUATION_DB: f32 = 50.0;

/// How to enhance.
#[derive(Clone, Debug)]
pub struct Options {
    /// The algorithm.
    pub algorithm: Algorithm,
    /// No bin is turned down by more than this. At 0 dB the input comes back.
    pub max_attenuation_db: f32,
    /// Weights for [`Algorithm::Steered`], in place of the built-in ones.
    pub model: Option<Model>,
    /// Whether all channels share their gains, taken from their mean power. That suits only one
    /// source in similar noise. Otherwise each channel has its own.
    pub link_channels: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::default(),
            max_attenuation_db: DEFAULT_MAX_ATTENUATION_DB,
            model: None,
            link_channels: false,
        }
    }
}

/// The frames that an [`Enhancer`](crate::Enhancer) uses at a sample rate: square-root Hann
/// windows at half overlap, of the longest length up to 32 ms that has a fast FFT.
pub fn enhancer_framing(rate_hz: u32) -> Result<Framing, Error> {
    if !RATES_HZ.contains(&rate_hz) {
        return Err(Error::Rate(rate_hz));
    }
    let has_small_factors = |&(mut hop): &usize| {
        for factor in [2, 3, 5, 7, 11] {
            while hop % factor == 0 {
                hop /= factor;
            }
        }
        hop == 1
    };
    let longest_hop = (f64::from(rate_hz) * f64::from(NOMINAL_HOP_SECONDS)) as usize;
    let hop = (1..=longest_hop).rfind(has_small_factors).unwrap_or(1);
    Ok(Framing::new(Window::SqrtHann, 2 * hop, hop).expect("half overlap is invertible"))
}
