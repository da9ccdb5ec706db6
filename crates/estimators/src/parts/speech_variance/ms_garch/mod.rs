//! Markov-switching GARCH, after Abramson and Cohen (2006, 2007).
//!
//! Each bin is in one of three regimes s: speech is absent, weak or strong. Each has its own λmin, μ
//! and δ in equation 9, and a forward recursion gives their probabilities P(s):
//!
//! ```text
//! propagation  ξₛ = h·(ξminₛ + (μₛ·power + δₛ·excess)/σ²)
//! prior        π(s) ∝ Σᵣ P(r)·aᵣₛ·exp(wₛ·evidence)
//! posterior    P(s) ∝ π(s)·Lₛ^κ,  Lₛ = (1 − gₛ)·((ν + γ)/(ν + γ·(1 − gₛ)))^(ν+1),  gₛ = ξₛ/(1 + ξₛ)
//! update       power = σ²·Σₛ P(s)·(gₛ + gₛ²γ),  excess = σ²·Σₛ P(s)·(ξₛ/h − ξminₛ)
//! ```
//!
//! The presence of speech is 1 − P(absent), and ξ is the updated power given that it is present.
//! Three things go beyond the papers:
//!
//! - [`evidence`] from neighbouring bins, harmonics and the whole frame tilts the transitions. The
//!   factor h raises ξ on the harmonics, and lowers it between them.
//! - Lₛ, the likelihood against absence, is of Student's t and tempered by κ, since real noise has
//!   heavy tails and neighbouring coefficients are not independent.
//! - The absent regime's recursion describes noise that the tracker has missed, and adds to σ².

mod evidence;
mod harmonics;

use garchkit_simd::{
    Aligned, F32s, Simd, blocks, dispatch, exp, level, ln, load, prelude::*, splat, store,
};

use self::evidence::Evidence;
use crate::{
    about::About,
    frame::Frame,
    limits::{MAX_RATIO, MIN_POWER},
    parts::{
        contract::{Gain, Presence, PresencePart, Setup, SpeechVariance, SpeechVariancePart},
        equations::{excess_variance, gaussian_update, xi_from_excess},
        estimates::Estimates,
    },
    recipe::{Coefficient, Scale},
    vector::{blend, neighbour_mean},
};

/// Of each regime: λmin/σ², μ, and δ/(1 − μ). For the absent one, λmin is the noise's.
const RECURSIONS: [[Coefficient; 3]; 3] = [
    recursion(
        ["absent_floor", "absent_mu", "absent_delta_share"],
        [0.0, -4.0, 2.0],
    ),
    recursion(
        ["weak_xi_min", "weak_mu", "weak_delta_share"],
        [-1.0, 0.4, -2.0],
    ),
    recursion(
        ["strong_xi_min", "strong_mu", "strong_delta_share"],
        [1.5, 1.0, -2.0],
    ),
];
/// From each regime, the odds of going to the weak and the strong one against going to the absent one.
const TRANSITIONS: [[Coefficient; 2]; 3] = [
    [odds("absent_to_weak", -1.5), odds("absent_to_strong", -4.0)],
    [odds("weak_to_weak", -1.0), odds("weak_to_strong", -3.5)],
    [odds("strong_to_weak", -1.0), odds("strong_to_strong", -2.5)],
];
/// w of the strong regime. That of the weak one is 1.
const STRONG_EVIDENCE: Coefficient = Coefficient::new("strong_evidence", Scale::Log, 0.0);
/// The comb of harmonics, times this, is the log of a factor on ξ.
const COMB_WEIGHT: Coefficient = Coefficient::new("comb_weight", Scale::Linear, 0.0);
const NU: Coefficient = Coefficient::new("nu", Scale::Log, 1.0);
const KAPPA: Coefficient = Coefficient::new("kappa", Scale::Logit, -1.5);
/// The share of `power` that comes from the neighbouring bins.
const NEIGHBOUR_SHARE: Coefficient = Coefficient::new("neighbour_share", Scale::Logit, -2.0);

