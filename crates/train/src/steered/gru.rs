//! A GRU layer over a batch of mixtures: the forward pass, and backpropagation through time.

use garchkit_network::update_gru_state;
use garchkit_simd::{Aligned, Simd, blocks, dispatch, level, load, padded, store};

use super::{
    affine::{affine, affine_gradient},
    matrix::{matrix, multiply},
    weights::Weights,
};
use crate::data::FRAMES;

pub struct UnrolledGru {
    /// The index of its weights on the input. Those on its state have the next.
    layer: usize,
    hidden: usize,
    /// The state before the first frame, and after each.
    pub states: Aligned<f32>,
    /// The products W·x. The forward pass replaces them with the gates, and the backward pass
    /// with their gradient.
    from_input: Aligned<f32>,
    /// The products U·h. The backward pass replaces them with their gradient.
    from_state: Aligned<f32>,
}

impl UnrolledGru {
    pub fn new(layer: usize, hidden: usize, mixtures: usize) -> Self {
        let products = || padded(FRAMES * mixtures * 3 * hidden);
        Self {
            layer,
            hidden,
            states: padded((FRAMES + 1) * mixtures * hidden),
            from_input: products(),
            from_state: products(),
        }
    }

    pub fn forward(&mut self, weights: &Weights, inputs: &[f32]) {
        let (frame, hidden) = (inputs.len() / FRAMES, self.hidden);
        affine(&mut self.from_input, inputs, weights, self.layer);
        let products = self
            .from_input
            .chunks_mut(3 * frame)
            .zip(self.from_state.chunks_mut(3 * frame));
        for (index, (from_input, from_state)) in products.enumerate() {
            let (before, after) = self.states[index * frame..][..2 * frame].split_at_mut(frame);
            affine(from_state, before, weights, self.layer + 1);
            after.copy_from_slice(before);
            let products = from_input
                .chunks_mut(3 * hidden)
                .zip(from_state.chunks(3 * hidden));
            dispatch!(level(), simd => for ((gates, from_state), state) in products.zip(after.chunks_mut(hidden)) {
                update_gru_state(simd, gates, from_state, state);
            });
        }
    }

    pub fn backward(
        &mut self,
        weights: &Weights,
        inputs: &[f32],
        states_gradient: &[f32],
        gradient: &mut Weights,
    ) {
        let (frame, hidden) = (inputs.len() / FRAMES, self.hidden);
        // A product with a transposed view is only half as fast.
        let transposed = weights
            .matrix(self.layer + 1)
            .t()
            .as_standard_layout()
            .into_owned();
        let mut from_future = padded(frame);
        let products = self
            .from_input
            .chunks_mut(3 * frame)
            .zip(self.from_state.chunks_mut(3 * frame));
        for (index, (gates, from_state)) in products.enumerate().rev() {
            let (before, state_gradient) = (
                &self.states[index * frame..][..frame],
                &states_gradient[index * frame..][..frame],
            );
            dispatch!(level(), simd => step_back(simd, hidden, gates, from_state, before, state_gradient, &mut from_future));
            multiply(
                &mut from_future,
                1.0,
                matrix(from_state, 3 * hidden),
                transposed.view(),
            );
        }
        affine_gradient(gradient, self.layer, inputs, &self.from_input);
        affine_gradient(
            gradient,
            self.layer + 1,
            &self.states[..inputs.len()],
            &self.from_state,
        );
    }

    pub fn add_input_gradient(&self, weights: &Weights, inputs_gradient: &mut [f32]) {
        multiply(
            inputs_gradient,
            1.0,
            matrix(&self.from_input, 3 * self.hidden),
            weights.matrix(self.layer).t(),
        );
    }
}

/// Backpropagates through [`update_gru_state`], for one frame of all mixtures. `from_future` is the
/// gradient that the next frame sent to this state. It becomes that for the previous state, without
/// the term through U·h, which the caller adds.
#[inline(always)]
fn step_back<S: Simd>(
    simd: S,
    hidden: usize,
    gates: &mut [f32],
    from_state: &mut [f32],
    before: &[f32],
    state_gradient: &[f32],
    from_future: &mut [f32],
) {
    for (mixture, (gates, from_state)) in gates
        .chunks_mut(3 * hidden)
        .zip(from_state.chunks_mut(3 * hidden))
        .enumerate()
    {
        for at in blocks(hidden) {
            let unit = mixture * hidden + at;
            let total_gradient = load(simd, state_gradient, unit) + load(simd, from_future, unit);
            let (reset, update) = (load(simd, gates, at), load(simd, gates, hidden + at));
            let (candidate, recalled) = (
                load(simd, gates, 2 * hidden + at),
                load(simd, from_state, 2 * hidden + at),
            );
            let candidate_gradient =
                total_gradient * (1.0 - update) * (1.0 - candidate * candidate);
            let update_gradient =
                total_gradient * (load(simd, before, unit) - candidate) * update * (1.0 - update);
            let reset_gradient = candidate_gradient * recalled * reset * (1.0 - reset);
            for (products, third_gradient) in [
                (&mut *gates, candidate_gradient),
                (&mut *from_state, candidate_gradient * reset),
            ] {
                store(reset_gradient, products, at);
                store(update_gradient, products, hidden + at);
                store(third_gradient, products, 2 * hidden + at);
            }
            store(total_gradient * update, from_future, unit);
        }
    }
}
