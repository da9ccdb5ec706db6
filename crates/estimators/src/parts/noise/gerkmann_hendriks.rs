//! Tracks the noise variance by its MMSE estimate under a fixed prior, after Gerkmann and Hendriks (2012):
//!
//! ```text
//! p  = 1/(1 + (1 + ξ₁)·exp(−γ·ξ₁/(1 + ξ₁)))      the probability of speech, from even odds
//! σ² ← σ² + (1 − β)·(1 − p)·(|Y|² − σ²)
//! ```
//!
//! It departs from the paper in three ways: β is 0.9 where they have 0.8, the recursion's bias is taken
//! out, and it starts from a minimum of the power and not from frames that are assumed to be noise.

use garchkit_simd::{
    Aligned, Simd, blocks, dispatch, level, load, padded, prelude::*, sigmoid, store,
};

use crate::{
    about::About,
    frame::Frame,
    grid::Grid,
    limits::MIN_POWER,
    parts::contract::{NoisePart, NoiseVariance},
    vector::{blend, neighbour_mean},
};

/// `gerkmann-hendriks`, the default.
pub static PART: NoisePart = NoisePart {
    about: About {
        id: "gerkmann-hendriks",
        label: "MMSE noise",
        citation: "Gerkmann and Hendriks (2012)",
    },
    is_oracle: false,
    build: &|setup| Ok(Box::new(Tracker::new(setup.grid))),
};

/// Until it has heard this much, the tracker follows the minimum of the smoothed power. Speech
/// leaves gaps in that time, so it is not taken for noise even if it starts at the first sample.
const START_SECONDS: f32 = 1.45;
/// The smoothed power is too uncertain to take a minimum of before this.
const SETTLING_SECONDS: f32 = 0.09;
/// The noise variance over that minimum.
const MINIMUM_BIAS: f32 = 2.0;
/// The noise variance over the level at which the recursion settles in Gaussian noise.
const RECURSION_BIAS: f32 = 1.25;
/// The SNR that the recursion assumes where speech is present: 15 dB.
const ASSUMED_XI: f32 = 31.622_776;
/// The cap on a presence probability that has long been above it, lest the tracker stall.
const STALLED_PRESENCE: f32 = 0.99;

/// The noise variance of each bin, from the noisy powers alone.
#[derive(Clone)]
pub(crate) struct Tracker {
    grid: Grid,
    start_retention: f32,
    retention: f32,
    frames_heard: u32,
    smoothed_power: Aligned<f32>,
    mean_presence: Aligned<f32>,
    variance: Aligned<f32>,
}

impl Tracker {
    /// A tracker that has heard nothing.
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            start_retention: grid.retention(0.75),
            retention: grid.retention(0.9),
            frames_heard: 0,
            smoothed_power: padded(grid.bins),
            mean_presence: padded(grid.bins),
            variance: padded(grid.bins),
        }
    }

    fn seconds_heard(&self) -> f32 {
        self.frames_heard as f32 * self.grid.hop_seconds
    }

    #[inline(always)]
    fn follow_minimum<S: Simd>(&mut self, simd: S, power: &[f32]) {
        let settled = self.seconds_heard() >= SETTLING_SECONDS;
        let retention = self
            .start_retention
            .min(1.0 - 1.0 / (self.frames_heard + 1) as f32);
        for at in blocks(power.len()) {
            let three_bins = blend(
                load(simd, power, at),
                neighbour_mean(simd, power, at),
                2.0 / 3.0,
            );
            let smoothed =
                blend(three_bins, load(simd, &self.smoothed_power, at), retention).max(MIN_POWER);
            store(smoothed, &mut self.smoothed_power, at);
            let bound = smoothed * MINIMUM_BIAS;
            let variance = if settled {
                bound.min(load(simd, &self.variance, at))
            } else {
                bound
            };
            store(variance, &mut self.variance, at);
        }
    }

    #[inline(always)]
    fn recurse<S: Simd>(&mut self, simd: S, power: &[f32]) {
        let (slope, offset) = (ASSUMED_XI / (1.0 + ASSUMED_XI), -(1.0 + ASSUMED_XI).ln());
        let (variances, mean_presences) = (&mut self.variance[..], &mut self.mean_presence[..]);
        for at in blocks(power.len()) {
            let (power, variance) = (
                load(simd, power, at) * RECURSION_BIAS,
                load(simd, variances, at),
            );
            // The posterior probability of speech, from even odds.
            let presence = sigmoid((power / variance).mul_add(slope, offset));
            let mean_presence = blend(presence, load(simd, mean_presences, at), self.retention);
            let stalled = mean_presence.simd_gt(STALLED_PRESENCE);
            let presence = stalled.select(presence.min(STALLED_PRESENCE), presence);
            let step = (1.0 - presence) * (1.0 - self.retention);
            store(mean_presence, mean_presences, at);
            store(blend(variance, power, step).max(MIN_POWER), variances, at);
        }
    }
}

impl NoiseVariance for Tracker {
    fn track(&mut self, frame: &Frame) {
        if self.seconds_heard() < START_SECONDS {
            dispatch!(level(), simd => self.follow_minimum(simd, &frame.power));
        } else {
            dispatch!(level(), simd => self.recurse(simd, &frame.power));
        }
        self.frames_heard = self.frames_heard.saturating_add(1);
    }

    fn variance(&self, _: &Frame) -> &[f32] {
        &self.variance
    }

    fn start_from(&mut self, variance: &[f32]) {
        self.frames_heard = u32::MAX;
        self.variance.copy_from_slice(variance);
    }

    fn reset(&mut self) {
        self.frames_heard = 0;
        self.smoothed_power.fill(0.0);
        self.mean_presence.fill(0.0);
        self.variance.fill(0.0);
    }
}
