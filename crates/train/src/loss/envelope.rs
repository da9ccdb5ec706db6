//! One minus the correlation of clean and enhanced third-octave envelopes over 0.4 s, where speech
//! is active. It resembles STOI (Taal and others, 2011), without the clipping.

use garchkit_simd::{
    Aligned, LANES, Simd, blocks, dispatch, level, load, padded, prelude::*, splat, store,
};

use super::{SCORED_FRAMES, pooling::Pooling};

/// From 150 Hz up. They fit in one vector.
const BANDS: usize = 15;
const SEGMENT_FRAMES: usize = 24;
const SEGMENT_STEP: usize = 3;
/// A frame is active within 40 dB of the loudest.
const ACTIVE_SHARE: f32 = 1e-4;
const POWER_FLOOR: f32 = 1e-5;

pub struct EnvelopeTerm {
    weight: f32,
    pooling: Pooling,
    clean: Aligned<f32>,
    enhanced: Aligned<f32>,
    gradient: Aligned<f32>,
}

impl EnvelopeTerm {
    pub fn new(weight: f32) -> Self {
        let band_of = |hz: f32| {
            let band = (3.0 * (hz / 150.0).log2()).round();
            (0.0..BANDS as f32)
                .contains(&band)
                .then_some((band as usize, 1.0))
        };
        let rows = || padded(SCORED_FRAMES * LANES);
        Self {
            weight,
            pooling: Pooling::new(BANDS, band_of),
            clean: rows(),
            enhanced: rows(),
            gradient: rows(),
        }
    }

    /// The weighted term. Its gradient with respect to the enhanced power is added to `gradient`.
    pub fn evaluate(&mut self, clean: &[f32], enhanced: &[f32], gradient: &mut [f32]) -> f32 {
        self.pooling.pool(clean, &mut self.clean);
        self.pooling.pool(enhanced, &mut self.enhanced);
        let powers: Vec<f32> = self
            .clean
            .chunks(LANES)
            .map(|bands| bands.iter().sum())
            .collect();
        let threshold = ACTIVE_SHARE * powers.iter().copied().fold(0.0, f32::max);
        let active: Vec<usize> = blocks(self.clean.len())
            .filter(|at| powers[at / LANES] > threshold)
            .collect();
        let value = dispatch!(level(), simd => self.correlate(simd, &active));
        self.pooling.add_back(&self.gradient, gradient);
        value
    }

    #[inline(always)]
    fn correlate<S: Simd>(&mut self, simd: S, active: &[usize]) -> f32 {
        for envelopes in [&mut self.clean, &mut self.enhanced] {
            for at in blocks(envelopes.len()) {
                store(
                    (load(simd, envelopes, at) + POWER_FLOOR).sqrt(),
                    envelopes,
                    at,
                );
            }
        }
        self.gradient.fill(0.0);
        let segments = active.windows(SEGMENT_FRAMES).step_by(SEGMENT_STEP);
        let scale = self.weight / (segments.len().max(1) * BANDS) as f32;
        let (zero, mut value) = (splat(simd, 0.0), 0.0);
        for segment in segments {
            let (mut clean_mean, mut enhanced_mean) = (zero, zero);
            for &at in segment {
                clean_mean += load(simd, &self.clean, at) * (1.0 / SEGMENT_FRAMES as f32);
                enhanced_mean += load(simd, &self.enhanced, at) * (1.0 / SEGMENT_FRAMES as f32);
            }
            let (mut xx, mut yy, mut xy) = (zero + POWER_FLOOR, zero + POWER_FLOOR, zero);
            for &at in segment {
                let (x, y) = (
                    load(simd, &self.clean, at) - clean_mean,
                    load(simd, &self.enhanced, at) - enhanced_mean,
                );
                (xx, yy, xy) = (x.mul_add(x, xx), y.mul_add(y, yy), x.mul_add(y, xy));
            }
            let (norm, regression) = (scale / (xx * yy).sqrt(), xy / yy);
            value += scale * BANDS as f32 - (xy * norm).reduce_sum();
            for &at in segment {
                let envelope = load(simd, &self.enhanced, at);
                let (x, y) = (
                    load(simd, &self.clean, at) - clean_mean,
                    envelope - enhanced_mean,
                );
                let power_gradient = (regression * y - x) * norm * 0.5 / envelope;
                store(
                    load(simd, &self.gradient, at) + power_gradient,
                    &mut self.gradient,
                    at,
                );
            }
        }
        value
    }
}
