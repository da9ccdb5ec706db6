//! A layer with 8-bit weights. Its product is bound by the cache, so narrow weights are what make
//! it fast; its inputs have 16 bits, so that rounding them is inaudible.
//!
//! Widening bytes would cost more than the products do. So two outputs' weights share a 16-bit
//! word, 256·upper + (lower + 128), and the lower sum is what the upper leaves of the words' sum.

use fearless_simd::{i16x32, i32x16};
use garchkit_simd::{Aligned, F32s, LANES, Simd, aligned, blocks, load, prelude::*, store};

/// Inputs lie within ± this.
pub const INPUT_LIMIT: f32 = 4.0;
const INPUT_STEPS_PER_UNIT: f32 = 8_191.0;

/// Outputs that are summed together: a vector of lower ones, then a vector of upper ones.
const GROUP: usize = 2 * LANES;

/// Two rounded inputs, the first in the low half.
pub type InputPair = i32;

#[derive(Clone)]
pub struct Dense {
    /// For each group and pair of inputs, the words of each lane for the first and second input.
    words: Aligned<i16>,
    /// The value of one step of each output's weights.
    pub steps: Aligned<f32>,
    pub biases: Aligned<f32>,
}

impl Dense {
    /// A layer whose `weights`, inputs × outputs, count `steps`. Inputs come in eights, and outputs
    /// in whole groups.
    pub fn new(weights: &[i8], steps: Aligned<f32>, biases: Aligned<f32>) -> Self {
        let outputs = biases.len();
        let mut words = aligned(std::iter::repeat_n(0, weights.len() / 2));
        let mut vectors = words.as_chunks_mut::<GROUP>().0.iter_mut();
        for start in (0..outputs).step_by(GROUP) {
            for (pair, vector) in weights.chunks_exact(2 * outputs).zip(&mut vectors) {
                let rows = [0, outputs].map(|row| &pair[row + start..][..GROUP]);
                for (lane, words) in vector.as_chunks_mut().0.iter_mut().enumerate() {
                    *words = rows.map(|row| {
                        256 * i16::from(row[LANES + lane]) + (i16::from(row[lane]) + 128)
                    });
                }
            }
        }
        Self {
            words,
            steps,
            biases,
        }
    }

    /// Rounds `weights`, which are inputs × outputs, to 255 levels for each output.
    pub fn quantise(weights: &[f32], biases: &[f32]) -> Self {
        let steps = aligned((0..biases.len()).map(|output| {
            let column = weights[output..].iter().step_by(biases.len());
            column.fold(f32::MIN_POSITIVE, |largest, weight| {
                largest.max(weight.abs())
            }) / 127.0
        }));
        let rounded = weights
            .iter()
            .zip(steps.iter().cycle())
            .map(|(weight, step)| (weight / step).round() as i8);
        Self::new(
            &rounded.collect::<Vec<_>>(),
            steps,
            aligned(biases.iter().copied()),
        )
    }

    /// The weights that [`Dense::new`] took.
    pub fn weights(&self) -> impl Iterator<Item = i8> {
        let outputs = self.biases.len();
        let inputs = 2 * self.words.len() / outputs;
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
    /// The sums are integers, so every instruction set gives the same ones. That of the words may
    /// wrap, but the lower and upper sums fit for up to 512 inputs, and so come out exact.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &[InputPair], output: &mut [f32]) {
        let input_sum: i32 = input
            .iter()
            .map(|&pair| (pair >> 16) + i32::from(pair as i16))
            .sum();
        let groups = self.words.as_chunks::<GROUP>().0.chunks_exact(input.len());
        for (group, vectors) in groups.enumerate() {
            let (mut of_words, mut upper) = (
                i32x16::splat(simd, -128 * input_sum),
                i32x16::splat(simd, 0),
            );
            for (vectors, pairs) in vectors
                .as_chunks::<4>()
                .0
                .iter()
                .zip(input.as_chunks::<4>().0)
            {
                for (words, &pair) in vectors.iter().zip(pairs) {
                    let words = i16x32::load_array_ref(simd, words);
                    let pair: i16x32<S> = i32x16::splat(simd, pair).bitcast();
                    of_words += words.pairwise_dot_product(pair);
                    upper += (words >> 8).pairwise_dot_product(pair);
                }
            }
            for (within, sums) in blocks(GROUP).zip([of_words - (upper << 8), upper]) {
                let (at, sums): (_, F32s<S>) = (group * GROUP + within, sums.to_float());
                let step = load(simd, &self.steps, at) * (1.0 / INPUT_STEPS_PER_UNIT);
                store(sums.mul_add(step, load(simd, &self.biases, at)), output, at);
            }
        }
    }
}

/// Rounds `values`, which lie within [`INPUT_LIMIT`], for [`Dense::apply`].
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
    use garchkit_simd::{Level, dispatch, level, padded};
    use rand::prelude::*;

    use super::*;

    #[test]
    fn products_are_exact_up_to_the_largest_weights_and_inputs() {
        const INPUTS: usize = 512;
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
