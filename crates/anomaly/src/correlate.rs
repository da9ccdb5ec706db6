//! Slides a bank of square kernels over a plane: the detector's inner loop.

use std::ops::Range;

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
    let mut outputs = Vec::new();
    outputs.resize_with(kernels.len(), || Vec::with_capacity(plane.len()));
    for_each_run(plane, kernels, edge, |kernel, _, sums| {
        outputs[kernel].extend_from_slice(sums)
    });
    let to_plane = |sums| Plane::from_shape_vec(plane.dim(), sums).expect("one sum for each pixel");
    outputs.into_iter().map(to_plane).collect()
}

/// The first kernel's correlation, and the summed squares of all, without storing the others.
pub(crate) fn leading_and_energy(plane: &Plane, kernels: &[Plane], edge: Edge) -> [Plane; 2] {
    let [mut leading, mut energy] = [(); 2].map(|()| vec![0.0; plane.len()]);
    for_each_run(
        plane,
        kernels,
        edge,
        #[inline(always)]
        |kernel, start, sums| {
            if kernel == 0 {
                leading[start..][..sums.len()].copy_from_slice(sums);
            }
            for (energy, sum) in energy[start..].iter_mut().zip(sums) {
                *energy += sum * sum;
            }
        },
    );
    [leading, energy]
        .map(|values| Plane::from_shape_vec(plane.dim(), values).expect("one for each pixel"))
}

/// Hands `take` a kernel's index, a pixel's flat index, and the sums from that pixel on.
fn for_each_run(
    plane: &Plane,
    kernels: &[Plane],
    edge: Edge,
    mut take: impl FnMut(usize, usize, &[f32]),
) {
    let Some(side) = kernels.first().map(Plane::nrows) else {
        return;
    };
    let (rows, columns) = plane.dim();
    let reach = (side / 2) as isize;
    let shape = (rows + side - 1, columns.next_multiple_of(RUN) + side - 1);
    let padded = cut(plane, (-reach, -reach), shape, edge);
    for first in (0..kernels.len()).step_by(KERNELS) {
        let group = first..kernels.len().min(first + KERNELS);
        let mut taps = vec![[0.0; KERNELS]; side * side];
        for (index, kernel) in kernels[group.clone()].iter().enumerate() {
            for (tap, &value) in taps.iter_mut().zip(kernel) {
                tap[index] = value;
            }
        }
        fearless_simd::dispatch!(garchkit_simd::level(), simd => {
            slide(simd, &padded, &taps, side, columns, group, &mut take)
        });
    }
}

#[inline(always)]
fn slide<S: Simd>(
    simd: S,
    padded: &Plane,
    taps: &[[f32; KERNELS]],
    side: usize,
    columns: usize,
    group: Range<usize>,
    take: &mut impl FnMut(usize, usize, &[f32]),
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
            for (kernel, sums) in group.clone().zip(sums) {
                for (place, sum) in finished.chunks_exact_mut(lanes).zip(sums) {
                    sum.store_slice(place);
                }
                take(
                    kernel,
                    row * columns + column,
                    &finished[..run.min(columns - column)],
                );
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
