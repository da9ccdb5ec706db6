//! A dense layer with 8-bit weights. The product is bound by the cache, so narrow weights make it
//! fast. Inputs are quantised to 16 bits, which is inaudible.
//!
//! Widening each byte to 16 bits would cost more than the products do. So the weights a and b of
//! two outputs are packed into one 16-bit word, w = 256·b + a + 128, and for inputs x
//!
//! ```text
//! Σ b·x = Σ (w >> 8)·x
//! Σ a·x = Σ w·x − 256·Σ b·x − 128·Σ x
//! ```

use fearless_simd::{i8x32, i16x16, i16x32, i32x16};
use garchkit_simd::{
    Aligned, F32s, LANES, Simd, aligned, dispatch, level, load, prelude::*, store,
};

use crate::shape::Shape;

/// Inputs lie within ± this.
pub const INPUT_LIMIT: f32 = 4.0;
const INPUT_STEPS_PER_UNIT: f32 = 8_191.0;

/// Outputs that are summed together: sixteen in the words' low bytes, then sixteen in the high ones.
const GROUP: usize = 2 * LANES;

/// Two quantised inputs, the first in the low half.
pub type InputPair = i32;

/// A fully connected layer with no activation function.
#[derive(Clone)]
pub struct Dense {
    /// A vector for each group of outputs and pair of inputs. In it, the words of the first and
    /// second input alternate.
    words: Aligned<i16>,
    /// The quantisation step of each output's weights.
    pub(crate) steps: Aligned<f32>,
    pub(crate) biases: Aligned<f32>,
}

impl Dense {
    /// A layer from quantised `weights`, inputs × outputs.
    pub(crate) fn new(weights: &[i8], steps: Aligned<f32>, biases: Aligned<f32>) -> Self {
        let outputs = biases.len();
        let shape = Shape::new(weights.len() / outputs, outputs);
        assert!(
            shape.is_supported() && shape.inputs * outputs == weights.len(),
            "a layer cannot have {} weights and {outputs} outputs",
            weights.len()
        );
        let mut words = Aligned::with_capacity(64, weights.len() / 2);
        dispatch!(level(), simd => for start in (0..outputs).step_by(GROUP) {
            for rows in weights.chunks_exact(2 * outputs) {
                let first = pack(simd, &rows[start..][..GROUP]);
                let second = pack(simd, &rows[outputs + start..][..GROUP]);
                let (low_lanes, high_lanes) = first.interleave(second);
                words.extend_from_slice(low_lanes.combine(high_lanes).as_slice());
            }
        });
        Self {
            words,
            steps,
            biases,
        }
    }

    /// Quantises `weights`, which are inputs × outputs, to 255 levels for each output.
    ///
    /// # Panics
    /// If the layer is past the limits of [`Shape`].
    pub fn quantise(weights: &[f32], biases: &[f32]) -> Self {
        let steps = aligned((0..biases.len()).map(|output| {
            let column = weights[output..].iter().step_by(biases.len());
            column.fold(f32::MIN_POSITIVE, |largest, weight| {
                largest.max(weight.abs())
            }) / 127.0
        }));
        let quantised = weights
            .iter()
            .zip(steps.iter().cycle())
            .map(|(weight, step)| (weight / step).round() as i8);
        Self::new(
            &quantised.collect::<Vec<_>>(),
            steps,
            aligned(biases.iter().copied()),
        )
    }

    /// Its inputs and outputs.
    pub fn shape(&self) -> Shape {
        let outputs = self.biases.len();
        Shape::new(2 * self.words.len() / outputs, outputs)
    }

    /// The weights that [`Dense::new`] took.
    pub(crate) fn weights(&self) -> impl Iterator<Item = i8> {
        let Shape { inputs, outputs } = self.shape();
        (0..inputs * outputs).map(move |index| {
            let (input, output) = (index / outputs, index % outputs);
            let vector = output / GROUP * (inputs / 2) + input / 2;
            let word = self.words[vector * GROUP + output % LANES * 2 + input % 2];
            (if output % GROUP < LANES {
                (word & 0xff) - 128
            } else {
                word >> 8
            }) as i8
        })
    }

    /// `output` = weights·`input` + biases, for an input from [`quantise_input`].
    ///
    /// The sums are integers, so every instruction set gives the same ones. Σ w·x may wrap around,
    /// but the two sums that are taken from it fit in 32 bits, and so are exact.
    ///
    /// # Panics
    /// If `input` or `output` does not have the layer's shape.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &[InputPair], output: &mut [f32]) {
        assert!(
            output.len() == self.biases.len() && input.len() * output.len() == self.words.len()
        );
        let input = input.as_chunks::<LANES>().0;
        let mut input_sums = i32x16::splat(simd, 0);
        for pairs in input {
            let values: i16x32<S> = i32x16::load_array_ref(simd, pairs).bitcast();
            input_sums += values.pairwise_dot_product(i16x32::splat(simd, 1));
        }
        let offset = -128 * input_sums.reduce_sum();

