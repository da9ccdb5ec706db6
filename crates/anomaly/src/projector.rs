//! Projects the window at every pixel on a subspace, by overlap-save Fourier transforms.
//!
//! This is several times as fast as [`correlate`](crate::correlate) for large windows, but its
//! rounding errors follow the brightest pixel of a block, so it does not suit weights such as `1/h`.

use std::sync::Arc;

use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use crate::plane::{Edge, Plane, cut};

/// The side of a transform. With a window of 15 it serves 66 pixels: a whole tile of 256 at the
/// sonar setting, and an eighth of the largest.
const BLOCK: usize = 80;

pub(crate) struct Projector {
    window: usize,
    /// Each holds two shapes, as its real and its imaginary part.
    pair_spectra: Vec<Vec<Complex32>>,
    fft: Arc<dyn Fft<f32>>,
}

/// What a [`Projector`] finds at each pixel.
pub(crate) struct Projection {
    /// The coefficient of the first shape.
    pub leading: Plane,
    /// The sum of the squares of all coefficients.
    pub energy: Plane,
}

impl Projector {
    /// The shapes of `basis` are squares of the odd side `window`.
    pub fn new(basis: &[Plane], window: usize) -> Self {
        let fft = FftPlanner::new().plan_fft_forward(BLOCK);
        let mut transform = Transform::new(&*fft);
        let spectrum = |pair: &[Plane]| {
            transform.input.fill(Complex32::ZERO);
            for (shape, unit) in pair.iter().zip([Complex32::ONE, Complex32::I]) {
                for ((row, column), &value) in shape.indexed_iter() {
                    transform.input[row * BLOCK + column] += unit * value / BLOCK.pow(2) as f32;
                }
            }
            transform.run(BLOCK).to_vec()
        };
        Self {
            window,
            pair_spectra: basis.chunks(2).map(spectrum).collect(),
            fft,
        }
    }

    /// Beyond its edges the plane is mirrored.
    pub fn project(&self, plane: &Plane) -> Projection {
        let (rows, columns) = plane.dim();
        let (step, reach) = (BLOCK + 1 - self.window, (self.window / 2) as isize);
        let [mut leading, mut energy] = [(); 2].map(|()| vec![0.0; plane.len()]);
        let mut transform = Transform::new(&*self.fft);
        for top in (0..rows).step_by(step) {
            for left in (0..columns).step_by(step) {
                let corner = (top as isize - reach, left as isize - reach);
                let block = cut(plane, corner, (BLOCK, BLOCK), Edge::Reflect);
                for (input, &value) in transform.input.iter_mut().zip(&block) {
                    *input = value.into();
                }
                let spectrum = transform.run(BLOCK).to_vec();
                let (height, width) = (step.min(rows - top), step.min(columns - left));
                for (index, pair) in self.pair_spectra.iter().enumerate() {
                    // With the block's spectrum conjugated, a forward transform gives the correlation.
                    multiply_conjugate(&mut transform.input, &spectrum, pair);
                    for (row, sums) in (top..).zip(transform.run(height).chunks_exact(BLOCK)) {
                        let place = row * columns + left..row * columns + left + width;
                        if index == 0 {
                            for (leading, sum) in leading[place.clone()].iter_mut().zip(sums) {
                                *leading = sum.re;
                            }
                        }
                        for (energy, sum) in energy[place].iter_mut().zip(sums) {
                            *energy += sum.norm_sqr();
                        }
                    }
                }
            }
        }
        let [leading, energy] = [leading, energy].map(|values| {
            Plane::from_shape_vec((rows, columns), values).expect("one for each pixel")
        });
        Projection { leading, energy }
    }
}

fn multiply_conjugate(products: &mut [Complex32], conjugated: &[Complex32], others: &[Complex32]) {
    fearless_simd::dispatch!(garchkit_simd::level(), _simd => {
        for ((product, conjugated), other) in products.iter_mut().zip(conjugated).zip(others) {
            *product = conjugated.conj() * other;
        }
    });
}

/// The two-dimensional transform of a block. It leaves the result transposed, so two undo that.
struct Transform<'a> {
    fft: &'a dyn Fft<f32>,
    input: Vec<Complex32>,
    output: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl<'a> Transform<'a> {
    fn new(fft: &'a dyn Fft<f32>) -> Self {
        Self {
            fft,
            input: vec![Complex32::ZERO; BLOCK * BLOCK],
            output: vec![Complex32::ZERO; BLOCK * BLOCK],
            scratch: vec![Complex32::ZERO; fft.get_outofplace_scratch_len()],
        }
    }

    /// The first `rows` rows of the result. The input is overwritten.
    fn run(&mut self, rows: usize) -> &[Complex32] {
        self.fft.process_outofplace_with_scratch(
            &mut self.input,
            &mut self.output,
            &mut self.scratch,
        );
        let lines = self.output.as_chunks::<BLOCK>().0;
        // Two rows and two columns at a time move as whole vectors.
        let row_pairs = self.input.as_chunks_mut::<BLOCK>().0.as_chunks_mut::<2>().0;
        for (row, [upper, lower]) in (0..rows.min(BLOCK - 1)).step_by(2).zip(row_pairs) {
            let places = upper
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(lower.as_chunks_mut().0);
            for ((upper, lower), [first, second]) in places.zip(lines.as_chunks::<2>().0) {
                *upper = [first[row], second[row]];
                *lower = [first[row + 1], second[row + 1]];
            }
        }
        let input = &mut self.input[..rows * BLOCK];
        let output = &mut self.output[..rows * BLOCK];
        self.fft
            .process_outofplace_with_scratch(input, output, &mut self.scratch);
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::correlate::correlate;

    #[test]
    fn agrees_with_direct_correlation() {
        let pattern = |shape, seed: usize| {
            Plane::from_shape_fn(shape, |(r, c)| {
                ((r * r * 7 + c * 11 + seed * c * r) % 17) as f32 - 8.0
            })
        };
        for (shape, window, rank) in [((1, 1), 15, 1), ((67, 140), 15, 3), ((133, 9), 7, 4)] {
            let plane = pattern(shape, 1);
            let basis: Vec<_> = (0..rank)
                .map(|seed| pattern((window, window), seed))
                .collect();
            let expected = correlate(&plane, &basis, Edge::Reflect);
            let Projection { leading, energy } = Projector::new(&basis, window).project(&plane);
            for (at, found) in leading.indexed_iter() {
                // Sums are in the hundreds, and f32 keeps seven digits of them.
                assert!((found - expected[0][at]).abs() < 2e-3);
                let squares: f32 = expected.iter().map(|sums| sums[at].powi(2)).sum();
                assert!((energy[at].sqrt() - squares.sqrt()).abs() < 2e-3);
            }
        }
    }
}
