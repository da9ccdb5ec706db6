//! The network's weights as floats, in one flat buffer. Gradients and moments share its layout.

use garchkit_estimators::steered::{self, CONTROL_RANGES, HiddenSize, LAYERS};
use garchkit_network::Shape;
use garchkit_simd::{Aligned, padded};
use ndarray::ArrayView2;
use rand::prelude::*;

use super::matrix::matrix;
use crate::data::Random;

pub const ENCODER: usize = 0;
/// Each GRU layer's weights on its input. Those on its state have the next index.
pub const GRUS: [usize; 2] = [1, 3];
pub const LAST: usize = 5;

/// Layer after layer: the weights as inputs × outputs, then the biases.
#[derive(Clone)]
pub struct Weights {
    hidden: HiddenSize,
    pub values: Aligned<f32>,
}

impl Weights {
    pub fn zeros(hidden: HiddenSize) -> Self {
        Self {
            hidden,
            values: padded(start_of(LAYERS, hidden)),
        }
    }

    /// Random hidden weights. The last layer starts at zero, so the recursion has no say until
    /// training gives it one.
    pub fn initial(hidden: HiddenSize, random: &mut Random) -> Self {
        let mut weights = Self::zeros(hidden);
        for layer in 0..LAST {
            let limit = (1.5 / weights.shape(layer).inputs as f32).sqrt();
            weights
                .layer_mut(layer)
                .0
                .fill_with(|| random.random_range(-limit..limit));
        }
        for layer in GRUS {
            // Update gates that remember for anything from a frame to a few tenths of a second.
            weights.layer_mut(layer).1[hidden.get()..2 * hidden.get()]
                .fill_with(|| random.random_range(-2.0..2.5));
        }
        let [_, _, log_xi_min, ..] = CONTROL_RANGES;
        weights.layer_mut(LAST).1[log_xi_min].fill(-1.0);
        weights
    }

    pub fn shape(&self, layer: usize) -> Shape {
        self.hidden.layers()[layer].1
    }

    /// A layer's weights and its biases.
    pub fn layer(&self, layer: usize) -> (&[f32], &[f32]) {
        let Shape { inputs, outputs } = self.shape(layer);
        self.values[start_of(layer, self.hidden)..start_of(layer + 1, self.hidden)]
            .split_at(inputs * outputs)
    }

    pub fn layer_mut(&mut self, layer: usize) -> (&mut [f32], &mut [f32]) {
        let Shape { inputs, outputs } = self.shape(layer);
        self.values[start_of(layer, self.hidden)..start_of(layer + 1, self.hidden)]
            .split_at_mut(inputs * outputs)
    }

    pub fn matrix(&self, layer: usize) -> ArrayView2<'_, f32> {
        matrix(self.layer(layer).0, self.shape(layer).outputs)
    }

    pub fn quantise(&self) -> steered::Weights {
        steered::Weights::quantise(self.hidden, std::array::from_fn(|layer| self.layer(layer)))
    }
}

fn start_of(layer: usize, hidden: HiddenSize) -> usize {
    let earlier = hidden.layers().into_iter().take(layer);
    earlier
        .map(|(_, shape)| (shape.inputs + 1) * shape.outputs)
        .sum()
}
