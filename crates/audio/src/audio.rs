//! A whole recording in memory.

use crate::{Result, Spec, Warning, resample};

/// A whole recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    /// Rate, channels and depth.
    pub spec: Spec,
    /// Interleaved samples.
    pub samples: Vec<f32>,
    /// Flaws that the user should hear of.
    pub warnings: Vec<Warning>,
}

impl Audio {
    /// Samples per channel.
    pub fn frame_count(&self) -> usize {
        self.samples.len() / self.spec.channels
    }

    /// The samples of one channel, counted from 0.
    pub fn channel(&self, index: usize) -> Vec<f32> {
        self.samples
            .chunks_exact(self.spec.channels)
            .map(|frame| frame[index])
            .collect()
    }

    /// The mean of the channels.
    pub fn into_mono(self) -> Vec<f32> {
        match self.spec.channels {
            1 => self.samples,
            channels => {
                let mean = |frame: &[f32]| frame.iter().sum::<f32>() / channels as f32;
                self.samples.chunks_exact(channels).map(mean).collect()
            }
        }
    }

    /// The mean of the channels, resampled if need be.
    pub fn into_mono_at(self, sample_rate_hz: u32) -> Result<Vec<f32>> {
        let own_rate_hz = self.spec.sample_rate_hz;
        let mono = self.into_mono();
        if own_rate_hz == sample_rate_hz {
            Ok(mono)
        } else {
            resample(&mono, own_rate_hz, sample_rate_hz)
        }
    }
}
