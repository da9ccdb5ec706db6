//! Ephraim and Malah's (1984) decision-directed estimator of the speech variance.

use garchkit_simd::{Aligned, F32s, Simd, load, padded, prelude::*, store};

use crate::{frame::blend, kernel::MAX_RATIO};

#[derive(Clone)]
pub struct DecisionDirected {
    alpha: f32,
    /// |X̂|² of the last frame, as estimated under H₁.
    estimated_power: Aligned<f32>,
}

impl DecisionDirected {
    pub fn new(bins: usize, alpha: f32) -> Self {
        Self {
            alpha,
            estimated_power: padded(bins),
        }
    }

    pub fn reset(&mut self) {
        self.estimated_power.fill(0.0);
    }

    /// α·|X̂|²/σ² + (1 − α)·(γ − 1), before the floor, for the bins from `at`.
    #[inline(always)]
    pub fn xi<S: Simd>(&self, at: usize, gamma: F32s<S>, inverse_noise: F32s<S>) -> F32s<S> {
        let previous = load(gamma.simd, &self.estimated_power, at) * inverse_noise;
        blend(previous.min(MAX_RATIO), gamma - 1.0, 1.0 - self.alpha)
    }

    #[inline(always)]
    pub fn remember<S: Simd>(&mut self, at: usize, estimated_power: F32s<S>) {
        store(estimated_power, &mut self.estimated_power, at);
    }
}
