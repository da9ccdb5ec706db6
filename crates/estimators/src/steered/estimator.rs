//! The gains of one frame after another.

use garchkit_simd::{Aligned, blocks, dispatch, level, load, padded, store};

use super::{
    listener::Listener,
    network::Network,
    steering::{Controls, corrected_gain, steer},
    upper_band::extend_logits,
    weights::Weights,
};
use crate::{frame::Frame, grid::Grid, real_gain::GainEstimator};

/// The network hears this many frames past the one that it steers.
pub const LOOKAHEAD_FRAMES: usize = 1;

/// The network, and the recursion that it steers.
#[derive(Clone)]
pub struct Steered {
    bins: usize,
    listener: Listener,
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
    /// An estimator that has heard nothing.
    pub fn new(grid: Grid, weights: Weights) -> Self {
        Self {
            bins: grid.bins,
            listener: Listener::new(grid),
            network: Network::new(weights),
            controls: Controls::new(grid.bins),
            power: padded(grid.bins),
            noise: padded(grid.bins),
            waiting: false,
            carried: padded(grid.bins),
            gains: padded(grid.bins),
        }
    }
}

impl GainEstimator for Steered {
    fn lookahead_frames(&self) -> usize {
        LOOKAHEAD_FRAMES
    }

    fn treats_parts_apart(&self) -> bool {
        false
    }

    fn prime(&mut self, frame: &Frame) {
        self.listener.hear(frame);
    }

    fn start_from_noise(&mut self, variance: &[f32]) {
        self.listener.start_from_noise(variance);
    }

    fn next(&mut self, frame: &Frame) -> [&[f32]; 2] {
        if self.waiting || !frame.silent {
            let heard = self.listener.hear(frame);
            let outputs = self.network.step(heard.features);
            if self.waiting {
                self.controls.spread(outputs);
                extend_logits(
                    &mut self.controls.logits()[..self.bins],
                    &self.power,
                    &self.noise,
                );
                // Two short loops overlap their iterations better than one long one does.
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
            self.power.copy_from_slice(&frame.power);
            self.noise.copy_from_slice(heard.noise);
        }
        self.waiting = !frame.silent;
        [&self.gains; 2]
    }

    fn reset(&mut self) {
        self.listener.reset();
        self.network.reset();
        self.waiting = false;
        self.carried.fill(0.0);
        self.gains.fill(0.0);
    }
}
