//! What each kind of part does, and how it describes itself.
//!
//! No part sees a frame of digital silence, so what follows one is cleaned as if it had not been
//! there. None may allocate once it is built.

use dyn_clone::{DynClone, clone_trait_object};
use garchkit_garch_parameters::Likelihood;
use garchkit_simd::{blocks, dispatch, level, load, store};

use super::{
    equations::{gaussian_update, wiener_gain},
    estimates::Estimates,
};
use crate::{
    about::About,
    error::Error,
    frame::Frame,
    grid::Grid,
    knowledge::{Knowledge, ParameterSource},
    recipe::{Coefficient, Curves},
    settings::Setting,
};

/// All that a part is built from.
pub struct Setup<'a, 'b> {
    /// The frames that it will see.
    pub grid: Grid,
    /// The settings, and the data of the oracles.
    pub knowledge: Knowledge<'a>,
    /// The tuned coefficients.
    pub curves: Curves<'b>,
}

/// Builds a part that has heard nothing.
pub type Build<P> = &'static (dyn Fn(&Setup) -> Result<Box<P>, Error> + Sync);

/// Estimates the noise variance σ².
pub trait NoiseVariance: DynClone + Send + Sync {
    /// Hears the next frame. It may hear a recording's opening twice.
    fn track(&mut self, frame: &Frame);

    /// σ² in `frame`, the last that was heard.
    fn variance(&self, frame: &Frame) -> &[f32];

    /// Takes a known variance, and tracks on from there.
    fn start_from(&mut self, variance: &[f32]);

    /// Forgets all that it has heard.
    fn reset(&mut self);
}

/// Describes a [`NoiseVariance`].
pub struct NoisePart {
    /// Its name and source.
    pub about: About,
    /// Whether it needs [`Knowledge`] of the noise.
    pub is_oracle: bool,
    /// Builds it.
    pub build: Build<dyn NoiseVariance>,
}

/// Estimates the speech variance λ, as ξ = λ/σ².
pub trait SpeechVariance: DynClone + Send + Sync {
    /// Hears a frame of the opening, and its noise variance, before any frame is cleaned.
    fn prime(&mut self, _frame: &Frame, _noise: &[f32]) {}

    /// A factor on the tracked `noise` of this frame, if the estimator has one.
    fn noise_factor(&mut self, _frame: &Frame, _noise: &[f32]) -> Option<&[f32]> {
        None
    }

    /// Writes `predicted_xi` and `xi`. The `gain` offers the update step of its prior. A model that
    /// knows the presence of speech writes that too.
    fn estimate(&mut self, frame: &Frame, gain: &dyn Gain, estimates: &mut Estimates);

    /// Ends the frame, whose gains and presence are now known.
    fn remember(&mut self, frame: &Frame, estimates: &Estimates);

    /// Forgets all that it has heard.
    fn reset(&mut self);
}

/// Describes a [`SpeechVariance`].
pub struct SpeechVariancePart {
    /// Its name and source.
    pub about: About,
    /// Whether the paper's protocol fits equation 9 for it. If not, it runs on its stated settings.
    pub is_fitted: bool,
    /// The settings that it uses when its parameters have this source.
    pub settings: fn(ParameterSource) -> &'static [Setting],
    /// What it takes from its recipe, in any groups.
    pub coefficients: &'static [&'static [Coefficient]],
    /// Its tuned recipe as JSON, if it has one.
    pub recipe: Option<&'static str>,
    /// The presence estimator that goes with it, unless another is chosen.
    pub presence: &'static PresencePart,
    /// Builds it.
    pub build: Build<dyn SpeechVariance>,
}

/// The scale on which the gains with and without speech are averaged: the slides' g(·).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Averaging {
    /// p·G + (1 − p)·Gmin.
    Linear,
    /// G^p·Gmin^(1−p), for the log-spectral amplitude.
    Logarithmic,
}

/// A prior and a fidelity criterion: the estimate of a coefficient that holds speech.
pub trait Gain: DynClone + Send + Sync {
    /// Whether the real and imaginary parts get different gains.
    fn treats_parts_apart(&self) -> bool {
        false
    }

    /// The slides' update step: writes `xi` = E{|X|² | `predicted_xi`, Y}/σ². Unless it is replaced,
    /// the prior is Gaussian.
    fn update(&self, _frame: &Frame, estimates: &mut Estimates) {
        let Estimates {
            predicted_xi,
            gamma,
            xi,
            ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(xi.len()) {
            let wiener = wiener_gain(load(simd, predicted_xi, at));
            store(gaussian_update(wiener, load(simd, gamma, at)), xi, at);
        });
    }

    /// Writes `gains` from `xi` and `gamma`: only the first, unless it treats the parts apart.
    fn estimate(&self, frame: &Frame, estimates: &mut Estimates);
}

/// Describes a [`Gain`].
pub struct GainPart {
    /// Its name and source.
    pub about: About,
    /// The density under which the GARCH model is fitted for it.
    pub likelihood: Likelihood,
    /// How presence weighs it.
    pub averaging: Averaging,
    /// Whether it depends on ξ.
    pub takes_xi: bool,
    /// The settings that it uses.
    pub settings: &'static [Setting],
    /// Builds it.
    pub build: Build<dyn Gain>,
}

/// Estimates the probability that a bin holds speech.
pub trait Presence: DynClone + Send + Sync {
    /// Writes `presence`.
    fn estimate(&mut self, frame: &Frame, estimates: &mut Estimates);

    /// Forgets all that it has heard.
    fn reset(&mut self);
}

/// Describes a [`Presence`].
pub struct PresencePart {
    /// Its name and source.
    pub about: About,
    /// Whether it needs [`Knowledge`] of the clean signal.
    pub is_oracle: bool,
    /// The settings that it uses. Gmin is among them if it can find speech absent, and has no
    /// `tuned_floor`.
    pub settings: &'static [Setting],
    /// What it takes from the recipe, apart from `tuned_floor`.
    pub coefficients: &'static [Coefficient],
    /// Gmin, if that is tuned with it. Gains are then capped at 1 too: a larger one is the optimum
    /// where speech is known to be, and only raises noise where that is a guess.
    pub tuned_floor: Option<Coefficient>,
    /// Builds it.
    pub build: Build<dyn Presence>,
}

clone_trait_object!(NoiseVariance);
clone_trait_object!(SpeechVariance);
clone_trait_object!(Gain);
clone_trait_object!(Presence);

/// Parts are equal, and are printed, by their ids.
macro_rules! known_by_id {
    ($($part:ty),*) => {$(
        impl PartialEq for $part {
            fn eq(&self, other: &Self) -> bool {
                self.about.id == other.about.id
            }
        }

        impl Eq for $part {}

        impl std::fmt::Debug for $part {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.about.id)
            }
        }
    )*};
}
known_by_id!(NoisePart, SpeechVariancePart, GainPart, PresencePart);