        let mut tiles = self.words.as_chunks::<GROUP>().0.as_chunks::<LANES>().0;
        let scaling = self
            .steps
            .chunks_exact(GROUP)
            .zip(self.biases.chunks_exact(GROUP));
        for (output, (steps, biases)) in output.chunks_exact_mut(GROUP).zip(scaling) {
            let of_group;
            (of_group, tiles) = tiles.split_at(input.len());
            let (mut word_sums, mut high_sums) =
                (i32x16::splat(simd, offset), i32x16::splat(simd, 0));
            for (tile, pairs) in of_group.iter().zip(input) {
                // Rounds of four are short enough for the compiler to unroll.
                for (vectors, pairs) in tile.as_chunks::<4>().0.iter().zip(pairs.as_chunks::<4>().0)
                {
                    for (words, &pair) in vectors.iter().zip(pairs) {
                        let words = i16x32::load_array_ref(simd, words);
                        let pair: i16x32<S> = i32x16::splat(simd, pair).bitcast();
                        word_sums += words.pairwise_dot_product(pair);
                        high_sums += (words >> 8).pairwise_dot_product(pair);
                    }
                }
            }
            for (at, sums) in [(0, word_sums - (high_sums << 8)), (LANES, high_sums)] {
                let sums: F32s<S> = sums.to_float();
                let step = load(simd, steps, at) * (1.0 / INPUT_STEPS_PER_UNIT);
                store(sums.mul_add(step, load(simd, biases, at)), output, at);
            }
        }
    }
}

/// The words that hold one input's weights for a group of outputs.
#[inline(always)]
fn pack<S: Simd>(simd: S, weights: &[i8]) -> i16x16<S> {
    let (low, high) = i8x32::from_slice(simd, weights).widen();
    (high << 8) + (low + 128)
}

/// Quantises `values`, which lie within ±[`INPUT_LIMIT`], for [`Dense::apply`].
#[inline(always)]
pub fn quantise_input<S: Simd>(simd: S, values: &[f32], pairs: &mut [InputPair]) {
    for (values, pairs) in values
        .chunks_exact(2 * LANES)
        .zip(pairs.chunks_exact_mut(LANES))
    {
        let first: i32x16<S> = (load(simd, values, 0) * INPUT_STEPS_PER_UNIT)
            .round_ties_even()
            .to_int();
        let second: i32x16<S> = (load(simd, values, LANES) * INPUT_STEPS_PER_UNIT)
            .round_ties_even()
            .to_int();
        let narrowed: i16x32<S> = first.narrow(second);
        narrowed.bitcast::<i32x16<S>>().store_slice(pairs);
    }
}

#[cfg(test)]
mod tests {
    use garchkit_simd::{Level, padded};
    use rand::prelude::*;

    use super::*;

    #[test]
    fn products_are_exact_up_to_the_largest_weights_and_inputs() {
        const INPUTS: usize = Shape::MAX_INPUTS;
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for extreme in [None, Some(i8::MIN), Some(i8::MAX)] {
            let weights: Vec<i8> = (0..INPUTS * 64)
                .map(|_| extreme.unwrap_or(random.random()))
                .collect();
            let input: Vec<f32> = (0..INPUTS)
                .map(|_| {
                    if extreme.is_some() {
                        INPUT_LIMIT
                    } else {
                        random.random_range(-4.0..4.0)
                    }
                })
                .collect();
            let layer = Dense::new(&weights, aligned([INPUT_STEPS_PER_UNIT; 64]), padded(64));
            assert!(layer.weights().eq(weights.iter().copied()));
            for level in [level(), Level::baseline()] {
                let (mut pairs, mut output) = ([0; INPUTS / 2], [0.0; 64]);
                dispatch!(level, simd => {
                    quantise_input(simd, &input, &mut pairs);
                    layer.apply(simd, &pairs, &mut output);
                });
                for (index, ours) in output.into_iter().enumerate() {
                    let terms = weights[index..].iter().step_by(64).zip(&input);
                    let sum: f64 = terms
                        .map(|(&weight, x)| {
                            f64::from(weight)
                                * f64::from((x * INPUT_STEPS_PER_UNIT).round_ties_even())
                        })
                        .sum();
                    // Only the conversion to f32 and the product with the step round.
                    assert!(
                        (f64::from(ours) - sum).abs() <= 2e-7 * sum.abs(),
                        "{ours} is not {sum}"
                    );
                }
            }
        }
    }
}
