//! An enhancer that multiplies each coefficient by a real gain, which it finds from powers.

use garchkit_simd::{F32s, LANES, Simd, blocks, dispatch, level, load, prelude::*, store};
use garchkit_stft::{Complex32, Framing};

use crate::{frame::Frame, grid::Grid, limits::MIN_POWER, spectral::SpectralEnhancer};

/// The fewest frames from which a noise sample's variance is taken.
const MIN_NOISE_FRAMES: usize = 4;

/// Finds the gain of each bin.
pub trait GainEstimator: Clone + Send + Sync {
    /// How many frames behind the newest the gains are.
    fn lookahead_frames(&self) -> usize;

    /// Whether the real and imaginary parts get different gains, and so [`Frame::real_share`] is needed.
    fn treats_parts_apart(&self) -> bool;

    /// Hears a frame of the opening.
    fn prime(&mut self, frame: &Frame);

    /// Takes a known noise variance, and tracks on from there.
    fn start_from_noise(&mut self, variance: &[f32]);

    /// Hears a frame, and returns the gains that are due, of the real and of the imaginary parts.
    fn next(&mut self, frame: &Frame) -> [&[f32]; 2];

    /// Forgets all that it has heard.
    fn reset(&mut self);
}

/// Makes a [`SpectralEnhancer`] of a [`GainEstimator`]. Several channels share their gains.
#[derive(Clone)]
pub struct RealGain<E> {
    framing: Framing,
    frame_len: usize,
    frame: Frame,
    estimator: E,
}

impl<E: GainEstimator> RealGain<E> {
    /// An enhancer of `channels` channels at `rate_hz`.
    pub fn new(estimator: E, framing: &Framing, rate_hz: u32, channels: usize) -> Self {
        Self {
            framing: framing.clone(),
            frame_len: channels * framing.bins(),
            frame: Frame::new(Grid::new(framing, rate_hz), estimator.treats_parts_apart()),
            estimator,
        }
    }

    /// The estimator, as the last frame left it.
    pub fn estimator(&self) -> &E {
        &self.estimator
    }
}

impl<E: GainEstimator> SpectralEnhancer for RealGain<E> {
    fn framing(&self) -> &Framing {
        &self.framing
    }

    fn lookahead_frames(&self) -> usize {
        self.estimator.lookahead_frames()
    }

    fn prime(&mut self, opening: &[Complex32]) {
        for spectra in opening.chunks_exact(self.frame_len) {
            self.frame.observe(spectra);
            self.estimator.prime(&self.frame);
        }
    }

    fn prime_with_noise(&mut self, noise: &[Complex32]) -> bool {
        let mut frame = self.frame.clone();
        frame.reset();
        let (mut mean, mut count) = (garchkit_simd::padded(self.framing.bins()), 0);
        for spectra in noise.chunks_exact(self.frame_len) {
            frame.observe(spectra);
            if !frame.silent && !frame.partly_silent {
                count += 1;
                for (mean, power) in mean.iter_mut().zip(frame.power.iter()) {
                    *mean += (power - *mean) / count as f32;
                }
            }
        }
        if count >= MIN_NOISE_FRAMES {
            mean.iter_mut().for_each(|mean| *mean = mean.max(MIN_POWER));
            self.estimator.start_from_noise(&mean);
        }
        count >= MIN_NOISE_FRAMES
    }

    fn process(&mut self, newest: &[Complex32], due: &mut [Complex32], least_gain: f32) {
        self.frame.observe(newest);
        let treats_parts_apart = self.estimator.treats_parts_apart();
        let [real, imaginary] = self.estimator.next(&self.frame);
        let bins = self.framing.bins();
        let is_shared = treats_parts_apart && due.len() > bins;
        for spectrum in due.chunks_exact_mut(bins) {
            if is_shared {
                let real_shares = &self.frame.real_share;
                dispatch!(level(), _simd => scale_alike(spectrum, [real, imaginary], real_shares, least_gain));
            } else {
                dispatch!(level(), simd => scale(simd, spectrum, real, imaginary, least_gain));
            }
        }
        self.frame.index += 1;
    }

    fn reset(&mut self) {
        self.frame.reset();
        self.estimator.reset();
    }
}

/// The greater of two gains, and `least` if `gain` is not a number.
#[inline(always)]
fn limited(gain: f32, least: f32) -> f32 {
    if gain > least { gain } else { least }
}

#[inline(always)]
fn scale<S: Simd>(
    simd: S,
    spectrum: &mut [Complex32],
    real: &[f32],
    imaginary: &[f32],
    least_gain: f32,
) {
    let (whole, parts): (usize, &mut [f32]) = (
        spectrum.len() / LANES * LANES,
        bytemuck::cast_slice_mut(spectrum),
    );
    for at in blocks(whole) {
        let (real, imaginary) = (load(simd, real, at), load(simd, imaginary, at));
        for (at, gains) in [
            (2 * at, real.zip_low(imaginary)),
            (2 * at + LANES, real.zip_high(imaginary)),
        ] {
            let gains: F32s<S> = gains
                .simd_gt(least_gain)
                .select(gains, F32s::splat(simd, least_gain));
            store(load(simd, parts, at) * gains, parts, at);
        }
    }
    for bin in whole..parts.len() / 2 {
        parts[2 * bin] *= limited(real[bin], least_gain);
        parts[2 * bin + 1] *= limited(imaginary[bin], least_gain);
    }
}

/// Phases differ between channels, so each takes |X̂|/|Y| of the strongest.
#[inline(always)]
fn scale_alike(
    spectrum: &mut [Complex32],
    [real, imaginary]: [&[f32]; 2],
    real_shares: &[f32],
    least_gain: f32,
) {
    for ((y, share), (re, im)) in spectrum
        .iter_mut()
        .zip(real_shares)
        .zip(real.iter().zip(imaginary))
    {
        *y *= limited(
            (share * re * re + (1.0 - share) * im * im).sqrt(),
            least_gain,
        );
    }
}
