//! Two-step noise reduction: Plapous, Marro and Scalart (2006).
//!
//! The decision-directed ξ follows the speech a frame late. A second step takes that delay out, by
//! measuring the power that the first step's Wiener gain leaves of this very frame:
//!
//! ```text
//! first   ξ₁(t) = α·|g₁(t−1)·Y(t−1)|²/σ² + (1 − α)·max{γ(t) − 1, 0},  g₁ = ξ₁/(1 + ξ₁)
//! second  ξ(t)  = |g₁(t)·Y(t)|²/σ²
//! ```
//!
//! Both are held to at least ξmin. The gain that is chosen takes ξ, and has no part in the first step.

use garchkit_simd::{Aligned, blocks, dispatch, level, load, prelude::*, store};

use super::decision_directed::directed_xi;
use crate::{
    about::About,
    frame::Frame,
    knowledge::ParameterSource,
    parts::{
        contract::{Gain, Setup, SpeechVariance, SpeechVariancePart},
        equations::wiener_gain,
        estimates::Estimates,
        presence::logistic,
    },
    recipe::{Coefficient, Scale},
    settings::Setting,
};

const NOISE_FACTOR: Coefficient = Coefficient::new("noise_factor", Scale::Log, 0.0);

/// `tsnr`.
pub static PART: SpeechVariancePart = SpeechVariancePart {
    about: About {
        id: "tsnr",
        label: "Two-step noise reduction",
        citation: "Plapous, Marro and Scalart (2006)",
    },
    is_fitted: false,
    settings: |_| &[Setting::Alpha, Setting::XiMin],
    coefficients: &[&[NOISE_FACTOR]],
    recipe: Some(include_str!("../../../recipes/tsnr.json")),
    presence: &logistic::PART,
    build: &|setup| Ok(Box::new(TwoStep::new(setup))),
};

#[derive(Clone)]
struct TwoStep {
    alpha: f32,
    xi_min: f32,
    noise_factor: Option<Aligned<f32>>,
    /// |g₁(t−1)·Y(t−1)|².
    first_power: Aligned<f32>,
}

impl TwoStep {
    fn new(
        Setup {
            grid,
            knowledge,
            curves,
        }: &Setup,
    ) -> Self {
        let is_blind = matches!(knowledge.parameters, ParameterSource::Blind);
        Self {
            alpha: knowledge.settings.alpha,
            xi_min: knowledge.settings.xi_min(),
            noise_factor: is_blind.then(|| curves.of(NOISE_FACTOR)),
            first_power: grid.filled(0.0),
        }
    }
}

impl SpeechVariance for TwoStep {
    fn noise_factor(&mut self, _: &Frame, _: &[f32]) -> Option<&[f32]> {
        self.noise_factor.as_deref()
    }

    fn estimate(&mut self, frame: &Frame, _: &dyn Gain, estimates: &mut Estimates) {
        let Estimates {
            inverse_noise,
            gamma,
            predicted_xi,
            xi,
            ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(xi.len()) {
            let gamma = load(simd, gamma, at);
            let last_snr = load(simd, &self.first_power, at) * load(simd, inverse_noise, at);
            let first_gain = wiener_gain(directed_xi(self.alpha, last_snr, gamma.max(1.0)).max(self.xi_min));
            let kept_share = first_gain * first_gain;
            store(kept_share * load(simd, &frame.power, at), &mut self.first_power, at);
            let second = (kept_share * gamma).max(self.xi_min);
            store(second, predicted_xi, at);
            store(second, xi, at);
        });
    }

    fn remember(&mut self, _: &Frame, _: &Estimates) {}

    fn reset(&mut self) {
        self.first_power.fill(0.0);
    }
}
