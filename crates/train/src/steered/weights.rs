//! The network's weights as floats, in one flat buffer. Gradients and moments share its layout.

use garchkit_estimators::steered::{self, CONTROL_RANGES, HIDDEN, LAYER_SHAPES};
use garchkit_simd::{Aligned, padded};
use ndarray::ArrayView2;
use rand::prelude::*;

use super::matrix::matrix;
use crate::data::Random;

pub const ENCODER: usize = 0;
/// The layer of each recurrent unit's weights on its input. Those on its state are the next.
pub const UNITS: [usize; 2] = [1, 3];
pub const LAST: usize = 5;

/// Layer after layer: the weights as inputs × outputs, then the biases.
#[derive(Clone)]
pub struct Weights(pub Aligned<f32>);

impl Weights {
    pub fn zeros() -> Self {
        Self(padded(Self::start(LAYER_SHAPES.len())))
    }

    /// Random hidden weights. The last layer starts at zero, so the recursion has no say until
    /// training gives it one.
    pub fn initial(random: &mut Random) -> Self {
        let mut weights = Self::zeros();
        for (layer, (inputs, _)) in LAYER_SHAPES.into_iter().enumerate().take(LAST) {
            let limit = (1.5 / inputs as f32).sqrt();
            weights
                .layer_mut(layer)
                .0
                .fill_with(|| random.random_range(-limit..limit));
        }
        for layer in UNITS {
            // Update gates that remember for anything from a frame to a few tenths of a second.
            weights.layer_mut(layer).1[HIDDEN..2 * HIDDEN]
                .fill_with(|| random.random_range(-2.0..2.5));
        }
        let [_, _, log_xi_min, ..] = CONTROL_RANGES;
        weights.layer_mut(LAST).1[log_xi_min].fill(-1.0);
        weights
    }

    fn start(layer: usize) -> usize {
        LAYER_SHAPES[..layer]
            .iter()
            .map(|(inputs, outputs)| (inputs + 1) * outputs)
            .sum()
    }

    pub fn layer(&self, layer: usize) -> (&[f32], &[f32]) {
        let (inputs, outputs) = LAYER_SHAPES[layer];
        self.0[Self::start(layer)..Self::start(layer + 1)].split_at(inputs * outputs)
    }

    pub fn layer_mut(&mut self, layer: usize) -> (&mut [f32], &mut [f32]) {
        let (inputs, outputs) = LAYER_SHAPES[layer];
        self.0[Self::start(layer)..Self::start(layer + 1)].split_at_mut(inputs * outputs)
    }

    pub fn matrix(&self, layer: usize) -> ArrayView2<'_, f32> {
        matrix(self.layer(layer).0, LAYER_SHAPES[layer].1)
    }

    pub fn quantise(&self) -> steered::Weights {
        steered::Weights::quantise(std::array::from_fn(|layer| self.layer(layer)))
    }
}
