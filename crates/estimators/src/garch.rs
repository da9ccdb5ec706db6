//! The GARCH recursion on estimated powers: the slides' propagation step.

use garchkit_garch_model::spectral::Region;
use garchkit_simd::{Aligned, F32s, Simd, blocks, load, padded, prelude::*, store};

use crate::{
    blind::Curves,
    frame::{MIN_POWER, blend, neighbour_mean},
    kernel::MAX_RATIO,
};

/// Equation 9 in units of the noise: ξ = ξmin + (λ − λmin)/σ², given λ − λmin as `excess`.
#[inline(always)]
pub fn predict_xi<S: Simd>(xi_min: F32s<S>, excess: F32s<S>, inverse_noise: F32s<S>) -> F32s<S> {
    excess.mul_add(inverse_noise, xi_min).min(MAX_RATIO)
}

/// One term of equation 9 for every lag: its weights, and the values that they weigh.
#[derive(Clone)]
struct Lags {
    weights: Vec<Aligned<f32>>,
    /// The latest first. They are in units of |X|², so they survive a change of σ².
    past: Vec<Aligned<f32>>,
}

impl Lags {
    fn new(order: usize, bins: usize) -> Self {
        let zeros = vec![padded(bins); order.max(1)];
        Self {
            weights: zeros.clone(),
            past: zeros,
        }
    }

    fn set(&mut self, bins: std::ops::Range<usize>, values: &[f64]) {
        for (lag, weights) in self.weights.iter_mut().enumerate() {
            weights[bins.clone()].fill(values.get(lag).map_or(0.0, |&value| value as f32));
        }
    }

    /// Ages every value by a frame, and returns the place for the newest.
    #[inline(always)]
    fn advance(&mut self) -> &mut Aligned<f32> {
        if self.past.len() > 1 {
            self.past.rotate_right(1);
        }
        &mut self.past[0]
    }
}

/// The recursion's parameters and memory, for each bin.
#[derive(Clone)]
pub struct Garch {
    /// μ, on the posterior powers weighted by presence.
    powers: Lags,
    /// δ, on λ − λmin.
    excesses: Lags,
    /// The share of the last frame's power that comes from the neighbouring bins.
    neighbour_share: Aligned<f32>,
    excess: Aligned<f32>,
}

impl Garch {
    /// A recursion with all weights zero, and room for the orders of `regions`.
    pub fn new(bins: usize, regions: &[Region]) -> Self {
        let parameters = regions.iter().map(|region| &region.parameters);
        let power_lags = parameters
            .clone()
            .map(|parameters| parameters.mu.len())
            .max();
        let excess_lags = parameters.map(|parameters| parameters.delta.len()).max();
        Self {
            powers: Lags::new(power_lags.unwrap_or(1), bins),
            excesses: Lags::new(excess_lags.unwrap_or(1), bins),
            neighbour_share: padded(bins),
            excess: padded(bins),
        }
    }

    pub fn set_weights(&mut self, bins: std::ops::Range<usize>, mu: &[f64], delta: &[f64]) {
        self.powers.set(bins.clone(), mu);
        self.excesses.set(bins, delta);
    }

    pub fn set_blind_weights(&mut self, curves: &Curves) {
        self.powers.weights[0].copy_from_slice(&curves.mu);
        self.excesses.weights[0].copy_from_slice(&curves.delta);
        self.neighbour_share
            .copy_from_slice(&curves.neighbour_share);
    }

    pub fn reset(&mut self) {
        for past in self.powers.past.iter_mut().chain(&mut self.excesses.past) {
            past.fill(0.0);
        }
    }

    /// λ − λmin for the coming frame.
    #[inline(always)]
    pub fn excess<S: Simd>(&mut self, simd: S) -> &[f32] {
        let len = self.excess.len();
        let (mu, latest) = (&self.powers.weights[0][..len], &self.powers.past[0][..len]);
        let (share, excess) = (&self.neighbour_share[..len], &mut self.excess[..len]);
        for at in blocks(len) {
            let around = neighbour_mean(simd, latest, at);
            let power = blend(load(simd, latest, at), around, load(simd, share, at));
            store(load(simd, mu, at).mul_add(power, MIN_POWER), excess, at);
        }
        let older_powers = self.powers.weights.iter().zip(&self.powers.past).skip(1);
        for (weights, past) in
            older_powers.chain(self.excesses.weights.iter().zip(&self.excesses.past))
        {
            for at in blocks(len) {
                let sum =
                    load(simd, weights, at).mul_add(load(simd, past, at), load(simd, excess, at));
                store(sum, excess, at);
            }
        }
        excess
    }

    /// Ends a frame by remembering its posterior power, `presence`·`xi`·`noise`.
    #[inline(always)]
    pub fn propagate<S: Simd>(&mut self, simd: S, presence: &[f32], xi: &[f32], noise: &[f32]) {
        std::mem::swap(self.excesses.advance(), &mut self.excess);
        let power = &mut self.powers.advance()[..];
        for at in blocks(power.len()) {
            store(
                load(simd, presence, at) * load(simd, xi, at) * load(simd, noise, at),
                power,
                at,
            );
        }
    }
}
