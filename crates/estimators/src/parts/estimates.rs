//! What the parts work out for a frame, and hand to one another.

use garchkit_simd::Aligned;

use crate::grid::Grid;

/// A value for each bin, in the order in which they are written. Until then each holds the last frame's.
#[derive(Clone)]
#[non_exhaustive]
pub struct Estimates {
    /// σ², as the noise part gave it.
    pub tracked_noise: Aligned<f32>,
    /// σ², after any [factor](super::SpeechVariance::noise_factor). It is the unit of ξ and γ.
    pub noise: Aligned<f32>,
    /// 1/σ².
    pub inverse_noise: Aligned<f32>,
    /// The a posteriori SNR, γ = |Y|²/σ².
    pub gamma: Aligned<f32>,
    /// ξ(t|t−1), from earlier frames alone. An estimator that makes no prediction repeats `xi`.
    pub predicted_xi: Aligned<f32>,
    /// The a priori SNR that the gain takes, ξ = λ/σ².
    pub xi: Aligned<f32>,
    /// The gains of the real and the imaginary part, given that speech is present.
    pub gains: [Aligned<f32>; 2],
    /// The probability of speech.
    pub presence: Aligned<f32>,
}

impl Estimates {
    /// All zero.
    pub fn new(grid: Grid) -> Self {
        let zeros = || grid.filled(0.0);
        Self {
            tracked_noise: zeros(),
            noise: zeros(),
            inverse_noise: zeros(),
            gamma: zeros(),
            predicted_xi: zeros(),
            xi: zeros(),
            gains: [zeros(), zeros()],
            presence: zeros(),
        }
    }

    pub(crate) fn reset(&mut self) {
        let Self {
            tracked_noise,
            noise,
            inverse_noise,
            gamma,
            predicted_xi,
            xi,
            gains: [real, imaginary],
            presence,
        } = self;
        for values in [
            tracked_noise,
            noise,
            inverse_noise,
            gamma,
            predicted_xi,
            xi,
            real,
            imaginary,
            presence,
        ] {
            values.fill(0.0);
        }
    }
}