const fn recursion([floor, mu, delta]: [&'static str; 3], start: [f32; 3]) -> [Coefficient; 3] {
    [
        Coefficient::new(floor, Scale::Log, start[0]),
        Coefficient::new(mu, Scale::Logit, start[1]),
        Coefficient::new(delta, Scale::Logit, start[2]),
    ]
}

const fn odds(name: &'static str, start: f32) -> Coefficient {
    Coefficient::new(name, Scale::Log, start)
}

/// `ms-garch`. Its parameters always come from its recipe.
pub static PART: SpeechVariancePart = SpeechVariancePart {
    about: About {
        id: "ms-garch",
        label: "Markov-switching GARCH",
        citation: "Abramson and Cohen (2006, 2007)",
    },
    is_fitted: false,
    settings: |_| &[],
    coefficients: &[
        RECURSIONS.as_flattened(),
        TRANSITIONS.as_flattened(),
        &[STRONG_EVIDENCE, COMB_WEIGHT, NU, KAPPA, NEIGHBOUR_SHARE],
        evidence::COEFFICIENTS[0],
        evidence::COEFFICIENTS[1],
        evidence::COEFFICIENTS[2],
        evidence::COEFFICIENTS[3],
        &harmonics::COEFFICIENTS,
    ],
    recipe: Some(include_str!("../../../../recipes/ms-garch.json")),
    presence: &REGIME_PRESENCE,
    build: &|setup| Ok(Box::new(MarkovSwitching::new(setup))),
};

static REGIME_PRESENCE: PresencePart = PresencePart {
    about: About {
        id: "regimes",
        label: "Presence from the regimes",
        citation: "Abramson and Cohen (2006)",
    },
    is_oracle: false,
    settings: &[],
    coefficients: &[],
    tuned_floor: Some(Coefficient::new("gain_floor", Scale::Log, -3.4)),
    build: &|_| Ok(Box::new(AlreadyWritten)),
};

/// Leaves the presence that the regimes gave.
#[derive(Clone)]
struct AlreadyWritten;

impl Presence for AlreadyWritten {
    fn estimate(&mut self, _: &Frame, _: &mut Estimates) {}

    fn reset(&mut self) {}
}

/// The log odds of a regime are held to ± this, so that every product is a normal number.
const MAX_LOG_ODDS: f32 = 20.0;

#[derive(Clone)]
struct Regime {
    floor: Aligned<f32>,
    mu: Aligned<f32>,
    delta: Aligned<f32>,
    /// aᵣₛ from this regime to each.
    transitions: [Aligned<f32>; 3],
    probability: Aligned<f32>,
}

impl Regime {
    fn new(Setup { grid, curves, .. }: &Setup, index: usize) -> Self {
        let [floor, mu, mut delta] = RECURSIONS[index].map(|coefficient| curves.of(coefficient));
        let [mut weak, mut strong] = TRANSITIONS[index].map(|odds| curves.of(odds));
        let mut absent = grid.filled(0.0);
        for bin in 0..absent.len() {
            delta[bin] *= 1.0 - mu[bin];
            absent[bin] = 1.0 / (1.0 + weak[bin] + strong[bin]);
            weak[bin] *= absent[bin];
            strong[bin] *= absent[bin];
        }
        let probability = grid.filled(f32::from(index == 0));
        Self {
            floor,
            mu,
            delta,
            transitions: [absent, weak, strong],
            probability,
        }
    }
}

/// A regime of speech in sixteen bins of one frame.
struct Hypothesis<S: Simd> {
    /// λ − λmin.
    excess: F32s<S>,
    xi: F32s<S>,
    /// ξ(t|t).
    updated: F32s<S>,
    /// ln Lₛ.
    log_likelihood: F32s<S>,
}

#[derive(Clone)]
struct MarkovSwitching {
    /// Absent, weak and strong.
    regimes: [Regime; 3],
    strong_evidence: Aligned<f32>,
    comb_weight: Aligned<f32>,
    nu: Aligned<f32>,
    kappa: Aligned<f32>,
    neighbour_share: Aligned<f32>,
    evidence: Evidence,
    /// These three are in units of |X|², and so survive a change of σ².
    power: Aligned<f32>,
    excess: Aligned<f32>,
    missed_noise: Aligned<f32>,
    noise_factor: Aligned<f32>,
}

impl MarkovSwitching {
    fn new(setup: &Setup) -> Self {
        let Setup { grid, curves, .. } = setup;
        Self {
            regimes: [0, 1, 2].map(|index| Regime::new(setup, index)),
            strong_evidence: curves.of(STRONG_EVIDENCE),
            comb_weight: curves.of(COMB_WEIGHT),
            nu: curves.of(NU),
            kappa: curves.of(KAPPA),
            neighbour_share: curves.of(NEIGHBOUR_SHARE),
            evidence: Evidence::new(setup),
            power: grid.filled(0.0),
            excess: grid.filled(0.0),
            missed_noise: grid.filled(0.0),
            noise_factor: grid.filled(0.0),
        }
    }

    #[inline(always)]
    fn hypothesis<S: Simd>(
        &self,
        regime: &Regime,
        power: F32s<S>,
        harmonic_factor: F32s<S>,
        estimates: &Estimates,
        at: usize,
    ) -> Hypothesis<S> {
        let simd = power.simd;
        let (gamma, nu) = (load(simd, &estimates.gamma, at), load(simd, &self.nu, at));
        let excess = excess_variance(
            load(simd, &regime.mu, at),
            power,
            load(simd, &regime.delta, at),
            load(simd, &self.excess, at),
        );
        let xi = xi_from_excess(
            load(simd, &regime.floor, at),
            excess,
            load(simd, &estimates.inverse_noise, at),
        );
        let xi = (xi * harmonic_factor).min(MAX_RATIO);
        let noise_share = 1.0 / (xi + 1.0);
        let tails = ln((nu + gamma) / gamma.mul_add(noise_share, nu));
        Hypothesis {
            excess,
            xi,
            updated: gaussian_update(xi * noise_share, gamma),
            log_likelihood: tails.mul_add(nu + 1.0, ln(noise_share)),
        }
    }

    /// Σᵣ P(r)·aᵣₛ for the regime s that is `target`.
    #[inline(always)]
    fn carried_probability<S: Simd>(&self, simd: S, target: usize, at: usize) -> F32s<S> {
        let mut sum = splat(simd, 0.0);
        for regime in &self.regimes {
            sum = load(simd, &regime.probability, at)
                .mul_add(load(simd, &regime.transitions[target], at), sum);
        }
        sum
    }

    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S, estimates: &mut Estimates) {
        for at in blocks(self.power.len()) {
            let around = neighbour_mean(simd, &self.power, at);
            let power = blend(
                load(simd, &self.power, at),
                around,
                load(simd, &self.neighbour_share, at),
            );
            let harmonic_factor =
                exp(load(simd, self.evidence.comb(), at) * load(simd, &self.comb_weight, at));
            let weak = self.hypothesis(&self.regimes[1], power, harmonic_factor, estimates, at);
            let strong = self.hypothesis(&self.regimes[2], power, harmonic_factor, estimates, at);

            let (evidence, kappa) = (
                load(simd, &self.evidence.log_odds, at),
                load(simd, &self.kappa, at),
            );
            let strong_evidence = evidence * load(simd, &self.strong_evidence, at);
            let absent_mass = self.carried_probability(simd, 0, at);
            let weak_prior = self.carried_probability(simd, 1, at);
            let strong_prior = self.carried_probability(simd, 2, at);
            let weak_mass = weak_prior * bounded_odds(weak.log_likelihood.mul_add(kappa, evidence));
            let strong_mass =
                strong_prior * bounded_odds(strong.log_likelihood.mul_add(kappa, strong_evidence));
            let speech_mass = weak_mass + strong_mass;
            let (scale, strong_share) =
                (1.0 / (absent_mass + speech_mass), strong_mass / speech_mass);

            for (regime, mass) in self
                .regimes
                .iter_mut()
                .zip([absent_mass, weak_mass, strong_mass])
            {
                store(mass * scale, &mut regime.probability, at);
            }
            let predicted = blend(
                weak.xi,
                strong.xi,
                strong_prior / (weak_prior + strong_prior),
            );
            store(predicted, &mut estimates.predicted_xi, at);
            store(
                blend(weak.updated, strong.updated, strong_share),
                &mut estimates.xi,
                at,
            );
            store(speech_mass * scale, &mut estimates.presence, at);
            store(
                blend(weak.excess, strong.excess, strong_share),
                &mut self.excess,
                at,
            );
        }
    }
}

