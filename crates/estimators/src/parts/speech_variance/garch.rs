//! The GARCH estimator of the slides, which iterates two steps as a Kalman filter does:
//!
//! ```text
//! update       λ(t|t)   = E{|X(t)|² | λ(t|t−1), Y(t)}
//! propagation  λ(t+1|t) = λmin + μ·p(t)·λ(t|t) + δ·(λ(t|t−1) − λmin)
//! ```
//!
//! The second is the paper's equation 9, here at any order. The presence p is not in the slides: a
//! bin without speech passes no power on. When blind, λmin is a multiple of σ², and a share of the
//! power comes from the neighbouring bins.

use garchkit_garch_parameters::Parameters;
use garchkit_simd::{Aligned, Simd, blocks, dispatch, level, load, prelude::*, store};

use super::fitted::Schedule;
use crate::{
    about::About,
    frame::Frame,
    grid::Grid,
    knowledge::ParameterSource,
    limits::{MIN_POWER, MIN_RATIO},
    parts::{
        contract::{Gain, Setup, SpeechVariance, SpeechVariancePart},
        equations::{excess_variance, xi_from_excess},
        estimates::Estimates,
        presence::logistic,
    },
    recipe::{Coefficient, Scale},
    settings::Setting,
    vector::{blend, neighbour_mean},
};

const NOISE_FACTOR: Coefficient = Coefficient::new("noise_factor", Scale::Log, 0.2);
const XI_MIN: Coefficient = Coefficient::new("xi_min", Scale::Log, -1.2);
const MU: Coefficient = Coefficient::new("mu", Scale::Logit, 0.6);
/// δ/(1 − μ), which keeps μ + δ under 1 (equation 10).
const DELTA_SHARE: Coefficient = Coefficient::new("delta_share", Scale::Logit, -2.0);
const NEIGHBOUR_SHARE: Coefficient = Coefficient::new("neighbour_share", Scale::Logit, -2.0);

/// `garch`.
pub static PART: SpeechVariancePart = SpeechVariancePart {
    about: About {
        id: "garch",
        label: "GARCH",
        citation: "Cohen (2004)",
    },
    is_fitted: true,
    settings: |source| match source {
        ParameterSource::Stated => &[Setting::XiMin],
        ParameterSource::Blind | ParameterSource::Fitted(_) => &[],
    },
    coefficients: &[&[NOISE_FACTOR, XI_MIN, MU, DELTA_SHARE, NEIGHBOUR_SHARE]],
    recipe: Some(include_str!("../../../recipes/garch.json")),
    presence: &logistic::PART,
    build: &|setup| Ok(Box::new(Garch::new(setup))),
};

/// The weights of one lag of equation 9.
#[derive(Clone)]
struct Weights {
    mu: Aligned<f32>,
    delta: Aligned<f32>,
}

/// What they weigh. It is in units of |X|², and so survives a change of σ².
#[derive(Clone)]
struct Past {
    /// p·λ(t|t).
    power: Aligned<f32>,
    /// λ(t|t−1) − λmin.
    excess: Aligned<f32>,
}

#[derive(Clone)]
struct Garch {
    schedule: Schedule,
    /// The floor of ξ is `xi_min` + `lambda_min`/σ².
    xi_min: Aligned<f32>,
    lambda_min: Aligned<f32>,
    /// A floor that is taken as a maximum, and not added.
    xi_bound: f32,
    noise_factor: Option<Aligned<f32>>,
    neighbour_share: Aligned<f32>,
    /// By lag, the latest first.
    weights: Vec<Weights>,
    past: Vec<Past>,
    excess: Aligned<f32>,
}

impl Garch {
    fn new(setup: &Setup) -> Self {
        let (curves, source) = (&setup.curves, setup.knowledge.parameters);
        let mut garch = Self::without_weights(setup.grid, Schedule::new(source));
        match source {
            ParameterSource::Fitted(_) => {}
            ParameterSource::Stated => {
                garch.weights[0].mu.fill(1.0);
                garch.xi_bound = setup.knowledge.settings.xi_min();
            }
            ParameterSource::Blind => {
                let (mu, mut delta) = (curves.of(MU), curves.of(DELTA_SHARE));
                delta
                    .iter_mut()
                    .zip(mu.iter())
                    .for_each(|(delta, mu)| *delta *= 1.0 - mu);
                garch.weights[0] = Weights { mu, delta };
                garch.xi_min = curves.of(XI_MIN);
                garch.noise_factor = Some(curves.of(NOISE_FACTOR));
                garch.neighbour_share = curves.of(NEIGHBOUR_SHARE);
            }
        }
        garch
    }

