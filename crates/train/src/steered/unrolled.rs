//! The network unrolled over a batch of mixtures.
//!
//! Every buffer is frames × mixtures × values, so one frame of all mixtures is one matrix.

use garchkit_estimators::steered::{FEATURES, HIDDEN, OUTPUTS};
use garchkit_simd::{Aligned, blocks, dispatch, level, load, padded, store, tanh};

use super::{
    affine::{affine, affine_gradient, sum_rows},
    matrix::{matrix, multiply},
    unit::Unit,
    weights::{ENCODER, LAST, UNITS, Weights},
};
use crate::data::FRAMES;

pub struct Unrolled {
    mixtures: usize,
    pub features: Aligned<f32>,
    /// Zeros for the frame before the first, and then each frame's encoding.
    encodings: Aligned<f32>,
    units: [Unit; 2],
    /// The sum of both units' states, and later the derivatives by the states.
    hidden: Aligned<f32>,
    by_encodings: Aligned<f32>,
    /// The outputs. The caller replaces them with the derivatives by them.
    pub outputs: Aligned<f32>,
}

impl Unrolled {
    pub fn new(mixtures: usize) -> Self {
        let frames = |frames: usize, width: usize| padded(frames * mixtures * width);
        Self {
            mixtures,
            features: frames(FRAMES, FEATURES),
            encodings: frames(FRAMES + 1, HIDDEN),
            units: UNITS.map(|layer| Unit::new(layer, mixtures)),
            hidden: frames(FRAMES, HIDDEN),
            by_encodings: frames(FRAMES + 1, HIDDEN),
            outputs: frames(FRAMES, OUTPUTS),
        }
    }

    /// Each unit's states before the first frame, mixture after mixture.
    pub fn initial_states(&mut self) -> [&mut [f32]; 2] {
        self.units
            .each_mut()
            .map(|unit| &mut unit.states[..self.mixtures * HIDDEN])
    }

    /// Starts the next pass from where the last one ended.
    pub fn carry_states(&mut self) {
        for unit in &mut self.units {
            unit.states
                .copy_within(FRAMES * self.mixtures * HIDDEN.., 0);
        }
    }

    pub fn forward(&mut self, weights: &Weights) {
        let frame = self.mixtures * HIDDEN;
        let encodings = &mut self.encodings[frame..];
        affine(encodings, &self.features, weights, ENCODER);
        dispatch!(level(), simd => for at in blocks(encodings.len()) {
            store(tanh(load(simd, encodings, at)), encodings, at);
        });
        let [first, second] = &mut self.units;
        first.forward(weights, encodings);
        second.forward(weights, &first.states[frame..]);
        for (sum, (first, second)) in self
            .hidden
            .iter_mut()
            .zip(first.states[frame..].iter().zip(&second.states[frame..]))
        {
            *sum = first + second;
        }

        let (last, biases) = weights.layer(LAST);
        let (on_hidden, on_encoding) = last.split_at(HIDDEN * OUTPUTS);
        self.outputs
            .chunks_exact_mut(OUTPUTS)
            .for_each(|row| row.copy_from_slice(biases));
        multiply(
            &mut self.outputs,
            1.0,
            matrix(&self.hidden, HIDDEN),
            matrix(on_hidden, OUTPUTS),
        );
        multiply(
            &mut self.outputs,
            1.0,
            matrix(&self.encodings[..FRAMES * frame], HIDDEN),
            matrix(on_encoding, OUTPUTS),
        );
    }

    /// Writes the derivatives by the weights to `gradient`.
    pub fn backward(&mut self, weights: &Weights, gradient: &mut Weights) {
        let frame = self.mixtures * HIDDEN;
        let by_outputs = matrix(&self.outputs, OUTPUTS);
        let (by_last, by_biases) = gradient.layer_mut(LAST);
        let (by_on_hidden, by_on_encoding) = by_last.split_at_mut(HIDDEN * OUTPUTS);
        multiply(
            by_on_hidden,
            0.0,
            matrix(&self.hidden, HIDDEN).t(),
            by_outputs,
        );
        multiply(
            by_on_encoding,
            0.0,
            matrix(&self.encodings[..FRAMES * frame], HIDDEN).t(),
            by_outputs,
        );
        sum_rows(by_biases, &self.outputs);

        let (on_hidden, on_encoding) = weights.layer(LAST).0.split_at(HIDDEN * OUTPUTS);
        multiply(
            &mut self.hidden,
            0.0,
            by_outputs,
            matrix(on_hidden, OUTPUTS).t(),
        );
        let (steered, last_frame) = self.by_encodings.split_at_mut(FRAMES * frame);
        multiply(steered, 0.0, by_outputs, matrix(on_encoding, OUTPUTS).t());
        last_frame.fill(0.0);

        let [first, second] = &mut self.units;
        let (encodings, by_encodings) = (&self.encodings[frame..], &mut self.by_encodings[frame..]);
        second.backward(weights, &first.states[frame..], &self.hidden, gradient);
        second.add_input_derivatives(weights, &mut self.hidden);
        first.backward(weights, encodings, &self.hidden, gradient);
        first.add_input_derivatives(weights, by_encodings);
        for (slope, encoding) in by_encodings.iter_mut().zip(encodings) {
            *slope *= 1.0 - encoding * encoding;
        }
        affine_gradient(gradient, ENCODER, &self.features, by_encodings);
    }
}
