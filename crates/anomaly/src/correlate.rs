//! Slides a bank of square kernels over a plane: the inner loop of the weighted statistics.

use fearless_simd::prelude::*;

use crate::plane::{Edge, Plane, cut};

/// Kernels and vectors of pixels handled at once. Their twelve sums fit AVX2's sixteen registers.
const KERNELS: usize = 3;
const VECTORS: usize = 4;
/// A multiple of the pixels in `VECTORS` vectors at every SIMD width.
const RUN: usize = 64;

/// For each kernel, `Σ kernel(k) · plane(s + k)` with the kernel centred on each pixel `s`.
/// All kernels have the same odd side.
pub(crate) fn correlate(plane: &Plane, kernels: &[Plane], edge: Edge) -> Vec<Plane> {
    let Some(side) = kernels.first().map(Plane::nrows) else {
        return Vec::new();
    };
    let (rows, columns) = plane.dim();
    let reach = (side / 2) as isize;
    let shape = (rows + side - 1, columns.next_multiple_of(RUN) + side - 1);
    let padded = cut(plane, (-reach, -reach), shape, edge);

    let mut results = Vec::with_capacity(kernels.len());
    for group in kernels.chunks(KERNELS) {
        let mut taps = vec![[0.0; KERNELS]; side * side];
        for (index, kernel) in group.iter().enumerate() {
            for (tap, &value) in taps.iter_mut().zip(kernel) {
                tap[index] = value;
            }
        }
        let mut outputs = Vec::new();
        outputs.resize_with(group.len(), || Vec::with_capacity(rows * columns));
        fearless_simd::dispatch!(garchkit_simd::level(), simd => {
            slide(simd, &padded, &taps, side, columns, &mut outputs)
        });
        results.extend(outputs.into_iter().map(|values| {
            Plane::from_shape_vec((rows, columns), values).expect("one sum for each pixel")
        }));
    }
    results
}

#[inline(always)]
fn slide<S: Simd>(
    simd: S,
    padded: &Plane,
    taps: &[[f32; KERNELS]],
    side: usize,
    columns: usize,
    outputs: &mut [Vec<f32>],
) {
    let lanes = S::f32s::LEN;
    let run = VECTORS * lanes;
    let stride = padded.ncols();
    let pixels = padded.as_slice().expect("standard layout");
    let mut finished = [0.0; RUN];
    for row in 0..=padded.nrows() - side {
        for column in (0..columns).step_by(run) {
            let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; KERNELS];
            for (tap_row, taps) in taps.chunks_exact(side).enumerate() {
                let line = &pixels[(row + tap_row) * stride + column..][..run + side - 1];
                for (window, tap) in line.windows(run).zip(taps) {
                    for vector in 0..VECTORS {
                        let values = S::f32s::from_slice(simd, &window[vector * lanes..][..lanes]);
                        for kernel in 0..KERNELS {
                            let sum = &mut sums[kernel][vector];
                            *sum = values.mul_add(S::f32s::splat(simd, tap[kernel]), *sum);
                        }
                    }
                }
            }
            for (output, sums) in outputs.iter_mut().zip(sums) {
                for (place, sum) in finished.chunks_exact_mut(lanes).zip(sums) {
                    sum.store_slice(place);
                }
                output.extend_from_slice(&finished[..run.min(columns - column)]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plane::around;

    #[test]
    fn equals_the_sum_over_each_window() {
        let pattern = |shape, seed: usize| {
            Plane::from_shape_fn(shape, |(r, c)| {
                ((r * 37 + c * 11 + seed * 5) % 17) as f32 - 8.0
            })
        };
        for (shape, side) in [((1, 1), 3), ((5, 70), 7), ((20, 131), 15)] {
            let plane = pattern(shape, 0);
            let kernels: Vec<_> = (1..5).map(|seed| pattern((side, side), seed)).collect();
            for (kernel, result) in kernels
                .iter()
                .zip(correlate(&plane, &kernels, Edge::Reflect))
            {
                for (at, &sum) in result.indexed_iter() {
                    // Small whole numbers: every sum is exact.
                    assert_eq!(
                        sum,
                        (around(&plane, at, side / 2, Edge::Reflect) * kernel).sum()
                    );
                }
            }
        }
    }
}
