//! Posterior moments under the Gamma and Laplacian priors.
//!
//! One part x of a coefficient has a prior ∝ |x|^(ν−1)·exp(−b|x|) and a likelihood
//! ∝ exp(−(u − x)²). With Jₙ(c) = ∫₀^∞ x^(ν−1+n)·exp(−x² − 2cx) dx and u ≥ 0,
//!
//! ```text
//! E{xⁿ | u} = (Jₙ(b/2 − u) + (−1)ⁿ·Jₙ(b/2 + u)) / (J₀(b/2 − u) + J₀(b/2 + u))
//! ```
//!
//! Jₙ spans hundreds of orders of magnitude, so its asymptote is taken out. With t the compressed
//! |c|, Jₙ(c) is t^(ν+n)·Pₙ(t) for c ≥ 0 and exp(c²)·t^(1−ν−n)·Qₙ(t) for c < 0, where Pₙ and Qₙ are
//! smooth and of order one.

use std::{array, f64::consts::PI, sync::LazyLock};

use garchkit_simd::{F32s, Simd, blocks, dispatch, exp, level, load, prelude::*, splat, store};

use super::curve::{Curve, compress};
use crate::{
    frame::Frame,
    limits::MIN_RATIO,
    parts::{contract::Gain, estimates::Estimates},
};

#[derive(Clone)]
pub struct SuperGaussian {
    /// Whether ν is ½; otherwise it is 1.
    half_shape: bool,
    /// b²ξ/4.
    half_rate_squared: f32,
    /// P₀, P₁ and P₂.
    positive: [Curve<12>; 3],
    /// Q₀, Q₁ and Q₂.
    negative: [Curve<26>; 3],
}

impl SuperGaussian {
    /// The prior with shape ν and rate b = √(`rate_squared`/ξ).
    pub fn new(shape: f64, rate_squared: f64) -> Self {
        // Past these limits each integrand is under e⁻³⁶ of its peak.
        let positive = |order: usize| {
            let power = shape - 1.0 + order as f64;
            Curve::interpolate(|c, t| {
                let integrand =
                    |x: f64| x.sqrt().powi((2.0 * power) as i32) * (-x * (x + 2.0 * c)).exp();
                integrate(integrand, 0.0, (22.0 / c).min(6.5)) / t.powf(power + 1.0)
            })
        };
        let negative = |order: usize| {
            let power = shape - 1.0 + order as f64;
            Curve::interpolate(|c, t| {
                let integrand =
                    |x: f64| x.sqrt().powi((2.0 * power) as i32) * (-(x - c).powi(2)).exp();
                integrate(integrand, (c - 6.5).max(0.0), c + 6.5) * t.powf(power)
            })
        };
        Self {
            half_shape: shape < 1.0,
            half_rate_squared: (rate_squared / 4.0) as f32,
            positive: array::from_fn(positive),
            negative: array::from_fn(negative),
        }
    }

    /// b/2.
    #[inline(always)]
    fn half_rate<S: Simd>(&self, xi: F32s<S>) -> F32s<S> {
        (self.half_rate_squared / xi.max(MIN_RATIO)).sqrt()
    }

    /// E{x^ORDER | u} for an order of 1 or 2, and u = `part` ≥ 0.
    #[inline(always)]
    fn moment<S: Simd, const ORDER: usize>(&self, half_rate: F32s<S>, part: F32s<S>) -> F32s<S> {
        let one = splat(part.simd, 1.0);
        // "Near" is the half line on the side of u. Every term is divided by its asymptote.
        let near_c = half_rate - part;
        let (near_t, far_t) = (compress(near_c.abs()), compress(half_rate + part));
        let near_inverse = one / near_t;

        let positive = [&self.positive[0], &self.positive[ORDER]];
        let [mut near_mass, near_moment] = Curve::each_at(positive, near_t);
        let mut near_moment = near_moment * power::<S, ORDER>(near_t);
        let mut far_weight = far_t * near_inverse;
        if self.half_shape {
            far_weight = far_weight.sqrt();
        }
        let past_prior = near_c.simd_lt(0.0);
        if past_prior.any_true() {
            let [mass, moment] = Curve::each_at([&self.negative[0], &self.negative[ORDER]], near_t);
            let moment = moment * power::<S, ORDER>(near_inverse);
            near_moment = past_prior.select(moment, near_moment);
            near_mass = past_prior.select(mass, near_mass);
            // Cut off at e⁻³⁰, far below rounding, so that no product turns denormal.
            let decay = exp(-(near_c * near_c).min(30.0));
            let decay = if self.half_shape {
                decay
            } else {
                decay * near_t
            };
            far_weight *= past_prior.select(decay, one);
        }
        let [far_mass, far_moment] = Curve::each_at(positive, far_t);
        let far_mass = far_weight * far_mass;
        let far_moment = far_weight * far_moment * power::<S, ORDER>(far_t);
        let moment = if ORDER == 1 {
            near_moment - far_moment
        } else {
            near_moment + far_moment
        };
        moment.max(0.0) / (near_mass + far_mass)
    }
}

impl Gain for SuperGaussian {
    fn treats_parts_apart(&self) -> bool {
        true
    }

    fn update(&self, frame: &Frame, estimates: &mut Estimates) {
        let Estimates {
            predicted_xi,
            gamma,
            xi,
            ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(xi.len()) {
            let [real, imaginary] = parts(load(simd, gamma, at), load(simd, &frame.real_share, at));
            let half_rate = self.half_rate(load(simd, predicted_xi, at));
            store(self.moment::<_, 2>(half_rate, real) + self.moment::<_, 2>(half_rate, imaginary), xi, at);
        });
    }

    fn estimate(&self, frame: &Frame, estimates: &mut Estimates) {
        let Estimates {
            xi, gamma, gains, ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(xi.len()) {
            let [real, imaginary] = parts(load(simd, gamma, at), load(simd, &frame.real_share, at));
            let half_rate = self.half_rate(load(simd, xi, at));
            store(self.moment::<_, 1>(half_rate, real) / real, &mut gains[0], at);
            store(self.moment::<_, 1>(half_rate, imaginary) / imaginary, &mut gains[1], at);
        });
    }
}

/// |Re u| and |Im u| of the noisy coefficient in units of the noise, u = Y/σ.
#[inline(always)]
fn parts<S: Simd>(gamma: F32s<S>, real_share: F32s<S>) -> [F32s<S>; 2] {
    let real = gamma * real_share;
    [
        real.max(MIN_RATIO).sqrt(),
        (gamma - real).max(MIN_RATIO).sqrt(),
    ]
}

#[inline(always)]
fn power<S: Simd, const ORDER: usize>(x: F32s<S>) -> F32s<S> {
    if ORDER == 1 { x } else { x * x }
}

/// Tanh-sinh quadrature, which copes with the Gamma prior's singularity at `from`.
fn integrate(integrand: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    const STEP: f64 = 1.0 / 24.0;
    /// Each node's share of the way, and its weight.
    static NODES: LazyLock<[(f64, f64); 169]> = LazyLock::new(|| {
        array::from_fn(|node| {
            let s = (node as f64 - 84.0) * STEP;
            let share = 1.0 / (1.0 + (-PI * s.sinh()).exp());
            (share, STEP * PI * s.cosh() * share * (1.0 - share))
        })
    });
    let terms = NODES
        .iter()
        .map(|(share, weight)| integrand(from + (to - from) * share) * weight);
    terms.sum::<f64>() * (to - from)
}
