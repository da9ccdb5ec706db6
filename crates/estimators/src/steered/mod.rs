//! Steered GARCH: a small recurrent network sets the recursion's parameters for each band and
//! frame, and proposes a gain that the recursion corrects bin by bin.

mod dense;
mod features;
mod model;
mod network;
mod steering;
mod upper_band;

use garchkit_simd::{Aligned, blocks, dispatch, level, load, padded, store};

use crate::frame::{Frame, Grid};
pub use features::{FEATURES, FeatureExtractor, NETWORK_BINS};
pub use model::{Model, ModelError};
pub use network::{HIDDEN, LAYER_SHAPES, Network, update_state};
pub use steering::{
    CONTROL_RANGES, Controls, LOG_LIMIT, OUTPUTS, SteeredBins, control_bands, corrected_gain, steer,
};

/// The network hears this many frames past the one that it steers.
pub const LOOKAHEAD_FRAMES: usize = 1;

#[derive(Clone)]
pub struct Steered {
    bins: usize,
    extractor: FeatureExtractor,
    network: Network,
    controls: Controls,
    /// The power and noise of the frame that waits for its gains.
    power: Aligned<f32>,
    noise: Aligned<f32>,
    waiting: bool,
    /// q·λ(t|t) of the frame before that.
    carried: Aligned<f32>,
    gains: Aligned<f32>,
}

impl Steered {
    pub fn new(grid: Grid, model: Model) -> Self {
        Self {
            bins: grid.bins,
            extractor: FeatureExtractor::new(grid),
            network: Network::new(model),
            controls: Controls::new(grid.bins),
            power: padded(grid.bins),
            noise: padded(grid.bins),
            waiting: false,
            carried: padded(grid.bins),
            gains: padded(grid.bins),
        }
    }

    pub fn reset(&mut self) {
        self.extractor.reset();
        self.network.reset();
        self.waiting = false;
        self.carried.fill(0.0);
        self.gains.fill(0.0);
    }

    pub fn prime(&mut self, frame: &Frame, noise: &[f32]) {
        self.extractor.extract(frame, noise);
    }

    /// Hears `frame`, and returns the gains of the one before it.
    pub fn next(&mut self, frame: &Frame, noise: &[f32]) -> &[f32] {
        if self.waiting || !frame.silent {
            let outputs = self.network.step(self.extractor.extract(frame, noise));
            if self.waiting {
                self.controls.spread(outputs);
                upper_band::extend_logits(
                    &mut self.controls.logits()[..self.bins],
                    &self.power,
                    &self.noise,
                );
                self.run_recursion();
            }
            self.power.copy_from_slice(&frame.power);
            self.noise.copy_from_slice(noise);
        }
        self.waiting = !frame.silent;
        &self.gains
    }

    /// Two short loops overlap their iterations better than one long one does.
    fn run_recursion(&mut self) {
        dispatch!(level(), simd => {
            for at in blocks(self.gains.len()) {
                let (power, noise) = (load(simd, &self.power, at), load(simd, &self.noise, at));
                let bins = steer(self.controls.at(simd, at), power, noise, load(simd, &self.carried, at));
                store(bins.carried, &mut self.carried, at);
                store(bins.xi, &mut self.gains, at);
            }
            for at in blocks(self.gains.len()) {
                let gain = corrected_gain(self.controls.at(simd, at), load(simd, &self.gains, at));
                store(gain, &mut self.gains, at);
            }
        });
    }
}
