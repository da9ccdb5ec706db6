//! Finds the harmonics of a voice in the SNR of a frame.
//!
//! Harmonics make ln(1 + γ) periodic in frequency, and so make a peak in its cepstrum. Peaks in the
//! range of pitch are kept, the more so if they were there in the last frames, and all else is
//! dropped. Transformed back, they are a comb that is high on the harmonics, even those under the noise.

use garchkit_simd::{
    Aligned, Simd, aligned, blocks, dispatch, level, load, padded, prelude::*, splat, store,
};
use garchkit_stft::CosineTransform;

use crate::{
    parts::contract::Setup,
    recipe::{Coefficient, Scale},
    vector::{blend, neighbour_mean, rough_ln},
};

/// Higher harmonics are seldom resolved.
const TOP_HZ: f32 = 4_000.0;
const PITCH_HZ: std::ops::RangeInclusive<f32> = 65.0..=450.0;

const RETENTION: Coefficient = Coefficient::broadband("pitch_retention", Scale::Retention, 0.0);
/// The height of a peak of which half is kept, in about the deviations that noise alone gives.
const THRESHOLD: Coefficient = Coefficient::broadband("pitch_threshold", Scale::Log, 1.0);
pub const COEFFICIENTS: [Coefficient; 2] = [RETENTION, THRESHOLD];

#[derive(Clone)]
pub struct Harmonics {
    transform: CosineTransform,
    /// Falls to zero at the top, and scales the cepstrum of noise to about unit deviation.
    taper: Aligned<f32>,
    /// 1 at the quefrencies of pitch, and 0 elsewhere.
    is_pitch: Aligned<f32>,
    retention: f32,
    threshold: f32,
    mean_peaks: Aligned<f32>,
    peaks: Aligned<f32>,
    /// The comb, for every bin.
    pub comb: Aligned<f32>,
}

impl Harmonics {
    pub fn new(Setup { grid, curves, .. }: &Setup) -> Self {
        let top_bin = ((TOP_HZ / grid.bin_hz).round() as usize)
            .next_power_of_two()
            .min(grid.bins - 1);
        let bins = || 0..padded(top_bin + 1).len();
        let taper = |bin: usize| {
            let angle = std::f32::consts::FRAC_PI_2 * (bin as f32 / top_bin as f32).min(1.0);
            2.0 * angle.cos().max(0.0) / (top_bin as f32).sqrt()
        };
        let is_pitch = |quefrency: usize| {
            let pitch_hz = 2.0 * top_bin as f32 * grid.bin_hz / quefrency as f32;
            f32::from(quefrency <= top_bin && PITCH_HZ.contains(&pitch_hz))
        };
        Self {
            transform: CosineTransform::new(top_bin + 1),
            taper: aligned(bins().map(taper)),
            is_pitch: aligned(bins().map(is_pitch)),
            retention: curves.of(RETENTION)[0],
            threshold: curves.of(THRESHOLD)[0],
            mean_peaks: padded(top_bin + 1),
            peaks: padded(top_bin + 1),
            comb: grid.filled(0.0),
        }
    }

    pub fn reset(&mut self) {
        self.mean_peaks.fill(0.0);
    }

    /// Makes the comb of a frame, and returns its voicing: the log of 1 + the highest peak.
    pub fn find(&mut self, gamma: &[f32]) -> f32 {
        let len = self.taper.len();
        dispatch!(level(), simd => for at in blocks(len) {
            let log_snr = rough_ln(load(simd, gamma, at) + 1.0);
            store(log_snr * load(simd, &self.taper, at), &mut self.comb, at);
        });
        self.transform.apply(&mut self.comb);
        let highest = dispatch!(level(), simd => self.keep_peaks(simd));
        self.transform.apply(&mut self.comb);
        dispatch!(level(), simd => for at in blocks(len) {
            let comb = load(simd, &self.comb, at) * load(simd, &self.taper, at);
            store(comb / (comb.abs() * 0.5 + 1.0), &mut self.comb, at);
        });
        highest.ln_1p()
    }

    /// Replaces the cepstrum in `comb` with its peaks, and returns the highest.
    #[inline(always)]
    fn keep_peaks<S: Simd>(&mut self, simd: S) -> f32 {
        let mut highest = splat(simd, 0.0);
        for at in blocks(self.peaks.len()) {
            // Pitch moves, so a peak takes after its neighbours in the last frame too.
            let last = blend(
                load(simd, &self.mean_peaks, at),
                neighbour_mean(simd, &self.mean_peaks, at),
                0.5,
            );
            let peak = load(simd, &self.comb, at).max(0.0) * load(simd, &self.is_pitch, at);
            // The floor keeps a decaying mean from turning denormal.
            let mean = blend(peak, last, self.retention).max(1e-6);
            store(mean, &mut self.peaks, at);
            highest = highest.max(mean);
            let square = mean * mean;
            store(
                mean * square / (square + self.threshold * self.threshold),
                &mut self.comb,
                at,
            );
        }
        std::mem::swap(&mut self.peaks, &mut self.mean_peaks);
        highest.reduce_max()
    }
}
