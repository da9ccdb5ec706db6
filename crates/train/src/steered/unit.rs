//! A gated recurrent layer over a batch of mixtures: forward, and back through time.

use garchkit_estimators::steered::{HIDDEN, update_state};
use garchkit_simd::{Aligned, Simd, blocks, dispatch, level, load, padded, store};

use super::{
    affine::{affine, affine_gradient},
    matrix::{matrix, multiply},
    weights::Weights,
};
use crate::data::FRAMES;

const GATES: usize = 3 * HIDDEN;

pub struct Unit {
    /// Its weights on the input are this layer, and those on its state are the next.
    layer: usize,
    /// The state before the first frame, and after each.
    pub states: Aligned<f32>,
    /// The input's share of the gates; after the forward pass, the gates; after the backward
    /// pass, the derivatives by that share.
    from_input: Aligned<f32>,
    /// The state's share of the gates, and in the end the derivatives by it.
    from_state: Aligned<f32>,
}

impl Unit {
    pub fn new(layer: usize, mixtures: usize) -> Self {
        let shares = || padded(FRAMES * mixtures * GATES);
        Self {
            layer,
            states: padded((FRAMES + 1) * mixtures * HIDDEN),
            from_input: shares(),
            from_state: shares(),
        }
    }

    pub fn forward(&mut self, weights: &Weights, inputs: &[f32]) {
        let frame = inputs.len() / FRAMES;
        affine(&mut self.from_input, inputs, weights, self.layer);
        let shares = self
            .from_input
            .chunks_mut(3 * frame)
            .zip(self.from_state.chunks_mut(3 * frame));
        for (index, (from_input, from_state)) in shares.enumerate() {
            let (before, after) = self.states[index * frame..][..2 * frame].split_at_mut(frame);
            affine(from_state, before, weights, self.layer + 1);
            after.copy_from_slice(before);
            let shares = from_input.chunks_mut(GATES).zip(from_state.chunks(GATES));
            dispatch!(level(), simd => for ((gates, from_state), state) in shares.zip(after.chunks_mut(HIDDEN)) {
                update_state(simd, gates, from_state, state);
            });
        }
    }

    pub fn backward(
        &mut self,
        weights: &Weights,
        inputs: &[f32],
        by_states: &[f32],
        gradient: &mut Weights,
    ) {
        let frame = inputs.len() / FRAMES;
        // A product with a transposed view is only half as fast.
        let transposed = weights
            .matrix(self.layer + 1)
            .t()
            .as_standard_layout()
            .into_owned();
        let mut from_future = padded(frame);
        let shares = self
            .from_input
            .chunks_mut(3 * frame)
            .zip(self.from_state.chunks_mut(3 * frame));
        for (index, (gates, from_state)) in shares.enumerate().rev() {
            let (before, by_state) = (
                &self.states[index * frame..][..frame],
                &by_states[index * frame..][..frame],
            );
            dispatch!(level(), simd => step_back(simd, gates, from_state, before, by_state, &mut from_future));
            multiply(
                &mut from_future,
                1.0,
                matrix(from_state, GATES),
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

    pub fn add_input_derivatives(&self, weights: &Weights, by_inputs: &mut [f32]) {
        multiply(
            by_inputs,
            1.0,
            matrix(&self.from_input, GATES),
            weights.matrix(self.layer).t(),
        );
    }
}

/// The derivative of [`update_state`], for one frame of all mixtures. `from_future` is passed on to the frame before, but for the part
/// that goes through the weights.
#[inline(always)]
fn step_back<S: Simd>(
    simd: S,
    gates: &mut [f32],
    from_state: &mut [f32],
    before: &[f32],
    by_state: &[f32],
    from_future: &mut [f32],
) {
    for (mixture, (gates, from_state)) in gates
        .chunks_mut(GATES)
        .zip(from_state.chunks_mut(GATES))
        .enumerate()
    {
        for at in blocks(HIDDEN) {
            let unit = mixture * HIDDEN + at;
            let slope = load(simd, by_state, unit) + load(simd, from_future, unit);
            let (reset, update) = (load(simd, gates, at), load(simd, gates, HIDDEN + at));
            let (candidate, recalled) = (
                load(simd, gates, 2 * HIDDEN + at),
                load(simd, from_state, 2 * HIDDEN + at),
            );
            let by_candidate = slope * (1.0 - update) * (1.0 - candidate * candidate);
            let by_update =
                slope * (load(simd, before, unit) - candidate) * update * (1.0 - update);
            let by_reset = by_candidate * recalled * reset * (1.0 - reset);
            for (shares, by_third) in [
                (&mut *gates, by_candidate),
                (&mut *from_state, by_candidate * reset),
            ] {
                store(by_reset, shares, at);
                store(by_update, shares, HIDDEN + at);
                store(by_third, shares, 2 * HIDDEN + at);
            }
            store(slope * update, from_future, unit);
        }
    }
}
