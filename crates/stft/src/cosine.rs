//! The transform between a log spectrum and its cepstrum.

use std::sync::Arc;

use rustfft::{FftDirection, FftPlanner};

use num_complex::Complex32;

use crate::real_fft::{RealFft, Scratch};

/// The discrete cosine transform of type I: the DFT of an even sequence of period 2N, given by its
/// first N + 1 values. Applied twice, it multiplies by 2N.
#[derive(Clone)]
pub struct CosineTransform {
    fft: Arc<RealFft>,
    period: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Scratch,
}

impl CosineTransform {
    /// Plans the transform of `len` = N + 1 values.
    ///
    /// # Panics
    /// If `len` is under 2.
    pub fn new(len: usize) -> Self {
        assert!(len >= 2, "an even sequence needs two values");
        let period = 2 * (len - 1);
        let fft = RealFft::new(&mut FftPlanner::new(), period, FftDirection::Forward);
        Self {
            scratch: fft.scratch(),
            fft: Arc::new(fft),
            period: vec![0.0; period],
            spectrum: vec![Complex32::ZERO; len],
        }
    }

    /// Transforms the first N + 1 of `values` in place, and allocates nothing.
    pub fn apply(&mut self, values: &mut [f32]) {
        let values = &mut values[..self.spectrum.len()];
        let (given, mirrored) = self.period.split_at_mut(values.len());
        given.copy_from_slice(values);
        for (mirrored, value) in mirrored
            .iter_mut()
            .zip(values[..values.len() - 1].iter().rev())
        {
            *mirrored = *value;
        }
        self.fft
            .analyze(&mut self.period, &mut self.spectrum, &mut self.scratch);
        for (value, coefficient) in values.iter_mut().zip(&self.spectrum) {
            *value = coefficient.re;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_sum_of_cosines() {
        for len in [2, 5, 64, 129] {
            let values: Vec<f32> = (0..len).map(|k| (k * k % 7) as f32 - 3.0).collect();
            let mut ours = values.clone();
            CosineTransform::new(len).apply(&mut ours);
            for (q, ours) in ours.into_iter().enumerate() {
                let term = |k: usize| {
                    let copies = if k == 0 || k == len - 1 { 1.0 } else { 2.0 };
                    let angle = std::f64::consts::PI * (k * q) as f64 / (len - 1) as f64;
                    copies * f64::from(values[k]) * angle.cos()
                };
                // Rounding in f32 of sums that reach a few hundred.
                assert!((f64::from(ours) - (0..len).map(term).sum::<f64>()).abs() < 1e-4);
            }
        }
    }
}
