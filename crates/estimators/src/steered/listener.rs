//! From a noisy frame to the noise variance and the network's inputs. Training shares it.

use super::features::FeatureExtractor;
use crate::{
    frame::Frame,
    grid::Grid,
    parts::{NoiseTracking, noise::gerkmann_hendriks::Tracker},
};

/// What the network and the recursion are given for a frame.
pub struct Heard<'a> {
    /// σ² for each bin.
    pub noise: &'a [f32],
    /// The network's inputs.
    pub features: &'a [f32],
}

/// The noise tracker, and the features that it feeds.
#[derive(Clone)]
pub struct Listener {
    noise: NoiseTracking,
    extractor: FeatureExtractor,
}

impl Listener {
    /// A listener that has heard nothing.
    pub fn new(grid: Grid) -> Self {
        Self {
            noise: NoiseTracking::new(Box::new(Tracker::new(grid))),
            extractor: FeatureExtractor::new(grid),
        }
    }

    /// Takes the next frame.
    pub fn hear(&mut self, frame: &Frame) -> Heard<'_> {
        let noise = self.noise.track(frame);
        Heard {
            noise,
            features: self.extractor.extract(frame, noise),
        }
    }

    pub(super) fn start_from_noise(&mut self, variance: &[f32]) {
        self.noise.start_from(variance);
    }

    pub(super) fn reset(&mut self) {
        self.noise.reset();
        self.extractor.reset();
    }
}
