//! From each frame's powers to its gains, with no oracle.

use crate::{
    Algorithm, Options, ParameterSource, Settings,
    blind::{NoiseTracker, Recipe},
    chain::Chain,
    frame::{Frame, Grid},
};

/// The noise tracker, and the algorithm that it feeds.
#[derive(Clone)]
pub struct BlindGains {
    pub tracker: NoiseTracker,
    chain: Chain,
}

impl BlindGains {
    pub fn new(grid: Grid, options: &Options) -> Self {
        let Algorithm::Classical(algorithm) = options.algorithm;
        let recipe = Recipe::tuned(algorithm.variance());
        let chain = Chain::new(
            algorithm,
            grid,
            ParameterSource::Blind,
            true,
            &Settings::default(),
            recipe,
        );
        Self {
            tracker: NoiseTracker::new(grid),
            chain,
        }
    }

    pub fn needs_real_shares(&self) -> bool {
        self.chain.treats_parts_apart()
    }

    pub fn lookahead_frames(&self) -> usize {
        0
    }

    pub fn reset(&mut self) {
        self.tracker.reset();
        self.chain.reset();
    }

    pub fn prime(&mut self, frame: &Frame) {
        self.tracker.track(frame);
    }

    pub fn next(&mut self, frame: &Frame) -> &[f32] {
        self.tracker.track(frame);
        if !frame.silent {
            self.chain.process(frame, self.tracker.variance());
        }
        self.chain.shared_gain(frame)
    }
}
