//! An utterance on its way through the protocol, and what an algorithm is told of it.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use garchkit_audio::{Mixture, Utterance};
use garchkit_estimators::{Composition, Knowledge, ParameterSource, oracle};
use garchkit_garch_model::spectral::{Fit, Likelihood};
use garchkit_metrics::ReferenceSpectrum;
use garchkit_stft::{Complex32, Framing};
use ndarray::{Array2, ArrayView2};
use statrs::statistics::{Data, OrderStatistics};

use super::fitting::{Fitted, Spectrum};
use super::noise::NoiseSource;
use super::settings::Protocol;
use super::values::{FitScope, ParameterOrigin};

/// A clean signal and the oracles that come from it.
pub struct Clean<'a> {
    pub samples: &'a [f32],
    pub framing: Framing,
    pub spectrum: Array2<Complex32>,
    pub presence: Array2<bool>,
    pub(super) protocol: Protocol,
    /// By likelihood.
    fits: [OnceLock<Result<Fitted, String>>; 4],
    pub(super) reference_spectrum: OnceLock<Result<ReferenceSpectrum, garchkit_metrics::Error>>,
}

impl<'a> Clean<'a> {
    /// Takes mono samples at the protocol's rate, and its settings up to the fit.
    pub fn new(samples: &'a [f32], protocol: &Protocol) -> Result<Self> {
        let framing = protocol.framing()?;
        let Spectrum {
            coefficients: spectrum,
            presence,
        } = protocol.analyse(&framing, samples);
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

    /// Takes a model that was fitted to all of the speaker's utterances, or the reason why there is none.
    pub fn adopt_fit(&mut self, likelihood: Likelihood, fitted: Result<&Fitted, &String>) {
        let suited = |fitted: &Fitted| Fitted {
            fit: fitted.fit.spanning(self.spectrum.nrows()),
            ..*fitted
        };
        self.fits[likelihood as usize] = fitted.map(suited).map_err(String::clone).into();
    }

    /// The model for algorithms with this prior. The utterance's own is fitted on first use.
    pub fn fit(&self, prior: Likelihood) -> Result<&Fit> {
        let likelihood = self.protocol.fit_likelihood.for_prior(prior);
        let fitted = self.fits[likelihood as usize].get_or_init(|| match self.protocol.fit_scope {
            FitScope::Utterance => self
                .protocol
                .fit(&[(self.spectrum.view(), self.presence.view())], likelihood),
            FitScope::Speaker => Err("the speaker's utterances are not at hand".to_owned()),
        });
        match fitted {
            Ok(fitted) => Ok(&fitted.fit),
            Err(cause) => Err(anyhow!("cannot fit the model: {cause}")),
        }
    }

    /// The models that were fitted or adopted so far.
    pub fn fits(&self) -> impl Iterator<Item = &Fitted> {
        self.fits.iter().filter_map(OnceLock::get).flatten()
    }

    /// Adds noise at the protocol's SNR.
    pub fn mix(
        &self,
        noise: &NoiseSource,
        utterance: &Utterance,
        protocol: &Protocol,
    ) -> Result<Noisy<'_>> {
        let samples = noise.generate(
            utterance,
            self.samples.len(),
            protocol.sample_rate_hz,
            protocol.seed,
        )?;
        let mixture = garchkit_audio::mix(self.samples, &samples, protocol.snr_db)?;
        Ok(match noise.is_stationary() {
            true => self.noisy(mixture, |noise| {
                oracle::noise_variance(noise).insert_axis(ndarray::Axis(0))
            }),
            false => self.pair(mixture),
        })
    }

    /// Takes a version of this signal with noise that changes, which the oracle follows in time.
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
    /// What the protocol's settings tell an algorithm.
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
        Ok(match parameters {
            ParameterOrigin::Oracle => self.inform_of_fit(
                algorithm,
                protocol,
                self.clean.fit(algorithm.gain.likelihood)?,
            ),
            ParameterOrigin::Blind => {
                self.inform_of(algorithm, protocol, ParameterSource::Blind, None)
            }
            ParameterOrigin::Stated => {
                self.inform_of(algorithm, protocol, ParameterSource::Stated, None)
            }
        })
    }

    /// As [`Noisy::inform`], with the parameters of this fit, Student's ν among them.
    pub fn inform_of_fit<'a>(
        &'a self,
        algorithm: Composition,
        protocol: &Protocol,
        fit: &'a Fit,
    ) -> Informed<'a> {
        // A gain takes one ν for all regions.
        let fitted: Vec<f64> = fit
            .outcomes
            .iter()
            .filter_map(|outcome| outcome.degrees_of_freedom)
            .collect();
        let median = (!fitted.is_empty()).then(|| Data::new(fitted).median());
        self.inform_of(
            algorithm,
            protocol,
            ParameterSource::Fitted(&fit.regions),
            median,
        )
    }

    fn inform_of<'a>(
        &'a self,
        algorithm: Composition,
        protocol: &Protocol,
        parameters: ParameterSource<'a>,
        fitted_degrees_of_freedom: Option<f64>,
    ) -> Informed<'a> {
        let knowledge = Knowledge {
            clean: Some(self.clean.spectrum.view()),
            presence: Some(self.clean.presence.view()),
            noise_variance: Some(self.noise_variance.view()),
            parameters,
            settings: protocol.estimator_settings(fitted_degrees_of_freedom),
        };
        Informed {
            composition: protocol.complete(algorithm),
            knowledge,
        }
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
