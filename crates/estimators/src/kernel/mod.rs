//! The estimators of one coefficient, given ξ and γ, for sixteen bins at a time.

mod curve;
pub mod gaussian;
mod super_gaussian;
#[cfg(test)]
mod tests;

use garchkit_simd::{F32s, Simd};

use crate::{Criterion, Prior};
use gaussian::AmplitudeGain;
use super_gaussian::SuperGaussian;

/// The least ξ, and the least ξγ/(1 + ξ), that a formula is given: several are infinite at zero.
pub const MIN_RATIO: f32 = 1e-12;
/// The greatest ξ or γ. It keeps every product finite.
pub const MAX_RATIO: f32 = 1e15;

/// A noisy coefficient in units of the noise, u = Y/σ, but for the signs of its parts.
#[derive(Clone, Copy)]
pub struct Observation<S: Simd> {
    /// γ = |u|².
    pub gamma: F32s<S>,
    /// (Re u)²/|u|². The Gaussian prior does not use it.
    pub real_share: F32s<S>,
}

impl<S: Simd> Observation<S> {
    /// |Re u| and |Im u|.
    #[inline(always)]
    fn parts(self) -> [F32s<S>; 2] {
        use garchkit_simd::prelude::*;
        let real = self.gamma * self.real_share;
        [
            real.max(MIN_RATIO).sqrt(),
            (self.gamma - real).max(MIN_RATIO).sqrt(),
        ]
    }

    /// |X̂|²/|Y|², when the real and imaginary parts get these gains.
    #[inline(always)]
    pub fn power_gain(real_share: F32s<S>, [real, imaginary]: [F32s<S>; 2]) -> F32s<S> {
        real_share * real * real + (1.0 - real_share) * imaginary * imaginary
    }
}

/// A prior with a fidelity criterion.
#[derive(Clone, Copy)]
pub enum Kernel {
    Wiener,
    Amplitude(&'static AmplitudeGain),
    SuperGaussian(&'static SuperGaussian),
}

impl Kernel {
    /// The criterion is MMSE for every prior but the Gaussian.
    pub fn new(prior: Prior, criterion: Criterion) -> Self {
        match (prior, criterion) {
            (Prior::Gaussian, Criterion::Mmse) => Self::Wiener,
            (Prior::Gaussian, Criterion::Lsa) => Self::Amplitude(&gaussian::LSA),
            (Prior::Gaussian, Criterion::Stsa) => Self::Amplitude(&gaussian::STSA),
            (Prior::Gamma, _) => Self::SuperGaussian(&super_gaussian::GAMMA),
            (Prior::Laplacian, _) => Self::SuperGaussian(&super_gaussian::LAPLACIAN),
        }
    }

    /// Whether the real and imaginary parts get different gains.
    pub fn treats_parts_apart(self) -> bool {
        matches!(self, Self::SuperGaussian(_))
    }

    /// The slides' update step: E{|X|² | ξ, u}/σ².
    #[inline(always)]
    pub fn update<S: Simd>(self, xi: F32s<S>, observed: Observation<S>) -> F32s<S> {
        let Self::SuperGaussian(prior) = self else {
            return gaussian::update(xi, observed.gamma);
        };
        let [real, imaginary] = observed.parts();
        let half_rate = prior.half_rate(xi);
        prior.moment::<S, 2>(half_rate, real) + prior.moment::<S, 2>(half_rate, imaginary)
    }

    /// The gains of the real and imaginary parts, given that speech is present.
    #[inline(always)]
    pub fn gains<S: Simd>(self, xi: F32s<S>, observed: Observation<S>) -> [F32s<S>; 2] {
        match self {
            Self::Wiener => [gaussian::wiener(xi); 2],
            Self::Amplitude(amplitude) => [amplitude.gain(xi, observed.gamma); 2],
            Self::SuperGaussian(prior) => {
                let [real, imaginary] = observed.parts();
                let half_rate = prior.half_rate(xi);
                [
                    prior.moment::<S, 1>(half_rate, real) / real,
                    prior.moment::<S, 1>(half_rate, imaginary) / imaginary,
                ]
            }
        }
    }
}
