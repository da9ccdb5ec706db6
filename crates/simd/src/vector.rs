//! Vectors of sixteen floats, and their way to and from slices.

use fearless_simd::Simd;
use fearless_simd::{f32x16, prelude::*};

/// The values in one [`F32s`].
pub const LANES: usize = 16;

/// Sixteen floats. The width is the same on every processor, and so is the order of every sum.
pub type F32s<S> = f32x16<S>;

/// The index at which each whole vector among `len` values starts.
#[inline(always)]
pub fn blocks(len: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..len / LANES).map(|block| block * LANES)
}

/// The vector that starts at `values[at]`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> F32s<S> {
    F32s::from_slice(simd, &values[at..at + LANES])
}

/// Writes a vector from `values[at]` on.
#[inline(always)]
pub fn store<S: Simd>(vector: F32s<S>, values: &mut [f32], at: usize) {
    vector.store_slice(&mut values[at..at + LANES]);
}

/// `value` in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> F32s<S> {
    F32s::splat(simd, value)
}
