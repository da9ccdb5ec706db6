//! The network's forward pass, a frame at a time.
//!
//! A dense layer encodes the features, and two GRU layers follow. The output layer reads the sum of
//! their states, and the encoding of the previous frame, which is the one being steered.

use garchkit_network::{Gru, GruState, InputPair, quantise_input};
use garchkit_simd::{Aligned, Simd, aligned, blocks, dispatch, level, load, padded, store, tanh};

use super::{features::FEATURES, steering::OUTPUTS, weights::Weights};

/// [`Weights`] with the state of one stream.
#[derive(Clone)]
pub struct Network {
    weights: Weights,
    states: [GruState; 2],
    /// The sum of the states, the previous frame's encoding, and this frame's. The first two are
    /// the output layer's input.
    quantised: Aligned<InputPair>,
    hidden: Aligned<f32>,
    outputs: Aligned<f32>,
}

impl Network {
    /// A network that has heard nothing.
    pub fn new(weights: Weights) -> Self {
        let hidden = weights.hidden_size().get();
        Self {
            states: weights.layers.grus.each_ref().map(Gru::initial_state),
            weights,
            quantised: aligned(std::iter::repeat_n(0, 3 * hidden / 2)),
            hidden: padded(hidden),
            outputs: padded(OUTPUTS),
        }
    }

    /// Forgets all that it has heard.
    pub fn reset(&mut self) {
        self.states.iter_mut().for_each(GruState::reset);
        self.quantised.fill(0);
    }

    /// Takes a frame's features, and returns the outputs that steer the frame before it.
    pub fn step(&mut self, features: &[f32]) -> &[f32] {
        dispatch!(level(), simd => self.advance(simd, features));
        &self.outputs
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, features: &[f32]) {
        let (layers, hidden) = (&*self.weights.layers, &mut self.hidden[..]);
        let (output_input, encoding) = self.quantised.split_at_mut(hidden.len());
        let (state_sum, previous_encoding) = output_input.split_at_mut(hidden.len() / 2);
        previous_encoding.copy_from_slice(encoding);

        let mut quantised_features = [0; FEATURES / 2];
        quantise_input(simd, features, &mut quantised_features);
        layers.encoder.apply(simd, &quantised_features, hidden);
        for at in blocks(hidden.len()) {
            store(tanh(load(simd, hidden, at)), hidden, at);
        }
        quantise_input(simd, hidden, encoding);

        let mut input = &*encoding;
        for (gru, state) in layers.grus.iter().zip(&mut self.states) {
            gru.step(simd, input, state);
            input = state.quantised();
        }

        let [first, second] = &self.states;
        for at in blocks(hidden.len()) {
            let sum = load(simd, first.values(), at) + load(simd, second.values(), at);
            store(sum, hidden, at);
        }
        quantise_input(simd, hidden, state_sum);
        layers.output.apply(simd, output_input, &mut self.outputs);
    }
}
