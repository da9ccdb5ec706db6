//! The gated recurrent unit (GRU) layer of Cho and others (2014). The reset gate is applied after
//! the product with the state, so that one product serves all three gates:
//!
//! ```text
//! reset      r = sigmoid(Wr·x + Ur·h)
//! update     z = sigmoid(Wz·x + Uz·h)
//! candidate  c = tanh(Wc·x + r·(Uc·h))
//! new state  h = (1 − z)·c + z·h
//! ```
//!
//! Each of the six products has its own bias.

use garchkit_simd::{
    Aligned, Simd, aligned, blocks, load, padded, prelude::*, sigmoid, store, tanh,
};

use crate::{
    dense::{Dense, InputPair, quantise_input},
    shape::Shape,
};

/// A GRU layer's weights. The outputs of each half are in the order reset, update, candidate.
#[derive(Clone)]
pub struct Gru {
    /// W, the weights on the input.
    pub on_input: Dense,
    /// U, the weights on the state.
    pub on_state: Dense,
}

impl Gru {
    /// The shapes of [`on_input`](Self::on_input) and [`on_state`](Self::on_state), for a state of
    /// `hidden` values.
    pub const fn shapes(inputs: usize, hidden: usize) -> [Shape; 2] {
        [
            Shape::new(inputs, 3 * hidden),
            Shape::new(hidden, 3 * hidden),
        ]
    }

    /// A state of zeros, for one sequence.
    pub fn initial_state(&self) -> GruState {
        let hidden = self.on_state.shape().inputs;
        GruState {
            values: padded(hidden),
            quantised: aligned(std::iter::repeat_n(0, hidden / 2)),
            from_input: padded(3 * hidden),
            from_state: padded(3 * hidden),
        }
    }

    /// Advances `state` by one step, for an input from [`quantise_input`].
    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, input: &[InputPair], state: &mut GruState) {
        self.on_input.apply(simd, input, &mut state.from_input);
        self.on_state
            .apply(simd, &state.quantised, &mut state.from_state);
        update_gru_state(
            simd,
            &mut state.from_input,
            &state.from_state,
            &mut state.values,
        );
        quantise_input(simd, &state.values, &mut state.quantised);
    }
}

/// What a [`Gru`] remembers of one sequence, which is also its output.
#[derive(Clone)]
pub struct GruState {
    values: Aligned<f32>,
    quantised: Aligned<InputPair>,
    from_input: Aligned<f32>,
    from_state: Aligned<f32>,
}

impl GruState {
    /// h, between −1 and 1.
    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// h as the next layer's input.
    #[inline(always)]
    pub fn quantised(&self) -> &[InputPair] {
        &self.quantised
    }

    /// Returns to zeros.
    pub fn reset(&mut self) {
        self.values.fill(0.0);
        self.quantised.fill(0);
    }
}

/// Advances `state`, given the products W·x in `from_input` and U·h in `from_state`. It leaves r, z
/// and c in `from_input`, where training's backward pass finds them.
#[inline(always)]
pub fn update_gru_state<S: Simd>(
    simd: S,
    from_input: &mut [f32],
    from_state: &[f32],
    state: &mut [f32],
) {
    let hidden = state.len();
    let (gates, candidates) = from_input.split_at_mut(2 * hidden);
    let (gates_from_state, recalled) = from_state.split_at(2 * hidden);
    for at in blocks(gates.len()) {
        let logit = load(simd, gates, at) + load(simd, gates_from_state, at);
        store(sigmoid(logit), gates, at);
    }
    let (resets, updates) = gates.split_at(hidden);
    for at in blocks(hidden) {
        let (reset, update) = (load(simd, resets, at), load(simd, updates, at));
        let candidate = tanh(reset.mul_add(load(simd, recalled, at), load(simd, candidates, at)));
        store(candidate, candidates, at);
        let blended = (load(simd, state, at) - candidate).mul_add(update, candidate);
        store(blended, state, at);
    }
}

#[cfg(test)]
mod tests {
    use garchkit_simd::{dispatch, level};
    use rand::prelude::*;

    use super::*;

    /// The layer's outputs in double precision, from its 8-bit weights and an unrounded input.
    fn direct_product(layer: &Dense, input: &[f64]) -> Vec<f64> {
        let (weights, outputs) = (layer.weights().collect::<Vec<_>>(), layer.biases.len());
        let output = |index: usize| {
            let terms = weights[index..].iter().step_by(outputs).zip(input);
            let sum: f64 = terms.map(|(&weight, x)| f64::from(weight) * x).sum();
            sum * f64::from(layer.steps[index]) + f64::from(layer.biases[index])
        };
        (0..outputs).map(output).collect()
    }

    #[test]
    fn a_sequence_follows_the_equations() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut draw = |len, limit: f32| -> Vec<f32> {
            (0..len)
                .map(|_| random.random_range(-limit..limit))
                .collect()
        };
        for (inputs, hidden) in [(64, 32), (32, 96)] {
            let [on_input, on_state] = Gru::shapes(inputs, hidden).map(|shape| {
                Dense::quantise(
                    &draw(shape.inputs * shape.outputs, 0.2),
                    &draw(shape.outputs, 1.0),
                )
            });
            let gru = Gru { on_input, on_state };
            let (mut state, mut direct) = (gru.initial_state(), vec![0.0; hidden]);
            for step in 0..40 {
                if step == 30 {
                    state.reset();
                    direct.fill(0.0);
                }
                let (input, mut pairs) = (draw(inputs, 2.0), vec![0; inputs / 2]);
                dispatch!(level(), simd => {
                    quantise_input(simd, &input, &mut pairs);
                    gru.step(simd, &pairs, &mut state);
                });
                let input: Vec<f64> = input.into_iter().map(f64::from).collect();
                let w = direct_product(&gru.on_input, &input);
                let u = direct_product(&gru.on_state, &direct);
                let gate = |at: usize| 1.0 / (1.0 + (-w[at] - u[at]).exp());
                for (unit, (direct, &ours)) in direct.iter_mut().zip(state.values()).enumerate() {
                    let (reset, update) = (gate(unit), gate(hidden + unit));
                    let candidate = (w[2 * hidden + unit] + reset * u[2 * hidden + unit]).tanh();
                    *direct = (1.0 - update) * candidate + update * *direct;
                    // Quantising the inputs moves a product by about 4e-5, root mean square.
                    assert!(
                        (f64::from(ours) - *direct).abs() < 3e-4,
                        "{ours} is not {direct}"
                    );
                }
            }
        }
    }
}
