//! Scores one pair of files: reconciles their rates, lengths and channels.

use std::path::Path;

use anyhow::ensure;
use garchkit_audio::{Audio, read, resample};
use garchkit_metrics::{Error, Metric, Reference};
use rayon::prelude::*;

/// What came of one pair.
pub struct Outcome {
    pub name: String,
    /// One for each of the scorer's metrics.
    pub scores: Vec<Option<f64>>,
    pub warnings: Vec<String>,
    /// Why scores that were asked for are missing.
    pub errors: Vec<String>,
}

pub struct Scorer {
    pub metrics: Vec<Metric>,
    are_metrics_chosen: bool,
    may_trim: bool,
}

impl Scorer {
    /// With no `chosen` metrics, takes the standard ones.
    pub fn new(chosen: &[Metric], may_trim: bool) -> Self {
        let is_first = |&index: &usize| !chosen[..index].contains(&chosen[index]);
        let metrics = match chosen {
            [] => Metric::standard().collect(),
            _ => (0..chosen.len())
                .filter(is_first)
                .map(|index| chosen[index])
                .collect(),
        };
        Self {
            metrics,
            are_metrics_chosen: !chosen.is_empty(),
            may_trim,
        }
    }

    pub fn unscored(&self, name: &str, cause: String) -> Outcome {
        let scores = vec![None; self.metrics.len()];
        Outcome {
            name: name.to_owned(),
            scores,
            warnings: Vec::new(),
            errors: vec![cause],
        }
    }

    /// Each metric's mean over the channels.
    pub fn score(&self, name: String, clean: &Path, processed: &Path) -> anyhow::Result<Outcome> {
        let mut warnings = Vec::new();
        let (clean, processed) = (read(clean)?, read(processed)?);
        for (role, audio) in [("clean", &clean), ("processed", &processed)] {
            warnings.extend(
                audio
                    .warnings
                    .iter()
                    .map(|warning| format!("in the {role} file, {warning}")),
            );
        }
        let (rate_hz, len) = self.common_rate_and_len(&clean, &processed, &mut warnings)?;
        let live = channels_to_score(&clean, &processed, &mut warnings)?;
        let clean = separate_channels(clean, rate_hz, len)?;
        let processed = separate_channels(processed, rate_hz, len)?;
        let clean_count = clean.len();

        let mut means: Vec<Result<f64, Error>> = vec![Ok(0.0); self.metrics.len()];
        let mut lag = None;
        for (clean_index, samples) in clean.into_iter().enumerate() {
            let reference = Reference::new(samples, rate_hz)?;
            for index in live
                .iter()
                .filter(|&index| index % clean_count == clean_index)
            {
                let comparison = reference.compare(&processed[index % processed.len()])?;
                lag = lag.or_else(|| comparison.evident_lag());
                means
                    .par_iter_mut()
                    .zip(&self.metrics)
                    .for_each(|(mean, &metric)| {
                        let add = |mean| Ok(mean + comparison.score(metric)? / live.len() as f64);
                        *mean = mean.clone().and_then(add);
                    });
            }
        }

        warnings.extend(lag.map(|lag| {
            let (samples, side) = (lag.abs(), if lag > 0 { "late" } else { "early" });
            format!(
                "the processed file seems to be {samples} samples {side} at {rate_hz} Hz, \
                 which every metric but PESQ counts as distortion"
            )
        }));
        let mut errors = Vec::new();
        for (mean, metric) in means.iter().zip(&self.metrics) {
            if let Err(error) = mean {
                // Telephone speech has no wideband score, and nobody asked for one.
                let is_moot = matches!(error, Error::RateTooLow { .. }) && !self.are_metrics_chosen;
                let notes = if is_moot { &mut warnings } else { &mut errors };
                notes.push(format!("no {}: {error}", metric.key()));
            }
        }
        Ok(Outcome {
            name,
            scores: means.into_iter().map(Result::ok).collect(),
            warnings,
            errors,
        })
    }

    /// The lower of the two rates, and the number of samples to compare at it.
    fn common_rate_and_len(
        &self,
        clean: &Audio,
        processed: &Audio,
        warnings: &mut Vec<String>,
    ) -> anyhow::Result<(u32, usize)> {
        let [clean_hz, processed_hz] = [clean, processed].map(|audio| audio.spec.sample_rate_hz);
        let rate_hz = clean_hz.min(processed_hz);
        if clean_hz != processed_hz {
            warnings.push(format!(
                "the clean file is at {clean_hz} Hz and the processed one at {processed_hz} Hz; \
                 they are compared at {rate_hz} Hz"
            ));
        }
        let [clean_len, processed_len] = [clean, processed].map(|audio| {
            (audio.frame_count() as u64 * u64::from(rate_hz))
                .div_ceil(audio.spec.sample_rate_hz.into())
        });
        // Resamplers differ in how they round a length.
        let slack = if clean_hz == processed_hz { 0 } else { 2 };
        ensure!(
            self.may_trim || clean_len.abs_diff(processed_len) <= slack,
            "the lengths differ: at {rate_hz} Hz the clean file has {clean_len} samples and the \
             processed one {processed_len}. If they start together, --trim cuts the longer"
        );
        Ok((rate_hz, clean_len.min(processed_len) as usize))
    }
}

/// The first `len` samples of each channel at `rate_hz`. Mono audio at that rate is not copied.
fn separate_channels(audio: Audio, rate_hz: u32, len: usize) -> anyhow::Result<Vec<Vec<f32>>> {
    let spec = audio.spec;
    let mut channels = match spec.channels {
        1 => vec![audio.samples],
        count => (0..count).map(|index| audio.channel(index)).collect(),
    };
    for samples in &mut channels {
        if spec.sample_rate_hz != rate_hz {
            *samples = resample(samples, spec.sample_rate_hz, rate_hz)?;
        }
        samples.truncate(len);
    }
    Ok(channels)
}

/// The channels with clean sound. A mono file stands for every channel of the other.
fn channels_to_score(
    clean: &Audio,
    processed: &Audio,
    warnings: &mut Vec<String>,
) -> anyhow::Result<Vec<usize>> {
    let (clean_count, processed_count) = (clean.spec.channels, processed.spec.channels);
    ensure!(
        clean_count == processed_count || clean_count == 1 || processed_count == 1,
        "the clean file has {clean_count} channels, but the processed one has {processed_count}"
    );
    let has_sound = |&index: &usize| {
        let mut samples = clean
            .samples
            .iter()
            .skip(index % clean_count)
            .step_by(clean_count);
        samples
            .next()
            .is_some_and(|first| samples.any(|sample| sample != first))
    };
    let (live, dead): (Vec<_>, Vec<_>) = (0..clean_count.max(processed_count)).partition(has_sound);
    ensure!(!live.is_empty(), "the clean file is silent");
    warnings.extend(dead.iter().map(|index| {
        format!(
            "channel {} is left out: it is silent in the clean file",
            index + 1
        )
    }));
    Ok(live)
}
