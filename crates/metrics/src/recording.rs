//! Scores whole recordings, whatever their rates and channels.

use rayon::prelude::*;

use crate::{
    Alignment, Error, Metric, Reference, Role, Warning, reference::require_supported_rate,
    resample::Resampler, signal::finite_peak,
};

/// Resamplers differ by up to this many samples in how they round a length.
const LENGTH_ROUNDING: usize = 2;

/// Audio of any number of channels.
#[derive(Clone, Debug)]
pub struct Recording {
    /// Interleaved, at any scale.
    pub samples: Vec<f32>,
    /// The number of channels.
    pub channels: usize,
    /// Samples per second in each channel.
    pub rate_hz: u32,
}

/// What [`Scorer::score`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    /// Each metric's mean over the channels, or why it has none, in the scorer's order. A metric
    /// that a [`Warning::MetricLeftOut`] names is absent.
    pub values: Vec<(Metric, Result<f64, Error>)>,
    /// Each once.
    pub warnings: Vec<Warning>,
}

/// The metrics to take of pairs of recordings.
#[derive(Clone, Debug)]
pub struct Scorer {
    metrics: Vec<Metric>,
    are_metrics_chosen: bool,
    alignment: Alignment,
}

impl Scorer {
    /// Takes the `chosen` metrics, each once, or else the [standard](Metric::standard) ones.
    pub fn new(chosen: Option<&[Metric]>, alignment: Alignment) -> Self {
        Self {
            metrics: match chosen {
                Some(metrics) => distinct(metrics.iter().copied()),
                None => Metric::standard().collect(),
            },
            are_metrics_chosen: chosen.is_some(),
            alignment,
        }
    }

    /// The metrics, in order.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    /// Compares channel by channel at the lower of the two rates, with the metrics in parallel. A
    /// mono recording stands for every channel of the other, and a channel that is silent in the
    /// clean one is left out.
    ///
    /// # Errors
    /// If a rate is unsupported, a sample is not finite, or the channels cannot be paired.
    pub fn score(&self, clean: Recording, processed: Recording) -> Result<Scores, Error> {
        let mut warnings = Vec::new();
        let channels = channels_to_score(&clean, &processed, &mut warnings)?;
        let rate_hz = clean.rate_hz.min(processed.rate_hz);
        let [clean, processed] = at_common_rate(clean, processed, &mut warnings)?;

        let clean_count = clean.len();
        let mut means: Vec<Result<f64, Error>> = vec![Ok(0.0); self.metrics.len()];
        for (clean_index, samples) in clean.into_iter().enumerate() {
            let reference = Reference::new(samples, rate_hz)?;
            for index in channels.iter().filter(|&i| i % clean_count == clean_index) {
                let samples = &processed[index % processed.len()];
                let comparison = reference.compare_with(samples, self.alignment)?;
                warnings.extend_from_slice(comparison.warnings());
                (means.par_iter_mut().zip(&self.metrics)).for_each(|(mean, &metric)| {
                    let add = |mean| Ok(mean + comparison.score(metric)? / channels.len() as f64);
                    *mean = mean.clone().and_then(add);
                });
            }
        }

        let mut values = Vec::new();
        for (&metric, mean) in self.metrics.iter().zip(means) {
            match mean {
                // Telephone speech has no such scores, and nobody asked for them.
                Err(cause @ (Error::RateTooLow { .. } | Error::VaryingDelay { .. }))
                    if !self.are_metrics_chosen =>
                {
                    warnings.push(Warning::MetricLeftOut { metric, cause });
                }
                _ => values.push((metric, mean)),
            }
        }
        let warnings = distinct(warnings);
        Ok(Scores { values, warnings })
    }
}

impl Recording {
    fn channel(&self, index: usize) -> impl Iterator<Item = f32> {
        (self.samples.iter().copied().skip(index)).step_by(self.channels)
    }

    /// Each channel at `rate_hz`. Mono audio at that rate is not copied.
    fn into_channels(self, rate_hz: u32, role: Role) -> Result<Vec<Vec<f32>>, Error> {
        let own_rate_hz = self.rate_hz;
        let mut channels = match self.channels {
            1 => vec![self.samples],
            count => (0..count).map(|i| self.channel(i).collect()).collect(),
        };
        if own_rate_hz != rate_hz {
            let resampler = Resampler::new(own_rate_hz, rate_hz);
            for samples in &mut channels {
                // Afterwards the place of a bad sample could no longer be told.
                finite_peak(samples.iter().copied(), role)?;
                *samples = resampler.convert(samples, 1.0);
            }
        }
        Ok(channels)
    }
}

/// The channels with clean sound or, if there is none, the first: each metric will refuse it.
fn channels_to_score(
    clean: &Recording,
    processed: &Recording,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<usize>, Error> {
    let fewer = clean.channels.min(processed.channels);
    let more = clean.channels.max(processed.channels);
    if fewer == 0 || (fewer != 1 && fewer != more) {
        return Err(Error::ChannelMismatch {
            clean: clean.channels,
            processed: processed.channels,
        });
    }
    let has_sound = |&index: &usize| {
        let mut samples = clean.channel(index % clean.channels);
        (samples.next()).is_some_and(|first| samples.any(|sample| sample != first))
    };
    let (live, silent): (Vec<_>, Vec<_>) = (0..more).partition(has_sound);
    if live.is_empty() {
        return Ok(vec![0]);
    }
    warnings.extend(silent.iter().map(|&index| Warning::SilentChannel { index }));
    Ok(live)
}

/// The channels of both recordings at the lower of their rates.
fn at_common_rate(
    clean: Recording,
    processed: Recording,
    warnings: &mut Vec<Warning>,
) -> Result<[Vec<Vec<f32>>; 2], Error> {
    let (clean_hz, processed_hz) = (clean.rate_hz, processed.rate_hz);
    require_supported_rate(clean_hz).and(require_supported_rate(processed_hz))?;
    let rate_hz = clean_hz.min(processed_hz);
    let mut clean = clean.into_channels(rate_hz, Role::Clean)?;
    let mut processed = processed.into_channels(rate_hz, Role::Processed)?;
    if clean_hz != processed_hz {
        warnings.push(Warning::Rates {
            clean_hz,
            processed_hz,
        });
        let (clean_len, processed_len) = (clean[0].len(), processed[0].len());
        if clean_len.abs_diff(processed_len) <= LENGTH_ROUNDING {
            for samples in clean.iter_mut().chain(&mut processed) {
                samples.truncate(clean_len.min(processed_len));
            }
        }
    }
    Ok([clean, processed])
}

/// The first of each value.
fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for value in values {
        if !kept.contains(&value) {
            kept.push(value);
        }
    }
    kept
}