#[inline(always)]
fn bounded_odds<S: Simd>(log_odds: F32s<S>) -> F32s<S> {
    exp(log_odds.max(-MAX_LOG_ODDS).min(MAX_LOG_ODDS))
}

impl SpeechVariance for MarkovSwitching {
    fn prime(&mut self, frame: &Frame, _: &[f32]) {
        self.evidence.follow_level(frame);
    }

    fn noise_factor(&mut self, _: &Frame, noise: &[f32]) -> Option<&[f32]> {
        dispatch!(level(), simd => for at in blocks(self.noise_factor.len()) {
            let missed = load(simd, &self.missed_noise, at) / load(simd, noise, at).max(MIN_POWER);
            store(missed.min(MAX_RATIO) + load(simd, &self.regimes[0].floor, at), &mut self.noise_factor, at);
        });
        Some(&self.noise_factor)
    }

    fn estimate(&mut self, frame: &Frame, _: &dyn Gain, estimates: &mut Estimates) {
        self.evidence.gather(frame, estimates);
        dispatch!(level(), simd => self.forward(simd, estimates));
    }

    /// Takes the presence as it now stands, so an oracle's replaces the model's own.
    fn remember(&mut self, frame: &Frame, estimates: &Estimates) {
        let Regime { mu, delta, .. } = &self.regimes[0];
        dispatch!(level(), simd => for at in blocks(self.power.len()) {
            let presence = load(simd, &estimates.presence, at);
            let power = presence * load(simd, &estimates.xi, at) * load(simd, &estimates.noise, at);
            store(power.max(MIN_POWER), &mut self.power, at);
            store((presence * load(simd, &self.excess, at)).max(MIN_POWER), &mut self.excess, at);
            // Under speech the noise cannot be heard, and is taken to be as it was.
            let missed = load(simd, &self.missed_noise, at);
            let heard = blend(load(simd, &frame.power, at), missed, presence);
            let missed = excess_variance(load(simd, mu, at), heard, load(simd, delta, at), missed);
            store(missed.max(MIN_POWER), &mut self.missed_noise, at);
        });
    }

    fn reset(&mut self) {
        for (index, regime) in self.regimes.iter_mut().enumerate() {
            regime.probability.fill(f32::from(index == 0));
        }
        self.evidence.reset();
        for past in [&mut self.power, &mut self.excess, &mut self.missed_noise] {
            past.fill(0.0);
        }
    }
}
