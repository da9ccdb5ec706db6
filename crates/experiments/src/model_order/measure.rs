//! How well each model explains an utterance, and how well it enhances it.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use garchkit_audio::Utterance;
use garchkit_estimators::Composition;
use garchkit_garch_model::spectral::{self, Fit, FitSettings, Score};
use garchkit_metrics::Metric;
use garchkit_stft::Complex32;
use ndarray::{Array2, Axis, Zip, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::config::Config;
use crate::inputs::Inputs;
use crate::protocol::{Clean, NoiseSource, Noisy};
use crate::results::Run;

/// Every fourth frame is held out, in four turns.
pub const FRAME_FOLDS: usize = 4;

/// The paper's measures of enhancement, as far as this build has them.
pub fn metrics() -> Vec<Metric> {
    let all = [Metric::SegSnr, Metric::Lsd, Metric::PesqNbRaw];
    all.into_iter()
        .filter(|metric| metric.is_available())
        .collect()
}

/// One model on one utterance. Likelihoods and BIC are per coefficient of speech, in nats.
#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub parameter_count: usize,
    /// The log-likelihood of the utterance's own fit.
    pub fitted: f64,
    pub bic: f64,
    /// That of each frame, under a fit to the utterance's other frames.
    pub held_out_frames: Option<f64>,
    /// That under a fit to other utterances; none for time segments, which belong to one utterance.
    pub held_out_utterance: Option<f64>,
    /// The [`metrics`] of the model's MMSE estimator, if it has one.
    pub enhancement: Vec<Option<f64>>,
}

/// A spectrum scaled to a peak power of 1, so that λmin carries over between utterances.
struct Speech {
    spectrum: Array2<Complex32>,
    presence: Array2<bool>,
}

fn peak_power(clean: &Clean) -> f32 {
    clean.spectrum.fold(0.0, |peak, x| x.norm_sqr().max(peak))
}

impl Speech {
    fn new(clean: &Clean) -> Self {
        let peak = peak_power(clean).sqrt();
        let mut presence = clean.presence.clone();
        // The likelihood is conditional on the first frame, even where another utterance precedes it.
        presence.row_mut(0).fill(false);
        Self {
            spectrum: clean.spectrum.mapv(|x| x / peak),
            presence,
        }
    }

    fn join(parts: &[Self]) -> Option<Self> {
        let (spectra, masks): (Vec<_>, Vec<_>) = parts
            .iter()
            .map(|part| (part.spectrum.view(), part.presence.view()))
            .unzip();
        let spectrum = ndarray::concatenate(Axis(0), &spectra).ok()?;
        Some(Self {
            spectrum,
            presence: ndarray::concatenate(Axis(0), &masks).ok()?,
        })
    }

    fn fit(&self, settings: &FitSettings) -> Result<Fit> {
        Ok(spectral::fit(
            self.spectrum.view(),
            self.presence.view(),
            settings,
        )?)
    }

    fn score(&self, fit: &Fit) -> Result<Score> {
        Ok(fit.score(self.spectrum.view(), self.presence.view())?)
    }

    /// Held-out frames still drive the recursion; they only leave the sum that is minimised.
    fn cross_validate(&self, settings: &FitSettings) -> Result<f64> {
        let (mut log_likelihood, mut count) = (0.0, 0);
        for fold in 0..FRAME_FOLDS.min(self.presence.nrows()) {
            let mut kept = self.presence.clone();
            kept.slice_mut(s![fold..;FRAME_FOLDS, ..]).fill(false);
            let held = Zip::from(&self.presence)
                .and(&kept)
                .map_collect(|&present, &kept| present && !kept);
            let fit = spectral::fit(self.spectrum.view(), kept.view(), settings)?;
            let score = fit.score(self.spectrum.view(), held.view())?;
            log_likelihood += score.log_likelihood;
            count += score.coefficient_count;
        }
        Ok(log_likelihood / count as f64)
    }
}

/// Each model fitted to each half of the corpus. No speaker is in both, unless there is only one.
pub struct Training {
    first_half: HashSet<String>,
    /// By half, then by model.
    fits: [Vec<Option<Fit>>; 2],
}

