//! What the enhancer is told of the noise before it starts.

use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use garchkit_audio::{Audio, Reader, Spec, resample};
use garchkit_estimators::{AlignedEnhancer, Options, Start};

use super::place::Input;

/// Only this much of a noise sample is used: more would cost memory and tell nothing new.
const MAX_NOISE_SECONDS: f64 = 10.0;
/// A pipe cannot be read twice, so all before the end of the range waits in memory.
const MAX_PIPE_WAIT_SECONDS: f64 = 30.0;

/// A stretch of a recording. It parses from seconds, such as `0-1.5`.
#[derive(Clone, Copy, Debug)]
pub struct TimeRange {
    start_seconds: f64,
    end_seconds: f64,
}

impl FromStr for TimeRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (start, end) = text.split_once('-')?;
            Some(Self {
                start_seconds: start.trim().parse().ok()?,
                end_seconds: end.trim().parse().ok()?,
            })
        };
        let range = parse().filter(|range| range.start_seconds < range.end_seconds);
        range.ok_or("give a start and a later end in seconds, such as 0-1.5")
    }
}

impl TimeRange {
    fn used_end_seconds(self) -> f64 {
        self.end_seconds.min(self.start_seconds + MAX_NOISE_SECONDS)
    }

    /// The interleaved samples that are used.
    fn samples(self, spec: Spec) -> Range<u64> {
        let index = |seconds: f64| {
            ((seconds * f64::from(spec.sample_rate_hz)) as u64).saturating_mul(spec.channels as u64)
        };
        index(self.start_seconds)..index(self.used_end_seconds())
    }
}

/// How the enhancer first learns the noise.
#[derive(Default)]
pub enum NoiseHint {
    /// The enhancer learns as it goes.
    None,
    /// It first listens to the opening, which may hold speech.
    #[default]
    Opening,
    /// This part of each input is noise alone.
    Range(TimeRange),
    /// This recording is noise alone.
    Sample(Audio),
}

impl NoiseHint {
    /// The noise in a file, and the warnings from reading it.
    pub fn from_file(path: &Path) -> Result<(Self, Vec<String>)> {
        let mut reader = Input::File(path).open()?;
        let range = TimeRange {
            start_seconds: 0.0,
            end_seconds: f64::INFINITY,
        };
        let samples =
            read_range(&mut reader, range, None).with_context(|| path.display().to_string())?;
        let named = |warning| format!("{}: {warning}", path.display());
        let warnings = reader.warnings().into_iter().map(named).collect();
        let sample = Audio {
            spec: reader.spec(),
            samples,
            warnings: Vec::new(),
        };
        Ok((Self::Sample(sample), warnings))
    }

    /// An enhancer for `reader`'s audio. Whatever had to be taken from `reader` is put in `taken`.
    pub(super) fn start(
        &self,
        input: &Input,
        reader: &mut Reader,
        options: &Options,
        taken: &mut Vec<f32>,
    ) -> Result<AlignedEnhancer> {
        let spec = reader.spec();
        let noise;
        let start = match self {
            Self::None => Start::Live,
            Self::Opening => Start::Opening,
            Self::Range(range) => {
                noise = match input.path().filter(|path| path.is_file()) {
                    Some(path) => read_range(&mut Reader::open(path)?, *range, None)?,
                    None => {
                        ensure!(
                            range.used_end_seconds() <= MAX_PIPE_WAIT_SECONDS,
                            "in a pipe, the noise range must lie in the first {MAX_PIPE_WAIT_SECONDS} s"
                        );
                        read_range(reader, *range, Some(taken))?
                    }
                };
                ensure!(
                    !noise.is_empty(),
                    "it holds no audio in the noise range, from {} s",
                    range.start_seconds
                );
                Start::Noise(&noise)
            }
            Self::Sample(sample) => {
                noise = conform(sample, spec)?;
                Start::Noise(&noise)
            }
        };
        Ok(AlignedEnhancer::new(
            spec.sample_rate_hz,
            spec.channels,
            options,
            start,
        )?)
    }
}

/// Reads as far as the range's end and returns its samples. `all` gets every sample that was read.
fn read_range(
    reader: &mut Reader,
    range: TimeRange,
    mut all: Option<&mut Vec<f32>>,
) -> Result<Vec<f32>> {
    let wanted = range.samples(reader.spec());
    let (mut samples, mut block, mut position) = (Vec::new(), Vec::new(), 0);
    while position < wanted.end && reader.read_block(&mut block)? > 0 {
        let offset = |index: u64| index.saturating_sub(position).min(block.len() as u64) as usize;
        samples.extend(&block[offset(wanted.start)..offset(wanted.end)]);
        position += block.len() as u64;
        if let Some(all) = &mut all {
            all.extend(&block);
        }
        block.clear();
    }
    Ok(samples)
}

/// A noise sample at the rate of `spec`, its channels repeated or dropped to match.
fn conform(sample: &Audio, spec: Spec) -> Result<Vec<f32>> {
    let channels = (0..sample.spec.channels.min(spec.channels))
        .map(|index| {
            resample(
                &sample.channel(index),
                sample.spec.sample_rate_hz,
                spec.sample_rate_hz,
            )
        })
        .collect::<Result<Vec<_>, _>>()?;
    let frame = |index| {
        channels
            .iter()
            .cycle()
            .take(spec.channels)
            .map(move |channel: &Vec<f32>| channel[index])
    };
    Ok((0..channels[0].len()).flat_map(frame).collect())
}
