//! How far the enhanced mixture is from the clean speech, and the gradient of that loss.

mod envelope;
mod loudness;
mod pooling;
mod shared;
mod squared_error;

use garchkit_estimators::steered::NETWORK_BINS;
use garchkit_simd::{
    Aligned, Simd, blocks, dispatch, level, load, padded, prelude::*, splat, store,
};
pub use shared::SCORED_FRAMES;
use shared::raise;

use crate::data::{Mixture, ROW};
use envelope::EnvelopeTerm;
use loudness::LoudnessTerm;
pub use squared_error::add_squared_error;

/// Amplitudes are compared after raising them to this power.
const COMPRESSION: f32 = 0.3;
/// Powers under this, against speech at unit power, all count alike.
const POWER_FLOOR: f32 = 1e-6;
const PHASE_WEIGHT: f32 = 0.6;
/// The weights of the other two terms against the spectral one. Raising them buys PESQ with SI-SDR.
const ENVELOPE_WEIGHT: f32 = 0.3;
const LOUDNESS_WEIGHT: f32 = 0.08;

pub struct Loss {
    envelope: EnvelopeTerm,
    loudness: LoudnessTerm,
    enhanced_power: Aligned<f32>,
    /// The gradient of the last loss with respect to the gains, frames × [`ROW`].
    pub gradient: Aligned<f32>,
}

impl Loss {
    pub fn new() -> Self {
        Self {
            envelope: EnvelopeTerm::new(ENVELOPE_WEIGHT),
            loudness: LoudnessTerm::new(LOUDNESS_WEIGHT),
            enhanced_power: padded(SCORED_FRAMES * ROW),
            gradient: padded(SCORED_FRAMES * ROW),
        }
    }

    /// The loss of `gains`, frames × [`ROW`]. The terms' gradients are summed with respect to the
    /// enhanced power, and then converted to the gains by the chain rule.
    pub fn evaluate(&mut self, mixture: &Mixture, gains: &[f32]) -> f32 {
        let clean = &mixture.clean_power[..SCORED_FRAMES * ROW];
        let value = dispatch!(level(), simd => self.spectral_term(simd, mixture, gains))
            + self
                .envelope
                .evaluate(clean, &self.enhanced_power, &mut self.gradient)
            + self
                .loudness
                .evaluate(clean, &self.enhanced_power, &mut self.gradient);
        dispatch!(level(), simd => for at in blocks(self.gradient.len()) {
            let slope = load(simd, gains, at) * load(simd, &mixture.noisy_power, at) * 2.0;
            store(load(simd, &self.gradient, at) * slope, &mut self.gradient, at);
        });
        value
    }

    /// The mean of (Z − A)² + 0.6·Z·A·(1 − cos Δφ), with Z and A the compressed amplitudes.
    #[inline(always)]
    fn spectral_term<S: Simd>(&mut self, simd: S, mixture: &Mixture, gains: &[f32]) -> f32 {
        let mean_scale = 1.0 / (SCORED_FRAMES * NETWORK_BINS) as f32;
        let mut sum = splat(simd, 0.0);
        for at in blocks(self.gradient.len()) {
            let gain = load(simd, gains, at);
            let power = gain * gain * load(simd, &mixture.noisy_power, at);
            store(power, &mut self.enhanced_power, at);
            let enhanced = raise(power + POWER_FLOOR, COMPRESSION / 2.0);
            let clean = raise(
                load(simd, &mixture.clean_power, at) + POWER_FLOOR,
                COMPRESSION / 2.0,
            );
            let (error, phase) = (
                enhanced - clean,
                clean * load(simd, &mixture.phase_error, at) * PHASE_WEIGHT,
            );
            sum += error * error + enhanced * phase;
            let slope = enhanced / (power + POWER_FLOOR) * (COMPRESSION / 2.0 * mean_scale);
            store((error * 2.0 + phase) * slope, &mut self.gradient, at);
        }
        sum.reduce_sum() * mean_scale
    }
}
