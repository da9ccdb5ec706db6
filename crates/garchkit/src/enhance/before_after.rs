//! The picture that `--plot` draws.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use garchkit_audio::Spec;
use garchkit_output::StagedFile;
use garchkit_plot::{Figure, Format, SignalSketch};

use crate::files::Destinations;

/// Shows one channel, since the mean of channels in antiphase is silence.
pub struct BeforeAfter {
    file: StagedFile,
    format: Format,
    channels: usize,
    /// The loudest channel of the first block that is not silent.
    shown_channel: Option<usize>,
    sketches: [SignalSketch; 2],
}

impl BeforeAfter {
    pub fn new(path: &Path, destinations: &Destinations, spec: Spec) -> Result<Self> {
        Ok(Self {
            format: Format::of_path(path)?,
            file: destinations.stage(path)?,
            channels: spec.channels,
            shown_channel: None,
            sketches: [(); 2].map(|()| SignalSketch::new(spec.sample_rate_hz)),
        })
    }

    /// Takes the next interleaved samples of each side.
    pub fn push(&mut self, before: &[f32], after: &[f32]) {
        let channel = |samples: &[f32], index| -> Vec<f32> {
            samples
                .iter()
                .skip(index)
                .step_by(self.channels)
                .copied()
                .collect()
        };
        if self.shown_channel.is_none() && before.iter().any(|&sample| sample != 0.0) {
            let level = |index| {
                channel(before, index)
                    .iter()
                    .map(|sample| sample.abs())
                    .sum::<f32>()
            };
            self.shown_channel = (0..self.channels).min_by(|&a, &b| level(b).total_cmp(&level(a)));
        }
        for (sketch, samples) in self.sketches.iter_mut().zip([before, after]) {
            sketch.push(&channel(samples, self.shown_channel.unwrap_or(0)));
        }
    }

    pub fn save(mut self) -> Result<()> {
        let titles = ["Before", "After"].map(|side| match self.channels {
            1 => side.to_owned(),
            _ => format!("{side}, channel {}", self.shown_channel.unwrap_or(0) + 1),
        });
        let figure = Figure::signals(2, titles.into_iter().zip(&self.sketches));
        drop(self.sketches);
        self.file.write_all(&figure.to_bytes(self.format))?;
        Ok(self.file.commit()?)
    }
}
