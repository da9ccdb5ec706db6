//! What the network hears: band SNRs and the spectrum's shape, both independent of level.

use garchkit_network::INPUT_LIMIT;
use garchkit_simd::{
    Aligned, Simd, blocks, dispatch, level, ln, load, padded, prelude::*, splat, store,
};

use crate::{
    bands::{BandMatrix, Bands},
    frame::Frame,
    grid::Grid,
    limits::MIN_POWER,
};

/// The bins that the network hears: 0 to 8 kHz, since frames last 32 ms at every rate.
pub const NETWORK_BINS: usize = 257;
/// The bands of each feature, and of the proposed gain.
pub const FINE_BANDS: usize = 96;
/// The network's inputs for a frame.
pub const FEATURES: usize = 2 * FINE_BANDS;

/// Up to 2 kHz each band is one bin, which resolves the harmonics.
const SINGLE_BINS: usize = 64;
/// Powers more than 70 dB under the running level all look alike, empty bands among them.
const RELATIVE_FLOOR: f32 = 1e-7;
/// A frame counts as at most 80 dB over the running level, so a wild sample is soon forgotten.
const MAX_ROOT_RISE: f32 = 100.0;

/// The centres of the fine bands, in bins.
pub fn fine_centres() -> [f32; FINE_BANDS] {
    let span = (NETWORK_BINS - 1) as f32 / SINGLE_BINS as f32;
    std::array::from_fn(|band| match band.checked_sub(SINGLE_BINS) {
        None => band as f32,
        Some(above) => {
            SINGLE_BINS as f32 * span.powf(above as f32 / (FINE_BANDS - SINGLE_BINS - 1) as f32)
        }
    })
}

/// Turns each frame into the network's inputs.
#[derive(Clone)]
pub struct FeatureExtractor {
    band_mean: BandMatrix,
    level_retention: f32,
    /// The running mean of the fourth root of a frame's power. With the root, neither loud frames
    /// nor pauses dominate the mean.
    root_level: f32,
    frames_heard: f32,
    band_power: Aligned<f32>,
    band_noise: Aligned<f32>,
    features: Aligned<f32>,
}

impl FeatureExtractor {
    /// An extractor that has heard nothing.
    pub fn new(grid: Grid) -> Self {
        Self {
            band_mean: Bands::new(&fine_centres(), grid.bins.min(NETWORK_BINS)).mean(),
            level_retention: grid.retention(0.99),
            root_level: 0.0,
            frames_heard: 0.0,
            band_power: padded(FINE_BANDS),
            band_noise: padded(FINE_BANDS),
            features: padded(FEATURES),
        }
    }

    /// Forgets the level.
    pub fn reset(&mut self) {
        (self.root_level, self.frames_heard) = (0.0, 0.0);
    }

    /// The features of `frame`. Digital silence repeats those of the last frame.
    pub fn extract(&mut self, frame: &Frame, noise: &[f32]) -> &[f32] {
        if !frame.silent {
            dispatch!(level(), simd => self.measure(simd, &frame.power, noise));
        }
        &self.features
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, power: &[f32], noise: &[f32]) {
        self.band_mean.apply_each::<S, 2, 2>(
            simd,
            [power, noise],
            [&mut self.band_power, &mut self.band_noise],
        );
        let mut total = splat(simd, 0.0);
        for at in blocks(FINE_BANDS) {
            total += load(simd, &self.band_power, at);
        }
        self.frames_heard += 1.0;
        let step = (1.0 - self.level_retention).max(1.0 / self.frames_heard);
        let mut root = (total.reduce_sum() / FINE_BANDS as f32).sqrt().sqrt();
        if self.frames_heard > 1.0 {
            root = root.min(MAX_ROOT_RISE * self.root_level);
        }
        self.root_level += step * (root - self.root_level);
        let level = self.root_level.powi(4).max(MIN_POWER);

        let floor = RELATIVE_FLOOR * level;
        for at in blocks(FINE_BANDS) {
            let power = load(simd, &self.band_power, at) + floor;
            let snr = (ln(power / (load(simd, &self.band_noise, at) + floor)) - 1.0) * 0.4;
            let shape = (ln(power / level) + 3.0) * 0.3;
            store(
                snr.max(-INPUT_LIMIT).min(INPUT_LIMIT),
                &mut self.features,
                at,
            );
            store(
                shape.max(-INPUT_LIMIT).min(INPUT_LIMIT),
                &mut self.features,
                FINE_BANDS + at,
            );
        }
    }
}
