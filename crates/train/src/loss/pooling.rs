//! A sum of bins into bands, and its backward pass.

use garchkit_estimators::{bands::BandMatrix, steered::NETWORK_BINS};
use garchkit_simd::{dispatch, level};

use super::SCORED_FRAMES;
use crate::data::{RATE_HZ, ROW};

pub struct Pooling {
    forward: BandMatrix,
    backward: BandMatrix,
}

impl Pooling {
    /// Each bin falls in the band that `band_of` gives for its frequency, if any, with that weight.
    pub fn new(bands: usize, band_of: impl Fn(f32) -> Option<(usize, f32)>) -> Self {
        let bin_hz = RATE_HZ as f32 / 2.0 / (NETWORK_BINS - 1) as f32;
        let entries: Vec<_> = (0..NETWORK_BINS)
            .filter_map(|bin| {
                band_of(bin as f32 * bin_hz).map(|(band, weight)| (band, bin, weight))
            })
            .collect();
        Self {
            forward: BandMatrix::new(bands, entries.iter().copied()),
            backward: BandMatrix::new(
                ROW,
                entries
                    .iter()
                    .map(|&(band, bin, weight)| (bin, band, weight)),
            ),
        }
    }

    /// Pools each frame of `bins` into the same frame of `bands`.
    pub fn pool(&self, bins: &[f32], bands: &mut [f32]) {
        let width = bands.len() / SCORED_FRAMES;
        dispatch!(level(), simd => for (bins, bands) in bins.chunks(ROW).zip(bands.chunks_mut(width)) {
            self.forward.apply(simd, bins, bands);
        });
    }

    /// Backpropagates the gradient of the `bands`, and adds it to that of the `bins`.
    pub fn add_back(&self, bands: &[f32], bins: &mut [f32]) {
        let (width, mut row) = (bands.len() / SCORED_FRAMES, [0.0; ROW]);
        dispatch!(level(), simd => for (bands, bins) in bands.chunks(width).zip(bins.chunks_mut(ROW)) {
            self.backward.apply(simd, bands, &mut row);
            bins.iter_mut().zip(&row).for_each(|(sum, term)| *sum += term);
        });
    }
}
