//! The SNR around each bin and of the whole frame: evidence of speech for the tuned estimators.

use garchkit_simd::{Aligned, Simd, blocks, ln, load, padded, prelude::*, store};

use crate::{
    bands::{BandMatrix, Bands},
    grid::Grid,
    limits::{MAX_RATIO, MIN_POWER},
    recipe::warp,
};

/// Bands from 0 to 8 kHz. More follow at the same spacing, up to Nyquist.
const BANDS_TO_8_KHZ: usize = 40;
/// The bands whose mean is the frame's SNR: about 90 Hz to 3.3 kHz.
const SPEECH_BANDS: std::ops::Range<usize> = 3..30;

#[derive(Clone)]
pub struct BandSnr {
    band_count: usize,
    band_mean: BandMatrix,
    spread: BandMatrix,
    /// γ in each bin.
    pub gamma: Aligned<f32>,
    band_snr: Aligned<f32>,
    /// ln(0.3 + the mean γ of a band), interpolated to each bin.
    pub local_snr: Aligned<f32>,
}

/// The bands' centres in bins: evenly spaced in warped frequency, and at least a bin apart.
fn band_centres(grid: Grid) -> Vec<f32> {
    let step = 1.0 / (BANDS_TO_8_KHZ - 1) as f32;
    let mut centres = vec![0.0];
    for bin in 1..grid.bins {
        let due = warp(bin as f32 * grid.bin_hz) >= centres.len() as f32 * step;
        if due || bin + 1 == grid.bins {
            centres.push(bin as f32);
        }
    }
    centres
}

impl BandSnr {
    pub fn new(grid: Grid) -> Self {
        let centres = band_centres(grid);
        let bands = Bands::new(&centres, grid.bins);
        Self {
            band_count: centres.len(),
            band_mean: bands.mean(),
            spread: bands.spread(),
            gamma: padded(grid.bins),
            band_snr: padded(centres.len()),
            local_snr: padded(grid.bins),
        }
    }

    /// Fills in γ and the log SNR around each bin, and returns the frame's.
    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S, power: &[f32], noise: &[f32]) -> f32 {
        for at in blocks(power.len()) {
            let gamma = load(simd, power, at) / load(simd, noise, at).max(MIN_POWER);
            store(gamma.min(MAX_RATIO), &mut self.gamma, at);
        }
        self.band_mean.apply(simd, &self.gamma, &mut self.band_snr);
        for at in blocks(self.band_snr.len()) {
            store(
                ln(load(simd, &self.band_snr, at) + 0.3),
                &mut self.band_snr,
                at,
            );
        }
        self.spread.apply(simd, &self.band_snr, &mut self.local_snr);

        let end = SPEECH_BANDS.end.min(self.band_count);
        let speech_bands = &self.band_snr[SPEECH_BANDS.start.min(end - 1)..end];
        speech_bands.iter().sum::<f32>() / speech_bands.len() as f32
    }
}