    fn without_weights(grid: Grid, schedule: Schedule) -> Self {
        let zeros = || grid.filled(0.0);
        let parameters = schedule.regions().iter().map(|region| &region.parameters);
        let lags = parameters.fold(1, |lags, it| lags.max(it.mu.len()).max(it.delta.len()));
        Self {
            schedule,
            xi_min: zeros(),
            lambda_min: zeros(),
            xi_bound: MIN_RATIO,
            noise_factor: None,
            neighbour_share: zeros(),
            weights: vec![
                Weights {
                    mu: zeros(),
                    delta: zeros()
                };
                lags
            ],
            past: vec![
                Past {
                    power: zeros(),
                    excess: zeros()
                };
                lags
            ],
            excess: zeros(),
        }
    }

    fn enter_regions(&mut self, frame: &Frame) {
        for region in self.schedule.enter(frame) {
            let Parameters {
                lambda_min,
                mu,
                delta,
            } = &region.parameters;
            self.lambda_min[region.bins.clone()].fill(*lambda_min as f32);
            for (lag, weights) in self.weights.iter_mut().enumerate() {
                let of_lag = |fitted: &[f64]| fitted.get(lag).map_or(0.0, |&weight| weight as f32);
                weights.mu[region.bins.clone()].fill(of_lag(mu));
                weights.delta[region.bins.clone()].fill(of_lag(delta));
            }
        }
    }

    /// The propagation step.
    #[inline(always)]
    fn propagate<S: Simd>(&mut self, simd: S, estimates: &mut Estimates) {
        let len = self.excess.len();
        let (latest, weights, sums) = (&self.past[0], &self.weights[0], &mut self.excess[..len]);
        for at in blocks(len) {
            let around = neighbour_mean(simd, &latest.power, at);
            let power = blend(
                load(simd, &latest.power, at),
                around,
                load(simd, &self.neighbour_share, at),
            );
            let term = excess_variance(
                load(simd, &weights.mu, at),
                power,
                load(simd, &weights.delta, at),
                load(simd, &latest.excess, at),
            );
            store(term + MIN_POWER, sums, at);
        }
        for (Weights { mu, delta }, Past { power, excess }) in
            self.weights.iter().zip(&self.past).skip(1)
        {
            for at in blocks(len) {
                let term = excess_variance(
                    load(simd, mu, at),
                    load(simd, power, at),
                    load(simd, delta, at),
                    load(simd, excess, at),
                );
                store(term + load(simd, sums, at), sums, at);
            }
        }
        for at in blocks(len) {
            let variance = load(simd, &self.lambda_min, at) + load(simd, sums, at);
            let xi = xi_from_excess(
                load(simd, &self.xi_min, at),
                variance,
                load(simd, &estimates.inverse_noise, at),
            );
            store(xi.max(self.xi_bound), &mut estimates.predicted_xi, at);
        }
    }
}

impl SpeechVariance for Garch {
    fn noise_factor(&mut self, _: &Frame, _: &[f32]) -> Option<&[f32]> {
        self.noise_factor.as_deref()
    }

    fn estimate(&mut self, frame: &Frame, gain: &dyn Gain, estimates: &mut Estimates) {
        self.enter_regions(frame);
        dispatch!(level(), simd => self.propagate(simd, estimates));
        gain.update(frame, estimates);
    }

    fn remember(&mut self, _: &Frame, estimates: &Estimates) {
        if self.past.len() > 1 {
            self.past.rotate_right(1);
        }
        let Past { power, excess } = &mut self.past[0];
        std::mem::swap(excess, &mut self.excess);
        let Estimates {
            presence,
            xi,
            noise,
            ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(power.len()) {
            store(load(simd, presence, at) * load(simd, xi, at) * load(simd, noise, at), power, at);
        });
    }

    fn reset(&mut self) {
        self.schedule.reset();
        for past in &mut self.past {
            past.power.fill(0.0);
            past.excess.fill(0.0);
        }
    }
}
