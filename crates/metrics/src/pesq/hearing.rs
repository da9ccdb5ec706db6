//! The perceptual model of one frame: its power on the pitch scale, its loudness, and how much the
//! processed frame disturbs.

use std::array;

use garchkit_simd::{F32s, blocks, dispatch, exp, level, ln, load, prelude::*, splat};

use super::{
    layout::{Layout, hann},
    tables::{BANDS_16K, Band, LAST_BAND_8K, SHARED_BANDS},
};
use crate::spectrum::{Transform, power};

pub const BANDS: usize = BANDS_16K.len();

/// A value for each band. At 8 kHz the last bands are empty.
pub type Bands = [f32; BANDS];

/// How much a frame disturbs.
#[derive(Clone, Copy, Default)]
pub struct Disturbance {
    /// By any audible difference in loudness.
    pub symmetric: f32,
    /// By what was added, which listeners mind more than what was lost.
    pub asymmetric: f32,
}

/// The constants of the model at one sample rate.
pub struct Ear {
    window: Vec<f32>,
    bin_counts: [usize; BANDS],
    density_scales: Bands,
    pub thresholds: Bands,
    widths_bark: Bands,
    total_width_bark: f32,
    exponents: Bands,
    loudness_scales: Bands,
}

impl Ear {
    pub fn new(layout: Layout) -> Self {
        const SONE_SCALE: f32 = 0.186_605_5;
        let mut bands = BANDS_16K;
        let mut power_scale = 6.910_853e-6;
        if layout.rate_hz == 8_000 {
            power_scale = 2.764_344e-5;
            bands[SHARED_BANDS..].fill(Band {
                bins: 0,
                width_bark: 0.0,
                ..LAST_BAND_8K
            });
            bands[SHARED_BANDS] = LAST_BAND_8K;
        }
        // Zwicker's exponent, raised a little under 4 Bark.
        let exponents =
            bands.map(|band| 0.23 * (6.0 / (band.centre_bark + 2.0)).clamp(1.0, 2.0).powf(0.15));
        Self {
            window: hann(layout.frame_len()),
            bin_counts: bands.map(|band| band.bins),
            density_scales: bands.map(|band| band.correction * power_scale),
            thresholds: bands.map(|band| band.threshold),
            widths_bark: bands.map(|band| band.width_bark),
            total_width_bark: bands.iter().map(|band| band.width_bark).sum(),
            loudness_scales: array::from_fn(|b| {
                SONE_SCALE * (2.0 * bands[b].threshold).powf(exponents[b])
            }),
            exponents,
        }
    }

    /// The power densities of the frames at `starts`. A frame that is not inside `buffer` is silent.
    pub fn densities(&self, buffer: &[f32], starts: impl Iterator<Item = isize>) -> Vec<Bands> {
        let mut transform = Transform::new(self.window.len());
        let inside = 1..(buffer.len() - self.window.len()) as isize;
        let frame = |start: isize| {
            let mut densities = [0.0; BANDS];
            if inside.contains(&start) {
                dispatch!(level(), _simd => {
                    let mut bins = &transform.windowed(&buffer[start as usize..], &self.window)[1..];
                    for (band, density) in densities.iter_mut().enumerate() {
                        let (own, rest) = bins.split_at(self.bin_counts[band]);
                        *density = power(own) * self.density_scales[band];
                        bins = rest;
                    }
                });
            }
            densities
        };
        starts.map(frame).collect()
    }

    /// The summed density of the bands that exceed `factor` times the threshold of hearing.
    pub fn audible_power(&self, densities: &Bands, factor: f32) -> f32 {
        dispatch!(level(), simd => {
            let zero = splat(simd, 0.0);
            let mut sum = zero;
            for first in blocks(BANDS) {
                let density = load(simd, densities, first);
                sum += density.simd_gt(load(simd, &self.thresholds, first) * factor).select(density, zero);
            }
            sum.reduce_sum()
        })
    }

    /// The disturbance of the `processed` densities, times `gain`, against the `clean` ones.
    pub fn disturbance(&self, clean: &Bands, processed: &Bands, gain: f32) -> Disturbance {
        dispatch!(level(), simd => {
            let zero = splat(simd, 0.0);
            let (mut squares, mut added) = (zero, zero);
            for first in blocks(BANDS) {
                let (x, y) = (load(simd, clean, first), load(simd, processed, first) * gain);
                let (x_sone, y_sone) = (self.loudness(simd, x, first), self.loudness(simd, y, first));
                // A difference under a quarter of the softer loudness is masked.
                let audible = ((y_sone - x_sone).abs() - x_sone.min(y_sone) * 0.25).max(zero);
                let weighted = audible * load(simd, &self.widths_bark, first);
                let asymmetry = exp(ln((y + 50.0) / (x + 50.0)) * 1.2).min(12.0);
                squares = weighted.mul_add(weighted, squares);
                added = weighted.mul_add(asymmetry.simd_lt(3.0).select(zero, asymmetry), added);
            }
            Disturbance {
                symmetric: (squares.reduce_sum() * self.total_width_bark).sqrt(),
                asymmetric: added.reduce_sum(),
            }
        })
    }

    /// Zwicker's law, S·(2t)ᶻ·((½ + p/2t)ᶻ − 1) for a density p over the threshold t, in the bands
    /// from `first`.
    #[inline(always)]
    fn loudness<S: Simd>(&self, simd: S, density: F32s<S>, first: usize) -> F32s<S> {
        let excitation = (density / load(simd, &self.thresholds, first))
            .mul_add(0.5, 0.5)
            .max(1.0);
        let compressed = exp(ln(excitation) * load(simd, &self.exponents, first));
        (compressed - 1.0) * load(simd, &self.loudness_scales, first)
    }
}
