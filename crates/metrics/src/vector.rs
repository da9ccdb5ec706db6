//! Reductions over slices.

use garchkit_simd::{F32s, LANES, dispatch, level, prelude::*, splat};

/// The inner product of two slices of one length, a multiple of [`LANES`].
#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let mut sum = splat(simd, 0.0);
    for (left, right) in left.as_chunks().0.iter().zip(right.as_chunks().0) {
        sum = F32s::load_array_ref(simd, left).mul_add(F32s::load_array_ref(simd, right), sum);
    }
    sum.reduce_sum()
}

/// The largest magnitude; not finite if any value is not.
#[inline(always)]
pub(crate) fn peak(values: impl Iterator<Item = f32>) -> f32 {
    // Magnitudes order as their bits do, and NaN lies above infinity.
    dispatch!(level(), _simd => {
        f32::from_bits(values.fold(0, |peak, value| peak.max(value.abs().to_bits())))
    })
}

/// The sum of `term` over the pairs of two slices of one length, in double precision.
#[inline(always)]
pub(crate) fn sum_pairs(left: &[f32], right: &[f32], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    dispatch!(level(), _simd => {
        for (left, right) in left.iter().zip(right) {
            for lane in 0..LANES {
                sums[lane] += term(left[lane].into(), right[lane].into());
            }
        }
    });
    let rest = left_rest
        .iter()
        .zip(right_rest)
        .map(|(&x, &y)| term(x.into(), y.into()));
    sums.into_iter().chain(rest).sum()
}

/// The sum of the values, in double precision.
pub(crate) fn sum(values: &[f32]) -> f64 {
    sum_pairs(values, values, |x, _| x)
}

/// The sum of the squares, in double precision.
pub(crate) fn energy(values: &[f32]) -> f64 {
    sum_pairs(values, values, |x, _| x * x)
}
