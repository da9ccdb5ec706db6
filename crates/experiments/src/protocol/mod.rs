//! The paper's protocol for one utterance: analyse, fit, add noise, and enhance with oracles.
//!
//! A [`Clean`] signal is mixed into a [`Noisy`] one, which any composition of parts can enhance.

mod choice;
mod scoring;
mod settings;
mod sweep;
mod values;

use std::sync::OnceLock;

use anyhow::{Context, Result};
use garchkit_audio::{Mixture, Noise, utterance_seed};
use garchkit_estimators::{Composition, Knowledge, ParameterSource, oracle};
use garchkit_garch_model::spectral::{self, Fit, Likelihood};
use garchkit_metrics::ReferenceSpectrum;
use garchkit_stft::{Complex32, Framing};
use ndarray::{Array2, ArrayView2};

pub use self::choice::Choice;
pub use self::scoring::{Output, check_available};
pub use self::settings::{Axis, MAX_OVERLAP, Protocol, Stage, Sweeps};
pub use self::sweep::check_list;
pub use self::values::ParameterOrigin;

/// A clean signal and the oracles that come from it.
pub struct Clean<'a> {
    pub samples: &'a [f32],
    pub framing: Framing,
    pub spectrum: Array2<Complex32>,
    pub presence: Array2<bool>,
    protocol: Protocol,
    /// By likelihood.
    fits: [OnceLock<Result<Fit, garchkit_garch_model::Error>>; 4],
    reference_spectrum: OnceLock<Result<ReferenceSpectrum, garchkit_metrics::Error>>,
}

impl<'a> Clean<'a> {
    /// Takes mono samples at the protocol's rate, and its settings up to [`Stage::Fit`].
    pub fn new(samples: &'a [f32], protocol: &Protocol) -> Result<Self> {
        let framing = protocol.framing()?;
        let spectrum = framing.analyze(samples);
        let presence = oracle::presence(spectrum.view(), protocol.presence_range_db as f32);
        let (protocol, fits) = (protocol.clone(), Default::default());
        Ok(Self {
            samples,
            framing,
            spectrum,
            presence,
            protocol,
            fits,
            reference_spectrum: OnceLock::new(),
        })
    }

    /// The model for algorithms with this prior, fitted on first use.
    pub fn fit(&self, prior: Likelihood) -> Result<&Fit> {
        let settings = self.protocol.fit_settings(prior);
        let fit = self.fits[settings.likelihood as usize]
            .get_or_init(|| spectral::fit(self.spectrum.view(), self.presence.view(), &settings));
        fit.as_ref()
            .map_err(Clone::clone)
            .context("cannot fit the model")
    }

    /// Whether all the fits so far converged.
    pub fn fits_converged(&self) -> bool {
        self.fits
            .iter()
            .filter_map(OnceLock::get)
            .flatten()
            .all(Fit::converged)
    }

    /// Adds noise at the protocol's SNR. The noise depends on the seed and the utterance alone.
    pub fn mix(&self, noise: &Noise, utterance_id: &str, protocol: &Protocol) -> Result<Noisy<'_>> {
        let seed = utterance_seed(protocol.seed, utterance_id);
        let samples = noise.generate(self.samples.len(), protocol.sample_rate_hz, seed)?;
        let mixture = garchkit_audio::mix(self.samples, &samples, protocol.snr_db)?;
        Ok(match noise {
            Noise::Recordings(_) => self.pair(mixture),
            _ => self.noisy(mixture, |noise| {
                oracle::noise_variance(noise).insert_axis(ndarray::Axis(0))
            }),
        })
    }

    /// Takes a version of this signal with recorded noise, which the oracle follows in time.
    pub fn pair(&self, mixture: Mixture) -> Noisy<'_> {
        let hop_seconds = self.protocol.hop_ms() as f32 / 1000.0;
        self.noisy(mixture, |noise| {
            oracle::noise_variance_by_frame(noise, hop_seconds)
        })
    }

    fn noisy(
        &self,
        mixture: Mixture,
        oracle: impl FnOnce(ArrayView2<Complex32>) -> Array2<f32>,
    ) -> Noisy<'_> {
        Noisy {
            clean: self,
            spectrum: self.framing.analyze(&mixture.noisy),
            noise_variance: oracle(self.framing.analyze(&mixture.noise).view()),
            samples: mixture.noisy,
        }
    }

    /// The waveform of estimated coefficients, as long as this signal.
    pub fn synthesize(&self, coefficients: ArrayView2<Complex32>) -> Vec<f32> {
        self.framing
            .synthesize(coefficients, self.samples.len())
            .to_vec()
    }
}

/// A noisy signal, with the variance of its noise.
pub struct Noisy<'a> {
    pub clean: &'a Clean<'a>,
    pub samples: Vec<f32>,
    pub spectrum: Array2<Complex32>,
    /// One row if it is constant, and else one for each frame.
    noise_variance: Array2<f32>,
}

/// An algorithm, with all that it is told.
pub struct Informed<'a> {
    pub composition: Composition,
    pub knowledge: Knowledge<'a>,
}

impl Noisy<'_> {
    /// What the protocol's [`Stage::Estimator`] settings tell an algorithm.
    pub fn inform(&self, algorithm: Composition, protocol: &Protocol) -> Result<Informed<'_>> {
        self.inform_with(algorithm, protocol, protocol.parameters_of(algorithm))
    }

    /// As [`Noisy::inform`], with these parameters. With the oracle's, decision-directed estimation
    /// takes GARCH's λmin as its floor.
    pub fn inform_with(
        &self,
        algorithm: Composition,
        protocol: &Protocol,
        parameters: ParameterOrigin,
    ) -> Result<Informed<'_>> {
        let knowledge = Knowledge {
            clean: Some(self.clean.spectrum.view()),
            presence: Some(self.clean.presence.view()),
            noise_variance: Some(self.noise_variance.view()),
            parameters: match parameters {
                ParameterOrigin::Oracle => {
                    ParameterSource::Fitted(&self.clean.fit(algorithm.gain.likelihood)?.regions)
                }
                ParameterOrigin::Blind => ParameterSource::Blind,
                ParameterOrigin::Stated => ParameterSource::Stated,
            },
            settings: protocol.estimator_settings(),
        };
        Ok(Informed {
            composition: protocol.complete(algorithm),
            knowledge,
        })
    }

    /// The speech coefficients that an algorithm estimates.
    pub fn estimate(&self, informed: &Informed) -> Result<Array2<Complex32>> {
        let Clean {
            framing, protocol, ..
        } = self.clean;
        let (noisy, rate_hz) = (self.spectrum.view(), protocol.sample_rate_hz);
        Ok(garchkit_estimators::estimate(
            informed.composition,
            noisy,
            framing,
            rate_hz,
            &informed.knowledge,
        )?)
    }
}

impl Protocol {
    /// Gives an algorithm the protocol's noise and presence estimators, unless it names its own.
    pub fn complete(&self, algorithm: Composition) -> Composition {
        Composition {
            noise: algorithm.noise.or(self.noise_variance.0),
            presence: algorithm.presence.or(self.presence.0),
            ..algorithm
        }
    }

    /// Where an algorithm's parameters come from: the paper fits none for its baseline.
    pub fn parameters_of(&self, algorithm: Composition) -> ParameterOrigin {
        match self.parameters {
            ParameterOrigin::Oracle if !algorithm.speech_variance.is_fitted => {
                ParameterOrigin::Stated
            }
            origin => origin,
        }
    }
}
