//! The network's forward pass, a frame at a time.
//!
//! A dense layer encodes the features. Two gated recurrent units follow, the second residual. The
//! last layer reads their sum, and the encoding of the frame before: the one that is being steered.

use garchkit_simd::{
    Aligned, Simd, blocks, dispatch, level, load, padded, prelude::*, sigmoid, store, tanh,
};

use super::{
    dense::{InputPair, quantise_input},
    features::FEATURES,
    shapes::HIDDEN,
    steering::OUTPUTS,
    weights::Weights,
};
use crate::vector::blend;

/// [`Weights`] with the state of one stream.
#[derive(Clone)]
pub struct Network {
    weights: Weights,
    states: [Aligned<f32>; 2],
    rounded_states: [[InputPair; HIDDEN / 2]; 2],
    rounded_encoding: [InputPair; HIDDEN / 2],
    from_input: Aligned<f32>,
    from_state: Aligned<f32>,
    hidden: Aligned<f32>,
    outputs: Aligned<f32>,
}

impl Network {
    /// A network at rest.
    pub fn new(weights: Weights) -> Self {
        Self {
            weights,
            states: [padded(HIDDEN), padded(HIDDEN)],
            rounded_states: [[0; _]; 2],
            rounded_encoding: [0; _],
            from_input: padded(3 * HIDDEN),
            from_state: padded(3 * HIDDEN),
            hidden: padded(HIDDEN),
            outputs: padded(OUTPUTS),
        }
    }

    /// Returns to rest.
    pub fn reset(&mut self) {
        self.states.iter_mut().for_each(|state| state.fill(0.0));
        (self.rounded_states, self.rounded_encoding) = ([[0; _]; 2], [0; _]);
    }

    /// Takes a frame's features, and returns the outputs that steer the frame before it.
    pub fn step(&mut self, features: &[f32]) -> &[f32] {
        dispatch!(level(), simd => self.advance(simd, features));
        &self.outputs
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, features: &[f32]) {
        let [encoder, units @ .., last] = self.weights.layers();
        let mut last_input = [0; HIDDEN];
        last_input[HIDDEN / 2..].copy_from_slice(&self.rounded_encoding);

        let mut rounded_features = [0; FEATURES / 2];
        quantise_input(simd, features, &mut rounded_features);
        encoder.apply(simd, &rounded_features, &mut self.hidden);
        for at in blocks(HIDDEN) {
            store(tanh(load(simd, &self.hidden, at)), &mut self.hidden, at);
        }
        quantise_input(simd, &self.hidden, &mut self.rounded_encoding);

        for (unit, [on_input, on_state]) in units.as_chunks().0.iter().enumerate() {
            let input = if unit == 0 {
                &self.rounded_encoding
            } else {
                &self.rounded_states[0]
            };
            on_input.apply(simd, input, &mut self.from_input);
            on_state.apply(simd, &self.rounded_states[unit], &mut self.from_state);
            update_state(
                simd,
                &mut self.from_input,
                &self.from_state,
                &mut self.states[unit],
            );
            quantise_input(simd, &self.states[unit], &mut self.rounded_states[unit]);
        }

        let [first, second] = &self.states;
        for at in blocks(HIDDEN) {
            store(
                load(simd, first, at) + load(simd, second, at),
                &mut self.hidden,
                at,
            );
        }
        quantise_input(simd, &self.hidden, &mut last_input);
        last.apply(simd, &last_input, &mut self.outputs);
    }
}

/// Advances a gated recurrent unit's `state` (Cho and others, 2014). `from_input` and `from_state`
/// are the two shares of its reset gate, update gate and candidate, which replace `from_input`.
#[inline(always)]
pub fn update_state<S: Simd>(
    simd: S,
    from_input: &mut [f32],
    from_state: &[f32],
    state: &mut [f32],
) {
    let (gates, from_state) = (&mut from_input[..3 * HIDDEN], &from_state[..3 * HIDDEN]);
    for at in blocks(2 * HIDDEN) {
        store(
            sigmoid(load(simd, gates, at) + load(simd, from_state, at)),
            gates,
            at,
        );
    }
    for at in blocks(HIDDEN) {
        let (reset, update) = (load(simd, gates, at), load(simd, gates, HIDDEN + at));
        let recalled = load(simd, from_state, 2 * HIDDEN + at);
        let candidate = tanh(reset.mul_add(recalled, load(simd, gates, 2 * HIDDEN + at)));
        store(candidate, gates, 2 * HIDDEN + at);
        store(blend(candidate, load(simd, state, at), update), state, at);
    }
}
