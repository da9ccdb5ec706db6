//! Estimators under the Gaussian prior.

use std::{f64::consts::PI, sync::LazyLock};

use garchkit_simd::{F32s, Simd, prelude::*};

use super::{
    MIN_RATIO,
    curve::{Curve, compress},
};

/// The MMSE gain, g = ξ/(1 + ξ).
#[inline(always)]
pub fn wiener<S: Simd>(xi: F32s<S>) -> F32s<S> {
    xi / (xi + 1.0)
}

/// The slides' update step under this prior: E{|X|² | ξ, u}/σ² = g + g²γ.
#[inline(always)]
pub fn update<S: Simd>(xi: F32s<S>, gamma: F32s<S>) -> F32s<S> {
    let g = wiener(xi);
    g * g.mul_add(gamma, 1.0)
}

/// A gain of the form g·√(1 + R(v)/v), where v = gγ and R is smooth and bounded.
pub struct AmplitudeGain(Curve<14>);

/// Ephraim and Malah (1985), equation 20: g·exp(½E₁(v)).
pub static LSA: LazyLock<AmplitudeGain> =
    LazyLock::new(|| AmplitudeGain::new(|v| (0.5 * xsf::exp1(v)).exp()));

/// Ephraim and Malah (1984), equation 7: g·√(π/4v)·exp(−v/2)·((1 + v)·I₀(v/2) + v·I₁(v/2)).
pub static STSA: LazyLock<AmplitudeGain> = LazyLock::new(|| {
    AmplitudeGain::new(|v| {
        let bessels = (1.0 + v) * xsf::bessel_i0e(v / 2.0) + v * xsf::bessel_i1e(v / 2.0);
        (PI / (4.0 * v)).sqrt() * bessels
    })
});

impl AmplitudeGain {
    fn new(gain_over_wiener: impl Fn(f64) -> f64) -> Self {
        Self(Curve::interpolate(|v, _| {
            v * (gain_over_wiener(v).powi(2) - 1.0)
        }))
    }

    #[inline(always)]
    pub(super) fn gain<S: Simd>(&self, xi: F32s<S>, gamma: F32s<S>) -> F32s<S> {
        let g = wiener(xi);
        let v = (g * gamma).max(MIN_RATIO);
        let [rest] = Curve::each_at([&self.0], compress(v));
        g * (rest / v + 1.0).sqrt()
    }
}
