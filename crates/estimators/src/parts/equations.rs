//! The formulas of the paper and the slides that several parts use, for sixteen bins at a time.

use garchkit_simd::{F32s, Simd, prelude::*};

use crate::limits::MAX_RATIO;

/// The paper's equation 9, less λmin: μ·|X(t−1)|² + δ·(λ(t−1) − λmin). The slides' propagation step
/// puts λ(t−1|t−1) in place of |X(t−1)|². A higher order sums this over its lags.
#[inline(always)]
pub fn excess_variance<S: Simd>(
    mu: F32s<S>,
    power: F32s<S>,
    delta: F32s<S>,
    excess: F32s<S>,
) -> F32s<S> {
    mu.mul_add(power, delta * excess)
}

/// ξ = ξmin + (λ − λmin)/σ², given λ − λmin as `excess`.
#[inline(always)]
pub fn xi_from_excess<S: Simd>(
    xi_min: F32s<S>,
    excess: F32s<S>,
    inverse_noise: F32s<S>,
) -> F32s<S> {
    excess.mul_add(inverse_noise, xi_min).min(MAX_RATIO)
}

/// The Wiener gain, g = ξ/(1 + ξ).
#[inline(always)]
pub fn wiener_gain<S: Simd>(xi: F32s<S>) -> F32s<S> {
    xi / (xi + 1.0)
}

/// The slides' update step under the Gaussian prior, E{|X|² | ξ, Y}/σ² = g + g²γ, from the Wiener gain g.
#[inline(always)]
pub fn gaussian_update<S: Simd>(wiener_gain: F32s<S>, gamma: F32s<S>) -> F32s<S> {
    wiener_gain * wiener_gain.mul_add(gamma, 1.0)
}

/// |X̂|²/|Y|², when the real and imaginary parts get these gains and `real_share` is (Re Y)²/|Y|².
#[inline(always)]
pub fn power_gain<S: Simd>(real_share: F32s<S>, real: F32s<S>, imaginary: F32s<S>) -> F32s<S> {
    real_share * real * real + (1.0 - real_share) * imaginary * imaginary
}
