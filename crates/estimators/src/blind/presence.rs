//! The probability of speech in each bin: a logistic model on local and broad SNRs.

use std::f32::consts::LN_2;

use garchkit_simd::{
    Aligned, F32s, Simd, blocks, dispatch, level, ln, load, padded, prelude::*, sigmoid, splat,
    store,
};

use super::recipe::{PresenceCurves, warp};
use crate::{
    bands::{BandMatrix, Bands},
    frame::{Frame, Grid, MIN_POWER, blend, neighbour_mean},
    kernel::MAX_RATIO,
};

/// Bands from 0 to 8 kHz. More follow at the same spacing, up to Nyquist.
const BANDS_TO_8_KHZ: usize = 40;
/// The bands whose mean is the frame's SNR: about 90 Hz to 3.3 kHz.
const SPEECH_BANDS: std::ops::Range<usize> = 3..30;

#[derive(Clone)]
pub struct PresenceEstimator {
    curves: PresenceCurves,
    band_count: usize,
    band_mean: BandMatrix,
    spread: BandMatrix,
    gamma: Aligned<f32>,
    band_snr: Aligned<f32>,
    local_snr: Aligned<f32>,
    mean_local_snr: Aligned<f32>,
    mean_frame_snr: Aligned<f32>,
}

/// The bands' centres in bins: evenly spaced in warped frequency, and at least a bin apart.
fn band_centres(grid: Grid) -> Vec<f32> {
    let step = 1.0 / (BANDS_TO_8_KHZ - 1) as f32;
    let mut centres = vec![0.0];
    for bin in 1..grid.bins {
        let due = warp(bin as f32 * grid.bin_hz) >= centres.len() as f32 * step;
        if due || bin + 1 == grid.bins {
            centres.push(bin as f32);
        }
    }
    centres
}

impl PresenceEstimator {
    pub fn new(curves: PresenceCurves, grid: Grid) -> Self {
        let centres = band_centres(grid);
        let bands = Bands::new(&centres, grid.bins);
        Self {
            curves,
            band_count: centres.len(),
            band_mean: bands.mean(),
            spread: bands.spread(),
            gamma: padded(grid.bins),
            band_snr: padded(centres.len()),
            local_snr: padded(grid.bins),
            mean_local_snr: padded(grid.bins),
            mean_frame_snr: padded(grid.bins),
        }
    }

    pub fn reset(&mut self) {
        self.mean_local_snr.fill(0.0);
        self.mean_frame_snr.fill(0.0);
    }

    /// Replaces the last frame's `presence` with this one's.
    pub fn estimate(&mut self, frame: &Frame, noise: &[f32], xi: &[f32], presence: &mut [f32]) {
        dispatch!(level(), simd => {
            let frame_snr = self.measure_snrs(simd, &frame.power, noise);
            self.weigh_evidence(simd, frame_snr, xi, presence);
        });
    }

    /// Fills in γ and the log SNR around each bin, and returns the frame's.
    #[inline(always)]
    fn measure_snrs<S: Simd>(&mut self, simd: S, power: &[f32], noise: &[f32]) -> f32 {
        for at in blocks(power.len()) {
            let gamma = load(simd, power, at) / load(simd, noise, at).max(MIN_POWER);
            store(gamma.min(MAX_RATIO), &mut self.gamma, at);
        }
        self.band_mean.apply(simd, &self.gamma, &mut self.band_snr);
        for at in blocks(self.band_snr.len()) {
            store(
                ln(load(simd, &self.band_snr, at) + 0.3),
                &mut self.band_snr,
                at,
            );
        }
        self.spread.apply(simd, &self.band_snr, &mut self.local_snr);

        let end = SPEECH_BANDS.end.min(self.band_count);
        let speech_bands = &self.band_snr[SPEECH_BANDS.start.min(end - 1)..end];
        speech_bands.iter().sum::<f32>() / speech_bands.len() as f32
    }

    /// Several short loops overlap their iterations better than one long one does.
    #[inline(always)]
    fn weigh_evidence<S: Simd>(
        &mut self,
        simd: S,
        frame_snr: f32,
        xi: &[f32],
        presence: &mut [f32],
    ) {
        let (curves, len, frame_snr) = (&self.curves, presence.len(), splat(simd, frame_snr));
        let weights = curves.weights.each_ref().map(|weights| &weights[..len]);
        let [linear_weights @ .., on_xi, on_last, on_neighbours] = weights;
        let (local_snr, bias) = (&self.local_snr[..len], &curves.bias[..len]);
        let (local_rate, frame_rate) = (
            &curves.local_retention[..len],
            &curves.frame_retention[..len],
        );
        let (local_means, frame_means) = (
            &mut self.mean_local_snr[..len],
            &mut self.mean_frame_snr[..len],
        );
        for at in blocks(len) {
            let local_snr = load(simd, local_snr, at);
            let mean_local = blend(
                local_snr,
                load(simd, local_means, at),
                load(simd, local_rate, at),
            );
            let mean_frame = blend(
                frame_snr,
                load(simd, frame_means, at),
                load(simd, frame_rate, at),
            );
            store(mean_local, local_means, at);
            store(mean_frame, frame_means, at);
            let mut logit =
                load(simd, presence, at).mul_add(load(simd, on_last, at), load(simd, bias, at));
            for (feature, weights) in [local_snr, mean_local, frame_snr, mean_frame]
                .into_iter()
                .zip(linear_weights)
            {
                logit = feature.mul_add(load(simd, weights, at), logit);
            }
            store(logit, presence, at);
        }
        let (xi, gamma) = (&xi[..len], &self.gamma[..len]);
        for at in blocks(len) {
            let logit = rough_ln(load(simd, xi, at))
                .mul_add(load(simd, on_xi, at), load(simd, presence, at));
            let neighbours = rough_ln(neighbour_mean(simd, gamma, at) + 0.1);
            store(
                neighbours.mul_add(load(simd, on_neighbours, at), logit),
                presence,
                at,
            );
        }
        for at in blocks(len) {
            store(sigmoid(load(simd, presence, at).max(-20.0)), presence, at);
        }
    }
}

/// The logarithm to within 0.03, read off a float's bits. Evidence needs no more.
#[inline(always)]
fn rough_ln<S: Simd>(x: F32s<S>) -> F32s<S> {
    let bits: F32s<S> = x.to_bits().cast_signed().to_float();
    bits.mul_add(LN_2 / (1 << 23) as f32, 0.03 - 127.0 * LN_2)
}
