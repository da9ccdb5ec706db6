//! Small vector formulas that many parts share.

use std::f32::consts::LN_2;

use garchkit_simd::{F32s, LANES, Simd, load, prelude::*, splat};

/// The mean of the bins on either side of each of those that start at `at`. Edges repeat.
#[inline(always)]
pub fn neighbour_mean<S: Simd>(simd: S, values: &[f32], at: usize) -> F32s<S> {
    let here = load(simd, values, at);
    let below = if at == 0 {
        splat(simd, values[0])
    } else {
        load(simd, values, at - LANES)
    };
    let above = splat(simd, values[(at + LANES).min(values.len() - 1)]);
    (below.slide::<{ LANES - 1 }>(here) + here.slide::<1>(above)) * 0.5
}

/// `from` + `share`·(`to` − `from`).
#[inline(always)]
pub fn blend<S: Simd>(from: F32s<S>, to: F32s<S>, share: impl SimdInto<F32s<S>, S>) -> F32s<S> {
    (to - from).mul_add(share, from)
}

/// The logarithm to within 0.03, read off a float's bits. A feature of a tuned model needs no more.
#[inline(always)]
pub fn rough_ln<S: Simd>(x: F32s<S>) -> F32s<S> {
    let bits: F32s<S> = x.to_bits().cast_signed().to_float();
    bits.mul_add(LN_2 / (1 << 23) as f32, 0.03 - 127.0 * LN_2)
}
