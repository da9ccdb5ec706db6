//! One frame of a classical algorithm: from powers and noise to gains.

use garchkit_garch_model::spectral::Region;
use garchkit_simd::{
    Aligned, Simd, blocks, dispatch, exp, level, ln, load, padded, prelude::*, store,
};

use crate::{
    Classical, Criterion, ParameterSource, VarianceEstimator,
    blind::{Curves, PresenceEstimator, Recipe},
    decision_directed::DecisionDirected,
    frame::{Frame, Grid, MIN_POWER},
    garch::{Garch, predict_xi},
    kernel::{Kernel, MAX_RATIO, MIN_RATIO, Observation},
};

/// The constants that the sources set by hand. The defaults are the paper's protocol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The decision-directed weight α, per frame.
    pub alpha: f32,
    /// The least ξ of decision-directed estimation, and of the slides' special case of GARCH.
    pub xi_min_db: f32,
    /// Gmin, the gain where speech is known to be absent. Blind presence brings its own.
    pub gain_floor_db: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            alpha: 0.98,
            xi_min_db: -15.0,
            gain_floor_db: -20.0,
        }
    }
}

#[derive(Clone)]
enum Variance {
    Garch(Garch),
    DecisionDirected(DecisionDirected),
}

/// A classical algorithm's state, and what it worked out for the last frame.
#[derive(Clone)]
pub struct Chain {
    kernel: Kernel,
    criterion: Criterion,
    variance: Variance,
    presence_estimator: Option<PresenceEstimator>,
    /// The floor of ξ is `xi_min` + `lambda_min`/σ². GARCH adds it, and decision-directed
    /// estimation takes the maximum.
    xi_min: Aligned<f32>,
    lambda_min: Aligned<f32>,
    /// A floor that GARCH too takes as a maximum.
    xi_bound: f32,
    noise_factor: Aligned<f32>,
    /// Gmin, or its logarithm under the LSA criterion.
    absent_gain: Aligned<f32>,
    gamma: Aligned<f32>,
    /// σ², as the estimator took it.
    pub(crate) noise: Aligned<f32>,
    /// ξ before the frame was seen.
    pub(crate) predicted_xi: Aligned<f32>,
    /// ξ as the gain took it.
    pub(crate) xi: Aligned<f32>,
    /// The probability of speech. The caller writes it before a frame, unless it is blind.
    pub(crate) presence: Aligned<f32>,
    /// The gains of the real and the imaginary part.
    pub(crate) gains: [Aligned<f32>; 2],
}

impl Chain {
    /// The algorithm with blind presence and parameters.
    pub fn blind(algorithm: Classical, grid: Grid, recipe: &Recipe) -> Self {
        Self::new(
            algorithm,
            grid,
            ParameterSource::Blind,
            true,
            &Settings::default(),
            recipe,
        )
    }

    pub(crate) fn new(
        algorithm: Classical,
        grid: Grid,
        parameters: ParameterSource,
        blind_presence: bool,
        settings: &Settings,
        recipe: &Recipe,
    ) -> Self {
        let filled = |value: f32| {
            let mut values = padded(grid.bins);
            values.fill(value);
            values
        };
        let curves = Curves::new(recipe, grid);
        let stated_xi_min = 10_f32.powf(settings.xi_min_db / 10.0);
        let (mut xi_min, mut xi_bound) = (filled(0.0), MIN_RATIO);
        let variance = match algorithm.variance() {
            VarianceEstimator::Garch => {
                let mut garch = Garch::new(grid.bins, parameters.regions());
                match parameters {
                    ParameterSource::Fitted(_) => {}
                    ParameterSource::Stated => {
                        garch.set_weights(0..grid.bins, &[1.0], &[]);
                        xi_bound = stated_xi_min;
                    }
                    ParameterSource::Blind => {
                        garch.set_blind_weights(&curves);
                        xi_min.copy_from_slice(&curves.xi_min);
                    }
                }
                Variance::Garch(garch)
            }
            VarianceEstimator::DecisionDirected => {
                if !matches!(parameters, ParameterSource::Fitted(_)) {
                    xi_bound = stated_xi_min;
                }
                Variance::DecisionDirected(DecisionDirected::new(grid.bins, settings.alpha))
            }
        };
        let mut absent_gain = filled(10_f32.powf(settings.gain_floor_db / 20.0));
        if blind_presence {
            absent_gain.copy_from_slice(&curves.absent_gain);
        }
        if algorithm.criterion() == Criterion::Lsa {
            absent_gain
                .iter_mut()
                .for_each(|gain| *gain = gain.max(MIN_RATIO).ln());
        }
        let blind_parameters = matches!(parameters, ParameterSource::Blind);
        Self {
            kernel: Kernel::new(algorithm.prior(), algorithm.criterion()),
            criterion: algorithm.criterion(),
            variance,
            xi_min,
            lambda_min: filled(0.0),
            xi_bound,
            noise_factor: if blind_parameters {
                curves.noise_factor
            } else {
                filled(1.0)
            },
            presence_estimator: blind_presence
                .then(|| PresenceEstimator::new(curves.presence, grid)),
            absent_gain,
            gamma: filled(0.0),
            noise: filled(0.0),
            predicted_xi: filled(0.0),
            xi: filled(0.0),
            presence: filled(0.0),
            gains: [filled(0.0), filled(0.0)],
        }
    }

    pub(crate) fn treats_parts_apart(&self) -> bool {
        self.kernel.treats_parts_apart()
    }

