//! Ephraim and Malah's (1984) decision-directed estimator, as the slides give it:
//!
//! ```text
//! λ(t) = max{α·|X̂(t−1)|² + (1 − α)·(|Y(t)|² − σ²), ξmin·σ²}
//! ```
//!
//! X̂ is the estimate given that speech is present, and starts at zero.

use garchkit_simd::{Aligned, F32s, Simd, blocks, dispatch, level, load, prelude::*, store};

use super::fitted::Schedule;
use crate::{
    about::About,
    frame::Frame,
    knowledge::ParameterSource,
    limits::{MAX_RATIO, MIN_RATIO},
    parts::{
        contract::{Gain, Setup, SpeechVariance, SpeechVariancePart},
        equations::power_gain,
        estimates::Estimates,
        presence::logistic,
    },
    recipe::{Coefficient, Scale},
    settings::Setting,
    vector::blend,
};

const NOISE_FACTOR: Coefficient = Coefficient::new("noise_factor", Scale::Log, 0.0);

/// `dd`.
pub static PART: SpeechVariancePart = SpeechVariancePart {
    about: About {
        id: "dd",
        label: "Decision-directed",
        citation: "Ephraim and Malah (1984)",
    },
    is_fitted: false,
    settings: |source| match source {
        ParameterSource::Fitted(_) => &[Setting::Alpha],
        ParameterSource::Blind | ParameterSource::Stated => &[Setting::Alpha, Setting::XiMin],
    },
    coefficients: &[&[NOISE_FACTOR]],
    recipe: Some(include_str!("../../../recipes/dd.json")),
    presence: &logistic::PART,
    build: &|setup| Ok(Box::new(DecisionDirected::new(setup))),
};

/// α·|X̂(t−1)|²/σ² + (1 − α)·(γ − 1), before any floor, given the first ratio as `last_snr`.
#[inline(always)]
pub fn directed_xi<S: Simd>(alpha: f32, last_snr: F32s<S>, gamma: F32s<S>) -> F32s<S> {
    blend(last_snr.min(MAX_RATIO), gamma - 1.0, 1.0 - alpha)
}

#[derive(Clone)]
struct DecisionDirected {
    alpha: f32,
    xi_min: f32,
    /// With fitted parameters, λmin is the floor in place of ξmin·σ².
    schedule: Schedule,
    lambda_min: Aligned<f32>,
    noise_factor: Option<Aligned<f32>>,
    /// |X̂(t−1)|².
    estimated_power: Aligned<f32>,
}

impl DecisionDirected {
    fn new(setup: &Setup) -> Self {
        let (source, settings) = (setup.knowledge.parameters, setup.knowledge.settings);
        let is_fitted = matches!(source, ParameterSource::Fitted(_));
        Self {
            alpha: settings.alpha,
            xi_min: if is_fitted {
                MIN_RATIO
            } else {
                settings.xi_min()
            },
            schedule: Schedule::new(source),
            lambda_min: setup.grid.filled(0.0),
            noise_factor: matches!(source, ParameterSource::Blind)
                .then(|| setup.curves.of(NOISE_FACTOR)),
            estimated_power: setup.grid.filled(0.0),
        }
    }
}

impl SpeechVariance for DecisionDirected {
    fn noise_factor(&mut self, _: &Frame, _: &[f32]) -> Option<&[f32]> {
        self.noise_factor.as_deref()
    }

    fn estimate(&mut self, frame: &Frame, _: &dyn Gain, estimates: &mut Estimates) {
        for region in self.schedule.enter(frame) {
            self.lambda_min[region.bins.clone()].fill(region.parameters.lambda_min as f32);
        }
        let Estimates {
            inverse_noise,
            gamma,
            predicted_xi,
            xi,
            ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(xi.len()) {
            let inverse_noise = load(simd, inverse_noise, at);
            let last_snr = load(simd, &self.estimated_power, at) * inverse_noise;
            let floor = (load(simd, &self.lambda_min, at) * inverse_noise).min(MAX_RATIO).max(self.xi_min);
            let directed = directed_xi(self.alpha, last_snr, load(simd, gamma, at)).max(floor);
            store(directed, predicted_xi, at);
            store(directed, xi, at);
        });
    }

    fn remember(&mut self, frame: &Frame, estimates: &Estimates) {
        let [real, imaginary] = &estimates.gains;
        dispatch!(level(), simd => for at in blocks(real.len()) {
            let gain = power_gain(load(simd, &frame.real_share, at), load(simd, real, at), load(simd, imaginary, at));
            store(gain * load(simd, &frame.power, at), &mut self.estimated_power, at);
        });
    }

    fn reset(&mut self) {
        self.schedule.reset();
        self.estimated_power.fill(0.0);
    }
}
