//! Cross-correlation by FFT.

use std::collections::BTreeMap;

use garchkit_simd::{dispatch, level};

use crate::{spectrum::Transform, vector::sum};

/// Keeps a pair of transforms for each length that it meets.
#[derive(Default)]
pub struct Correlator {
    transforms: BTreeMap<usize, [Transform; 2]>,
}

impl Correlator {
    /// `period` · Σᵢ x\[i\] y\[i + lag\] for each lag, circular over `period`: a power of two, to
    /// which both sequences are padded. Read a negative lag with [`at_lag`].
    pub fn correlate(
        &mut self,
        period: usize,
        x: impl ExactSizeIterator<Item = f32>,
        y: impl ExactSizeIterator<Item = f32>,
    ) -> &[f32] {
        self.cross_spectrum(period, x, y).inverse()
    }

    /// As [`correlate`](Self::correlate), with every frequency given the same weight (the phase
    /// transform), but for those that hold next to nothing.
    pub fn correlate_whitened(
        &mut self,
        period: usize,
        x: impl ExactSizeIterator<Item = f32>,
        y: impl ExactSizeIterator<Item = f32>,
    ) -> &[f32] {
        /// As a share of the cross-spectrum's mean magnitude.
        const FLOOR: f32 = 0.01;
        let transform = self.cross_spectrum(period, x, y);
        let magnitudes: Vec<f32> = transform.bins.iter().map(|z| z.norm_sqr().sqrt()).collect();
        let floor = FLOOR * (sum(&magnitudes) / magnitudes.len() as f64) as f32;
        for (bin, magnitude) in transform.bins.iter_mut().zip(magnitudes) {
            *bin /= magnitude + floor + f32::MIN_POSITIVE;
        }
        transform.inverse()
    }

    #[inline(always)]
    fn cross_spectrum(
        &mut self,
        period: usize,
        x: impl ExactSizeIterator<Item = f32>,
        y: impl ExactSizeIterator<Item = f32>,
    ) -> &mut Transform {
        let [first, second] = (self.transforms.entry(period))
            .or_insert_with(|| [Transform::new(period), Transform::new(period)]);
        dispatch!(level(), _simd => {
            for (x, y) in first.forward(x).iter_mut().zip(second.forward(y)) {
                *x = x.conj() * *y;
            }
        });
        first
    }
}

/// The value of a circular correlation at a lag of either sign.
pub fn at_lag(correlation: &[f32], lag: isize) -> f32 {
    correlation[lag as usize & (correlation.len() - 1)]
}

/// The first of the lags with the largest positive value, and that value; (0, 0) if none is positive.
pub fn best_lag(values: impl Iterator<Item = (isize, f32)>) -> (isize, f32) {
    values.fold(
        (0, 0.0),
        |best, next| if next.1 > best.1 { next } else { best },
    )
}