    /// Takes up the parameters of a region, from the next frame on.
    pub(crate) fn enter(&mut self, region: &Region) {
        let parameters = &region.parameters;
        self.lambda_min[region.bins.clone()].fill(parameters.lambda_min as f32);
        if let Variance::Garch(garch) = &mut self.variance {
            garch.set_weights(region.bins.clone(), &parameters.mu, &parameters.delta);
        }
    }

    pub(crate) fn reset(&mut self) {
        match &mut self.variance {
            Variance::Garch(garch) => garch.reset(),
            Variance::DecisionDirected(directed) => directed.reset(),
        }
        if let Some(estimator) = &mut self.presence_estimator {
            estimator.reset();
            self.presence.fill(0.0);
        }
    }

    /// Works out the gains of a frame whose noise variance is `noise`.
    pub fn process(&mut self, frame: &Frame, noise: &[f32]) {
        dispatch!(level(), simd => self.predict(simd, frame, noise));
        dispatch!(level(), simd => self.update(simd, frame));
        dispatch!(level(), simd => self.estimate_given_speech(simd, frame));
        if let Some(estimator) = &mut self.presence_estimator {
            estimator.estimate(frame, noise, &self.xi, &mut self.presence);
        }
        dispatch!(level(), simd => self.weigh_by_presence(simd));
    }

    /// One real gain for each bin, |X̂|/|Y|, for channels to share.
    pub fn shared_gain(&mut self, frame: &Frame) -> &[f32] {
        let [real, imaginary] = &mut self.gains;
        if self.kernel.treats_parts_apart() {
            dispatch!(level(), simd => for at in blocks(real.len()) {
                let gains = [load(simd, real, at), load(simd, imaginary, at)];
                let power_gain = Observation::power_gain(load(simd, &frame.real_share, at), gains);
                store(power_gain.sqrt(), real, at);
            });
        }
        real
    }

    #[inline(always)]
    fn predict<S: Simd>(&mut self, simd: S, frame: &Frame, noise: &[f32]) {
        let (excess, directed) = match &mut self.variance {
            Variance::Garch(garch) => (garch.excess(simd), None),
            Variance::DecisionDirected(directed) => (&[][..], Some(directed)),
        };
        for at in blocks(frame.power.len()) {
            let noise = (load(simd, noise, at) * load(simd, &self.noise_factor, at)).max(MIN_POWER);
            let inverse_noise = 1.0 / noise;
            let gamma = (load(simd, &frame.power, at) * inverse_noise).min(MAX_RATIO);
            let lambda_min = load(simd, &self.lambda_min, at);
            let floor = predict_xi(load(simd, &self.xi_min, at), lambda_min, inverse_noise);
            let xi = match &directed {
                None => predict_xi(floor, load(simd, excess, at), inverse_noise),
                Some(directed) => directed.xi(at, gamma, inverse_noise).max(floor),
            };
            store(noise, &mut self.noise, at);
            store(gamma, &mut self.gamma, at);
            store(xi.max(self.xi_bound), &mut self.predicted_xi, at);
        }
    }

    #[inline(always)]
    fn observation<S: Simd>(&self, simd: S, frame: &Frame, at: usize) -> Observation<S> {
        Observation {
            gamma: load(simd, &self.gamma, at),
            real_share: load(simd, &frame.real_share, at),
        }
    }

    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, frame: &Frame) {
        if matches!(self.variance, Variance::DecisionDirected(_)) {
            return self.xi.copy_from_slice(&self.predicted_xi);
        }
        for at in blocks(self.xi.len()) {
            let predicted = load(simd, &self.predicted_xi, at);
            store(
                self.kernel
                    .update(predicted, self.observation(simd, frame, at)),
                &mut self.xi,
                at,
            );
        }
    }

    #[inline(always)]
    fn estimate_given_speech<S: Simd>(&mut self, simd: S, frame: &Frame) {
        for at in blocks(self.xi.len()) {
            let observed = self.observation(simd, frame, at);
            let gains = self.kernel.gains(load(simd, &self.xi, at), observed);
            store(gains[0], &mut self.gains[0], at);
            store(gains[1], &mut self.gains[1], at);
            if let Variance::DecisionDirected(directed) = &mut self.variance {
                let power_gain = Observation::power_gain(observed.real_share, gains);
                directed.remember(at, power_gain * load(simd, &frame.power, at));
            }
        }
    }

    /// The slides' g(X̂) = p·E{g(X) | H₁} + (1 − p)·E{g(X) | H₀}, where g is the criterion.
    #[inline(always)]
    fn weigh_by_presence<S: Simd>(&mut self, simd: S) {
        // An amplitude gain exceeds one where the noisy bin is weaker than expected. That is the
        // optimum when speech is known to be there, and only raises noise when it is a guess.
        let ceiling = if self.presence_estimator.is_some() {
            1.0
        } else {
            f32::INFINITY
        };
        let parts = if self.kernel.treats_parts_apart() {
            2
        } else {
            1
        };
        let len = self.presence.len();
        let (absent, presence) = (&self.absent_gain[..len], &self.presence[..len]);
        let logarithmic = self.criterion == Criterion::Lsa;
        for gains in &mut self.gains[..parts] {
            let gains = &mut gains[..len];
            for at in blocks(len) {
                let present = load(simd, gains, at).min(ceiling);
                let present = if logarithmic { ln(present) } else { present };
                let presence = load(simd, presence, at);
                store(
                    presence.mul_add(present, (1.0 - presence) * load(simd, absent, at)),
                    gains,
                    at,
                );
            }
            if logarithmic {
                for at in blocks(len) {
                    store(exp(load(simd, gains, at)), gains, at);
                }
            }
        }
        if let Variance::Garch(garch) = &mut self.variance {
            garch.propagate(simd, &self.presence, &self.xi, &self.noise);
        }
    }
}
