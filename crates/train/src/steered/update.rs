//! Moves the weights: Muon (Jordan and others, 2024) for the hidden matrices, Adam for the rest.

use garchkit_estimators::steered::{HiddenSize, LAYERS};
use garchkit_network::Shape;

use super::{
    matrix::{matrix, multiply},
    weights::{LAST, Weights},
};
use crate::{data::mean_square, optimiser::adam};

const MOMENTUM: f32 = 0.95;
/// Adam's learning rate against Muon's.
const ADAM_SHARE: f32 = 0.5;
/// A gradient is cut down to this many times the running mean of its length.
const CLIP_FACTOR: f32 = 2.0;

pub struct Optimiser {
    pub means: Weights,
    pub squares: Weights,
    pub mean_length: f32,
}

impl Optimiser {
    pub fn new(hidden: HiddenSize) -> Self {
        Self {
            means: Weights::zeros(hidden),
            squares: Weights::zeros(hidden),
            mean_length: 0.0,
        }
    }

    pub fn update(
        &mut self,
        weights: &mut Weights,
        gradient: &mut Weights,
        rate: f32,
        decay: f32,
        step: u32,
    ) {
        self.clip(&mut gradient.values, step);
        for layer in 0..LAYERS {
            let Shape { inputs, outputs } = weights.shape(layer);
            let ((values, biases), (gradients, bias_gradients)) =
                (weights.layer_mut(layer), gradient.layer_mut(layer));
            let ((means, bias_means), (squares, bias_squares)) =
                (self.means.layer_mut(layer), self.squares.layer_mut(layer));
            adam(
                biases,
                bias_gradients,
                [bias_means, bias_squares],
                ADAM_SHARE * rate,
                step,
            );
            values
                .iter_mut()
                .for_each(|value| *value *= 1.0 - rate * decay);
            if layer == LAST {
                adam(values, gradients, [means, squares], ADAM_SHARE * rate, step);
                continue;
            }
            for (gradient, mean) in gradients.iter_mut().zip(means) {
                *mean = MOMENTUM * *mean + *gradient;
                *gradient += MOMENTUM * *mean;
            }
            orthogonalise(gradients, outputs);
            // This gives each step a root mean square of a fifth of the rate, as Adam's have.
            let scale = 0.2 * (inputs.max(outputs) as f32).sqrt();
            values
                .iter_mut()
                .zip(gradients)
                .for_each(|(value, gradient)| *value -= rate * scale * *gradient);
        }
    }

    fn clip(&mut self, gradient: &mut [f32], step: u32) {
        let length = mean_square(gradient).sqrt();
        let allowed = if step == 0 {
            length
        } else {
            length.min(CLIP_FACTOR * self.mean_length)
        };
        if allowed < length {
            gradient
                .iter_mut()
                .for_each(|gradient| *gradient *= allowed / length);
        }
        self.mean_length += (allowed - self.mean_length) * (1.0 / (step + 1) as f32).max(0.05);
    }
}

/// Brings every singular value near one, by five steps of Muon's Newton-Schulz iteration.
fn orthogonalise(values: &mut [f32], columns: usize) {
    const POLYNOMIAL: [f32; 3] = [3.4445, -4.7750, 2.0315];
    let length = (mean_square(values) * values.len() as f32).sqrt() + 1e-20;
    values.iter_mut().for_each(|value| *value /= length);
    let rows = values.len() / columns;
    let side = rows.min(columns);
    let (mut gram, mut before) = (vec![0.0; side * side], values.to_vec());
    for _ in 0..5 {
        before.copy_from_slice(values);
        let before = matrix(&before, columns);
        let wide = if rows <= columns { before } else { before.t() };
        multiply(&mut gram, 0.0, wide, wide.t());
        let mut factor = gram.clone();
        multiply(
            &mut factor,
            POLYNOMIAL[1] / POLYNOMIAL[2],
            matrix(&gram, side),
            matrix(&gram, side),
        );
        factor.iter_mut().for_each(|value| *value *= POLYNOMIAL[2]);
        let (left, right) = if rows <= columns {
            (matrix(&factor, side), before)
        } else {
            (before, matrix(&factor, side))
        };
        multiply(values, POLYNOMIAL[0], left, right);
    }
}
