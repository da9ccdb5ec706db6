//! The MMSE estimator under the circular complex Student-t prior, which the spectral GARCH fit offers.
//!
//! With a = ν/2, the prior of variance λ is ∝ (1 + |X|²/((a − 1)·λ))^(−a−1). That is a Gaussian of
//! variance (a − 1)·λ/τ, mixed over τ ~ Gamma(a, 1). Given τ the estimator is Wiener's, so with
//! s = (a − 1)·ξ and g = s/(s + τ),
//!
//! ```text
//! posterior  p(τ | Y) ∝ τ^(a−1)·exp(−τ)·(1 − g)·exp(−γ·(1 − g))
//! gain       G = E{g | Y}
//! update     E{|X|² | ξ, Y}/σ² = E{g + g²γ | Y}
//! ```
//!
//! The posterior has two modes when ξ is small and γ large: Y is loud noise, or speech from the prior's
//! tail. Its mass always lies between those of Gamma(a + 1, 1) and of Gamma(a + 1, 1 + (1 + γ)/s),
//! where the second parameter is the rate. The trapezoidal rule in ln τ covers that range, which
//! usually takes about twenty nodes.

use garchkit_garch_parameters::Likelihood;
use garchkit_simd::{F32s, Simd, blocks, dispatch, exp, level, load, prelude::*, splat, store};

use crate::{
    about::About,
    frame::Frame,
    limits::{MAX_RATIO, MIN_RATIO},
    parts::{
        contract::{Averaging, Gain, GainPart},
        equations::gaussian_update,
        estimates::Estimates,
    },
    settings::Setting,
};

/// The range of ν that a fit returns. A setting outside it is taken as the nearer end.
const LEAST_FREEDOM: f32 = 2.05;
const MOST_FREEDOM: f32 = 500.0;
/// The step in ln τ, in units of a mode's width, 1/√(a + 1). It leaves an error of up to 7e-5.
const NODE_SPACING: f64 = 1.05;
/// Every so many nodes are searched for the posterior's peak, which need only be found roughly.
const PEAK_STRIDE: usize = 8;
/// No node counts as further under the peak than this, so that no product turns denormal.
const LEAST_LOG_DENSITY: f32 = -55.0;

/// `student-t-mmse`.
pub static PART: GainPart = GainPart {
    about: About {
        id: "student-t-mmse",
        label: "Student-t MMSE",
        citation: "garchkit",
    },
    likelihood: Likelihood::StudentT,
    averaging: Averaging::Linear,
    takes_xi: true,
    settings: &[Setting::DegreesOfFreedom],
    build: &|setup| {
        Ok(Box::new(StudentT::new(
            setup.knowledge.settings.degrees_of_freedom,
        )))
    },
};

#[derive(Clone)]
struct Node {
    /// τ/τ₀, where τ₀ is the mean of the lower of the two Gamma densities.
    growth: f32,
    /// The logarithm of `growth`^a times the node's width in ln τ, less a constant.
    log_weight: f32,
}

#[derive(Clone)]
struct StudentT {
    /// a.
    shape: f32,
    /// Gamma(a + 1, 1) has under 1e-5 of its mass past this.
    greatest_tau: f32,
    /// In rising order, and enough for any ξ and γ.
    nodes: Vec<Node>,
}

impl StudentT {
    fn new(degrees_of_freedom: f32) -> Self {
        let shape = f64::from(degrees_of_freedom.clamp(LEAST_FREEDOM, MOST_FREEDOM)) / 2.0;
        let deviation = (shape + 1.0).sqrt();
        let greatest_tau = shape + 7.0 + 4.5 * deviation;
        let least_origin = f64::from(MIN_RATIO) * (shape - 1.0) / f64::from(MAX_RATIO);
        // Below τ₀ the density is a mere power of τ, and they spread out.
        let node = |index: i32| {
            let position = NODE_SPACING * f64::from(index);
            let spreading = (-3.0 - position).exp();
            let log_growth = (position - spreading) / deviation;
            Node {
                growth: log_growth.exp() as f32,
                log_weight: (shape * log_growth + spreading.ln_1p()) as f32,
            }
        };
        let is_needed = |node: &Node| f64::from(node.growth) * least_origin < greatest_tau;
        Self {
            shape: shape as f32,
            greatest_tau: greatest_tau as f32,
            nodes: (-4..).map(node).take_while(is_needed).collect(),
        }
    }

    /// E{`given_gain`(g) | Y} in sixteen bins.
    #[inline(always)]
    fn expectation<S: Simd>(
        &self,
        xi: F32s<S>,
        gamma: F32s<S>,
        given_gain: impl Fn(F32s<S>) -> F32s<S>,
    ) -> F32s<S> {
        let scale = xi.max(MIN_RATIO) * (self.shape - 1.0);
        let origin = scale / (scale + gamma + 1.0) * (self.shape + 1.0);
        let posterior = Posterior {
            scale,
            gamma,
            origin,
        };
        let greatest_growth = (self.greatest_tau / origin).reduce_max();
        let nodes = &self.nodes[..self
            .nodes
            .partition_point(|node| node.growth < greatest_growth)];

        let mut peak = splat(xi.simd, f32::MIN);
        for node in nodes.iter().skip(PEAK_STRIDE / 2).step_by(PEAK_STRIDE) {
            peak = peak.max(posterior.at(node).log_density);
        }
        let (mut mass, mut sum) = (splat(xi.simd, 0.0), splat(xi.simd, 0.0));
        for node in nodes {
            let point = posterior.at(node);
            let weight = point.noise_share * exp((point.log_density - peak).max(LEAST_LOG_DENSITY));
            mass += weight;
            sum = weight.mul_add(given_gain(point.gain), sum);
        }
        sum / mass
    }
}

/// p(τ | Y) in sixteen bins.
struct Posterior<S: Simd> {
    /// s.
    scale: F32s<S>,
    gamma: F32s<S>,
    /// τ₀.
    origin: F32s<S>,
}

/// The posterior at one node.
struct Point<S: Simd> {
    /// g.
    gain: F32s<S>,
    /// 1 − g.
    noise_share: F32s<S>,
    /// The logarithm of the node's mass, less a constant and the factor 1 − g.
    log_density: F32s<S>,
}

impl<S: Simd> Posterior<S> {
    #[inline(always)]
    fn at(&self, node: &Node) -> Point<S> {
        let tau = self.origin * node.growth;
        let inverse_total = 1.0 / (self.scale + tau);
        let noise_share = tau * inverse_total;
        Point {
            gain: self.scale * inverse_total,
            noise_share,
            log_density: node.log_weight - self.gamma.mul_add(noise_share, tau),
        }
    }
}

impl Gain for StudentT {
    fn update(&self, _: &Frame, estimates: &mut Estimates) {
        let Estimates {
            predicted_xi,
            gamma,
            xi,
            ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(xi.len()) {
            let (predicted, gamma) = (load(simd, predicted_xi, at), load(simd, gamma, at));
            let updated = self.expectation(predicted, gamma, #[inline(always)] |gain| gaussian_update(gain, gamma));
            store(updated, xi, at);
        });
    }

    fn estimate(&self, _: &Frame, estimates: &mut Estimates) {
        let Estimates {
            xi,
            gamma,
            gains: [gains, _],
            ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(xi.len()) {
            store(self.expectation(load(simd, xi, at), load(simd, gamma, at), |gain| gain), gains, at);
        });
    }
}
