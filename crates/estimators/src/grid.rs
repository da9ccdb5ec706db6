//! The time-frequency grid on which an enhancer works.

use garchkit_simd::{Aligned, padded};
use garchkit_stft::{Framing, Window};

use crate::{error::Error, limits::RATES_HZ};

/// The hop for which every smoothing rate is stated.
pub const NOMINAL_HOP_SECONDS: f32 = 0.016;

/// The size of the grid's cells.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Bins in a frame.
    pub bins: usize,
    /// Their spacing.
    pub bin_hz: f32,
    /// The time from frame to frame.
    pub hop_seconds: f32,
    /// How many later frames share samples with a frame: 1 at half overlap.
    pub overlapping_frames: usize,
}

impl Grid {
    /// The grid of `framing` at a sample rate.
    pub fn new(framing: &Framing, rate_hz: u32) -> Self {
        Self {
            bins: framing.bins(),
            bin_hz: rate_hz as f32 / framing.frame_len() as f32,
            hop_seconds: framing.hop() as f32 / rate_hz as f32,
            overlapping_frames: framing.overlap().div_ceil(framing.hop()),
        }
    }

    /// The share of a running mean that survives one hop, from that for a hop of 16 ms.
    pub fn retention(self, nominal: f32) -> f32 {
        nominal.powf(self.hop_seconds / NOMINAL_HOP_SECONDS)
    }

    /// `value` for each bin, padded to whole vectors.
    pub fn filled(self, value: f32) -> Aligned<f32> {
        let mut values = padded(self.bins);
        values.fill(value);
        values
    }
}

/// The frames that most algorithms use at a sample rate: square-root Hann windows of 32 ms at half
/// overlap.
pub fn enhancer_framing(rate_hz: u32) -> Result<Framing, Error> {
    fast_framing(rate_hz, Window::SqrtHann, 2)
}

/// Frames of `hops_per_frame` hops, of the longest length up to 32 ms that has a fast FFT.
///
/// # Panics
/// If there are under two hops to a frame.
pub fn fast_framing(rate_hz: u32, window: Window, hops_per_frame: usize) -> Result<Framing, Error> {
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
    let longest_frame = (2.0 * f64::from(rate_hz) * f64::from(NOMINAL_HOP_SECONDS)) as usize;
    let hop = (1..=longest_frame / hops_per_frame)
        .rfind(has_small_factors)
        .unwrap_or(1);
    Ok(Framing::new(window, hops_per_frame * hop, hop).expect("overlapping frames are invertible"))
}
