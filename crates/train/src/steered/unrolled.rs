//! The network unrolled over a batch of mixtures.
//!
//! Every buffer is frames × mixtures × values, so one frame of all mixtures is one matrix.

use garchkit_estimators::steered::{FEATURES, HiddenSize, OUTPUTS};
use garchkit_simd::{Aligned, blocks, dispatch, level, load, padded, store, tanh};

use super::{
    affine::{affine, affine_gradient, sum_rows},
    gru::UnrolledGru,
    matrix::{matrix, multiply},
    weights::{ENCODER, GRUS, LAST, Weights},
};
use crate::data::FRAMES;

pub struct Unrolled {
    hidden: usize,
    mixtures: usize,
    pub features: Aligned<f32>,
    /// Zeros for the frame before the first, and then each frame's encoding.
    encodings: Aligned<f32>,
    grus: [UnrolledGru; 2],
    /// The sum of both GRU layers' states. The backward pass replaces it with the states' gradient.
    state_sums: Aligned<f32>,
    encodings_gradient: Aligned<f32>,
    /// The outputs. The caller replaces them with their gradient before the backward pass.
    pub outputs: Aligned<f32>,
}

impl Unrolled {
    pub fn new(hidden: HiddenSize, mixtures: usize) -> Self {
        let hidden = hidden.get();
        let frames = |frames: usize, width: usize| padded(frames * mixtures * width);
        Self {
            hidden,
            mixtures,
            features: frames(FRAMES, FEATURES),
            encodings: frames(FRAMES + 1, hidden),
            grus: GRUS.map(|layer| UnrolledGru::new(layer, hidden, mixtures)),
            state_sums: frames(FRAMES, hidden),
            encodings_gradient: frames(FRAMES + 1, hidden),
            outputs: frames(FRAMES, OUTPUTS),
        }
    }

    /// Each GRU layer's states before the first frame, mixture after mixture.
    pub fn initial_states(&mut self) -> [&mut [f32]; 2] {
        self.grus
            .each_mut()
            .map(|gru| &mut gru.states[..self.mixtures * self.hidden])
    }

    /// Starts the next pass from where the last one ended.
    pub fn carry_states(&mut self) {
        for gru in &mut self.grus {
            gru.states
                .copy_within(FRAMES * self.mixtures * self.hidden.., 0);
        }
    }

    pub fn forward(&mut self, weights: &Weights) {
        let frame = self.mixtures * self.hidden;
        let encodings = &mut self.encodings[frame..];
        affine(encodings, &self.features, weights, ENCODER);
        dispatch!(level(), simd => for at in blocks(encodings.len()) {
            store(tanh(load(simd, encodings, at)), encodings, at);
        });
        let [first, second] = &mut self.grus;
        first.forward(weights, encodings);
        second.forward(weights, &first.states[frame..]);
        for (sum, (first, second)) in self
            .state_sums
            .iter_mut()
            .zip(first.states[frame..].iter().zip(&second.states[frame..]))
        {
            *sum = first + second;
        }

        let (last, biases) = weights.layer(LAST);
        let (hidden_weights, encoding_weights) = last.split_at(self.hidden * OUTPUTS);
        self.outputs
            .chunks_exact_mut(OUTPUTS)
            .for_each(|row| row.copy_from_slice(biases));
        multiply(
            &mut self.outputs,
            1.0,
            matrix(&self.state_sums, self.hidden),
            matrix(hidden_weights, OUTPUTS),
        );
        multiply(
            &mut self.outputs,
            1.0,
            matrix(&self.encodings[..FRAMES * frame], self.hidden),
            matrix(encoding_weights, OUTPUTS),
        );
    }

    /// Writes the gradient of the weights to `gradient`.
    pub fn backward(&mut self, weights: &Weights, gradient: &mut Weights) {
        let frame = self.mixtures * self.hidden;
        let outputs_gradient = matrix(&self.outputs, OUTPUTS);
        let (last_gradient, biases_gradient) = gradient.layer_mut(LAST);
        let (hidden_weights_gradient, encoding_weights_gradient) =
            last_gradient.split_at_mut(self.hidden * OUTPUTS);
        multiply(
            hidden_weights_gradient,
            0.0,
            matrix(&self.state_sums, self.hidden).t(),
            outputs_gradient,
        );
        multiply(
            encoding_weights_gradient,
            0.0,
            matrix(&self.encodings[..FRAMES * frame], self.hidden).t(),
            outputs_gradient,
        );
        sum_rows(biases_gradient, &self.outputs);

        let (hidden_weights, encoding_weights) =
            weights.layer(LAST).0.split_at(self.hidden * OUTPUTS);
        multiply(
            &mut self.state_sums,
            0.0,
            outputs_gradient,
            matrix(hidden_weights, OUTPUTS).t(),
        );
        let (steered, last_frame) = self.encodings_gradient.split_at_mut(FRAMES * frame);
        multiply(
            steered,
            0.0,
            outputs_gradient,
            matrix(encoding_weights, OUTPUTS).t(),
        );
        last_frame.fill(0.0);

        let [first, second] = &mut self.grus;
        let (encodings, encodings_gradient) = (
            &self.encodings[frame..],
            &mut self.encodings_gradient[frame..],
        );
        second.backward(weights, &first.states[frame..], &self.state_sums, gradient);
        second.add_input_gradient(weights, &mut self.state_sums);
        first.backward(weights, encodings, &self.state_sums, gradient);
        first.add_input_gradient(weights, encodings_gradient);
        for (gradient, encoding) in encodings_gradient.iter_mut().zip(encodings) {
            *gradient *= 1.0 - encoding * encoding;
        }
        affine_gradient(gradient, ENCODER, &self.features, encodings_gradient);
    }
}