impl Training {
    pub fn new(config: &Config, inputs: &Inputs, run: &Run) -> Self {
        let speakers: BTreeSet<&String> = inputs
            .utterances
            .iter()
            .map(|utterance| &utterance.speaker)
            .collect();
        let first_speakers: HashSet<&String> = speakers.iter().copied().step_by(2).collect();
        let mut halves = [Vec::new(), Vec::new()];
        for (index, utterance) in inputs.utterances.iter().enumerate() {
            let is_first = match speakers.len() {
                1 => index % 2 == 0,
                _ => first_speakers.contains(&utterance.speaker),
            };
            halves[usize::from(!is_first)].push(utterance);
        }
        let first_half = halves[0]
            .iter()
            .map(|utterance| utterance.id.clone())
            .collect();
        let fits = halves.map(|half| {
            let count = half.len().min(config.training_utterances);
            let analyse = |_: &Utterance, samples: &[f32]| {
                Ok(Speech::new(&Clean::new(samples, &config.protocol)?))
            };
            // A file that fails here is named when its own turn comes.
            let parts: Vec<Speech> = (0..count)
                .filter_map(|index| {
                    inputs
                        .with(half[index * half.len() / count], run, analyse)
                        .ok()
                })
                .collect();
            let speech = Speech::join(&parts);
            let fit = |settings: &FitSettings| {
                speech
                    .as_ref()
                    .filter(|_| settings.segment_frames.is_none())?
                    .fit(settings)
                    .ok()
            };
            config.fit_settings().par_iter().map(fit).collect()
        });
        Self { first_half, fits }
    }

    /// The fits to the half that lacks this utterance.
    fn without(&self, utterance: &Utterance) -> &[Option<Fit>] {
        &self.fits[usize::from(self.first_half.contains(&utterance.id))]
    }
}

/// The findings for each model.
pub fn utterance(
    config: &Config,
    noise: &NoiseSource,
    training: &Training,
    utterance: &Utterance,
    samples: &[f32],
    run: &Run,
) -> Result<Vec<Findings>> {
    let protocol = &config.protocol;
    let clean = Clean::new(samples, protocol)?;
    let speech = Speech::new(&clean);
    let noisy = clean.mix(noise, utterance, protocol)?;
    let reference = protocol.reference(samples)?;
    let enhancement_scores = |settings: &FitSettings, fit: Fit| -> Result<Vec<Option<f64>>> {
        let Some(estimate) = enhance(config, &noisy, settings, fit)? else {
            return Ok(Vec::new());
        };
        let scores = clean.score(&reference, &metrics(), &clean.output(estimate))?;
        let kept = scores.into_iter().zip(metrics()).map(|(score, metric)| {
            score?
                .inspect_err(|error| run.warn(format!("{}: no {metric}: {error}", utterance.id)))
                .ok()
        });
        Ok(kept.collect())
    };
    let per_coefficient = |score: Score| score.log_likelihood / score.coefficient_count as f64;

    let findings = |(settings, trained): (FitSettings, &Option<Fit>)| {
        let fit = speech.fit(&settings)?;
        if !fit.converged() {
            run.warn(format!("{}: a fit did not converge", utterance.id));
        }
        let score = speech.score(&fit)?;
        Ok(Findings {
            parameter_count: score.parameter_count,
            fitted: per_coefficient(score),
            bic: score.bic() / score.coefficient_count as f64,
            held_out_frames: speech.cross_validate(&settings).ok(),
            held_out_utterance: trained
                .as_ref()
                .map(|fit| speech.score(fit))
                .transpose()?
                .map(per_coefficient),
            enhancement: enhancement_scores(&settings, fit)?,
        })
    };
    config
        .fit_settings()
        .into_iter()
        .zip(training.without(utterance))
        .map(findings)
        .collect()
}

/// The MMSE estimate under the model's own prior, if a gain has that prior, from a fit to its [`Speech`].
fn enhance(
    config: &Config,
    noisy: &Noisy,
    settings: &FitSettings,
    mut fit: Fit,
) -> Result<Option<Array2<Complex32>>> {
    // The first gain of each prior is its MMSE estimator.
    let suits = |it: &Composition| {
        it.speech_variance == Composition::GARCH_LSA.speech_variance
            && it.gain.likelihood == settings.likelihood
    };
    let Some(algorithm) = Composition::all().find(suits) else {
        return Ok(None);
    };
    let peak_power = f64::from(peak_power(noisy.clean));
    for region in &mut fit.regions {
        region.parameters.lambda_min *= peak_power;
    }
    noisy
        .estimate(&noisy.inform_of_fit(algorithm, &config.protocol, &fit))
        .map(Some)
}
