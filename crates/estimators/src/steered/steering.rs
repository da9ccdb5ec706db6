//! The network's outputs as controls of the recursion in each bin.

use std::ops::Range;

use garchkit_simd::{
    Aligned, F32s, Simd, dispatch, exp, level, ln, load, padded, prelude::*, sigmoid,
};

use super::features::{FINE_BANDS, NETWORK_BINS, fine_centres};
use crate::{
    bands::{BandMatrix, Bands},
    limits::{MAX_RATIO, MIN_POWER},
    parts::equations::{gaussian_update, wiener_gain, xi_from_excess},
};

const COARSE_CENTRES: [f32; 16] = [
    0., 3., 6., 10., 15., 21., 28., 37., 48., 62., 80., 102., 128., 160., 198., 240.,
];
const COARSE_BANDS: usize = COARSE_CENTRES.len();

/// The network's outputs for a frame.
pub const OUTPUTS: usize = FINE_BANDS + 4 * COARSE_BANDS;

/// Where each control lies among the outputs: the presence logit z, the log of a factor on σ²,
/// ln ξmin, the logit of μ, and the weight w of the recursion in the gain.
pub const CONTROL_RANGES: [Range<usize>; 5] = {
    const fn coarse(index: usize) -> Range<usize> {
        FINE_BANDS + index * COARSE_BANDS..FINE_BANDS + (index + 1) * COARSE_BANDS
    }
    [0..FINE_BANDS, coarse(0), coarse(1), coarse(2), coarse(3)]
};

/// The two logarithmic controls are clamped to ± this.
pub const LOG_LIMIT: f32 = 8.0;

/// The bands of the presence logit, and those of the other controls.
pub fn control_bands(bins: usize) -> [Bands; 2] {
    [
        Bands::new(&fine_centres(), bins.min(NETWORK_BINS)),
        Bands::new(&COARSE_CENTRES, bins),
    ]
}

/// Each control, interpolated from bands to bins.
#[derive(Clone)]
pub struct Controls {
    spreads: [BandMatrix; 2],
    values: [Aligned<f32>; 5],
}

impl Controls {
    /// Controls for frames of `bins` bins.
    pub fn new(bins: usize) -> Self {
        let spreads = control_bands(bins).map(|bands| bands.spread());
        Self {
            spreads,
            values: std::array::from_fn(|_| padded(bins)),
        }
    }

    /// Takes the network's outputs for a frame.
    pub fn spread(&mut self, outputs: &[f32]) {
        let ([fine, coarse], [logits, others @ ..]) = (&self.spreads, &mut self.values);
        let [band_logits, band_others @ ..] = CONTROL_RANGES.map(|range| &outputs[range]);
        let others = others.each_mut().map(|values| &mut values[..]);
        dispatch!(level(), simd => {
            fine.apply(simd, band_logits, logits);
            coarse.apply_each::<_, 4, 1>(simd, band_others, others);
        });
    }

    /// The presence logit of each bin.
    pub(super) fn logits(&mut self) -> &mut [f32] {
        &mut self.values[0]
    }

    /// The controls of the bins from `at`, in the order of [`CONTROL_RANGES`].
    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, at: usize) -> [F32s<S>; 5] {
        let [a, b, c, d, e] = &self.values;
        [
            load(simd, a, at),
            load(simd, b, at),
            load(simd, c, at),
            load(simd, d, at),
            load(simd, e, at),
        ]
    }
}

/// One step of the steered recursion, with the intermediate values that its gradient needs.
pub struct SteeredBins<S: Simd> {
    /// q = sigmoid(z).
    pub presence: F32s<S>,
    /// 1/σ², after the factor.
    pub inverse_noise: F32s<S>,
    /// γ.
    pub gamma: F32s<S>,
    /// ξmin.
    pub xi_min: F32s<S>,
    /// μ.
    pub mu: F32s<S>,
    /// ξ(t|t−1) = ξmin + μ·carried/σ².
    pub predicted_xi: F32s<S>,
    /// ξ(t|t), by the slides' update step.
    pub xi: F32s<S>,
    /// q·λ(t|t), for the next frame.
    pub carried: F32s<S>,
}

/// Runs the recursion for sixteen bins of one frame.
#[inline(always)]
pub fn steer<S: Simd>(
    controls: [F32s<S>; 5],
    power: F32s<S>,
    noise: F32s<S>,
    carried: F32s<S>,
) -> SteeredBins<S> {
    let [logit, log_noise_factor, log_xi_min, mu_logit, _] = controls;
    let noise = noise.max(MIN_POWER) * exp(log_noise_factor.max(-LOG_LIMIT).min(LOG_LIMIT));
    let inverse_noise = 1.0 / noise;
    let gamma = (power * inverse_noise).min(MAX_RATIO);
    let (xi_min, mu) = (
        exp(log_xi_min.max(-LOG_LIMIT).min(LOG_LIMIT)),
        sigmoid(mu_logit),
    );
    let predicted_xi = xi_from_excess(xi_min, mu * carried, inverse_noise);
    let xi = gaussian_update(wiener_gain(predicted_xi), gamma);
    let presence = sigmoid(logit.max(-20.0));
    let carried = presence * xi * noise;
    SteeredBins {
        presence,
        inverse_noise,
        gamma,
        xi_min,
        mu,
        predicted_xi,
        xi,
        carried,
    }
}

/// sigmoid(z + w·ln ξ(t|t)): the network's proposal, as the recursion corrects it.
#[inline(always)]
pub fn corrected_gain<S: Simd>([logit, .., weight]: [F32s<S>; 5], xi: F32s<S>) -> F32s<S> {
    sigmoid(weight.mul_add(ln(xi), logit).max(-20.0))
}
