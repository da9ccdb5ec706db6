//! The mean of a frame's values over a range of frequencies.

use std::ops::RangeInclusive;

use garchkit_simd::{Aligned, Simd, blocks, load, prelude::*, splat};

use crate::grid::Grid;

/// Each bin's share in the mean. The padding has none.
#[derive(Clone)]
pub struct BandMean(Aligned<f32>);

impl BandMean {
    /// Takes the bins from the nearest to one end of `band_hz` to the nearest to the other.
    pub fn new(grid: Grid, band_hz: RangeInclusive<f32>) -> Self {
        let nearest_bin = |hz: &f32| ((hz / grid.bin_hz).round() as usize).min(grid.bins - 1);
        let mut shares = grid.filled(0.0);
        let band = &mut shares[nearest_bin(band_hz.start())..=nearest_bin(band_hz.end())];
        band.fill(1.0 / band.len() as f32);
        Self(shares)
    }

    /// The mean of `values`, which are padded and finite.
    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, values: &[f32]) -> f32 {
        let mut sums = splat(simd, 0.0);
        for at in blocks(values.len()) {
            sums = load(simd, values, at).mul_add(load(simd, &self.0, at), sums);
        }
        sums.reduce_sum()
    }
}
