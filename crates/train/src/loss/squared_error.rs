//! The power of X̂ − X against that of the speech, in dB.

use super::SCORED_FRAMES;
use crate::data::Mixture;

/// Errors more than 25 dB under the speech all count alike.
const FLOOR: f32 = 0.003;

/// Adds `weight` times the term's derivative by each gain to `gradient`.
pub fn add_squared_error(mixture: &Mixture, gains: &[f32], weight: f32, gradient: &mut [f32]) {
    // |X̂ − X|² = g²·|Y|² − 2g·|Y|·|X|·cos Δφ + |X|².
    let cells = || {
        let powers = mixture.noisy_power.iter().zip(mixture.clean_power.iter());
        let cell = |((&noisy, &clean), phase_error): ((&f32, &f32), &f32)| {
            (noisy, (noisy * clean).sqrt() * (1.0 - phase_error), clean)
        };
        gains
            .iter()
            .zip(powers.zip(mixture.phase_error.iter()).map(cell))
    };
    let error: f32 = cells()
        .map(|(g, (noisy, cross, clean))| g * (g * noisy - 2.0 * cross) + clean)
        .sum();
    let count = (SCORED_FRAMES * garchkit_estimators::steered::NETWORK_BINS) as f32;
    let scale = weight * 10.0 / std::f32::consts::LN_10 / (error + FLOOR * count);
    for (slope, (g, (noisy, cross, _))) in gradient.iter_mut().zip(cells()) {
        *slope += scale * 2.0 * (g * noisy - cross);
    }
}
