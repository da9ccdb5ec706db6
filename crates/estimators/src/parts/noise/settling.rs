//! Starts a tracker that searches for minima.
//!
//! The papers start from the first periodogram. In some bins that lies far under the noise, and would
//! stay the minimum for a whole window. So at first σ² is the mean power of all frames so far, over three
//! bins, and the recursion starts from that.

use garchkit_simd::{Aligned, blocks, dispatch, level, load, prelude::*, store};

use super::minimum::three_bin_mean;
use crate::{
    frame::Frame, grid::Grid, limits::MIN_POWER, parts::contract::NoiseVariance, vector::blend,
};

const SETTLING_SECONDS: f32 = 0.112;

/// A tracker that needs a first σ².
pub trait Recursion: Clone + Send + Sync {
    /// Sets all of its state, as if the noise had long had this variance.
    fn start_from(&mut self, variance: &[f32]);

    /// Hears the powers of a frame.
    fn step(&mut self, power: &[f32]);

    /// σ².
    fn variance(&self) -> &[f32];
}

/// Makes a [`NoiseVariance`] of a [`Recursion`].
#[derive(Clone)]
pub struct Settling<R> {
    recursion: R,
    settling_frames: u32,
    frames_averaged: u32,
    mean_power: Aligned<f32>,
}

impl<R: Recursion + 'static> Settling<R> {
    /// A tracker that has heard nothing.
    pub fn boxed(grid: Grid, recursion: R) -> Box<dyn NoiseVariance> {
        Box::new(Self {
            recursion,
            settling_frames: ((SETTLING_SECONDS / grid.hop_seconds).round() as u32).max(1),
            frames_averaged: 0,
            mean_power: grid.filled(0.0),
        })
    }
}

impl<R: Recursion> NoiseVariance for Settling<R> {
    fn track(&mut self, frame: &Frame) {
        if self.frames_averaged == self.settling_frames {
            return self.recursion.step(&frame.power);
        }
        self.frames_averaged += 1;
        let (share, means) = (1.0 / self.frames_averaged as f32, &mut self.mean_power[..]);
        dispatch!(level(), simd => for at in blocks(means.len()) {
            let mean = blend(load(simd, means, at), three_bin_mean(simd, &frame.power, at), share);
            store(mean.max(MIN_POWER), means, at);
        });
        self.recursion.start_from(means);
    }

    fn variance(&self, _: &Frame) -> &[f32] {
        self.recursion.variance()
    }

    fn start_from(&mut self, variance: &[f32]) {
        self.frames_averaged = self.settling_frames;
        self.recursion.start_from(variance);
    }

    fn reset(&mut self) {
        self.frames_averaged = 0;
        self.mean_power.fill(0.0);
    }
}
