//! An enhancer that multiplies each coefficient by a real gain, which it finds from powers.

use garchkit_simd::{dispatch, level};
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
        // Written so that a gain that is not a number becomes the least.
        let limited = |gain: f32| if gain > least_gain { gain } else { least_gain };
        let bins = self.framing.bins();
        let is_shared = due.len() > bins;
        dispatch!(level(), _simd => for spectrum in due.chunks_exact_mut(bins) {
            let gains = real.iter().zip(imaginary);
            if !treats_parts_apart {
                for (y, &gain) in spectrum.iter_mut().zip(real) {
                    *y *= limited(gain);
                }
            } else if is_shared {
                // Phases differ between channels, so they share |X̂|/|Y| of the strongest.
                for ((y, (re, im)), share) in spectrum.iter_mut().zip(gains).zip(&self.frame.real_share[..]) {
                    *y *= limited((share * re * re + (1.0 - share) * im * im).sqrt());
                }
            } else {
                for (y, (&re, &im)) in spectrum.iter_mut().zip(gains) {
                    *y = Complex32::new(y.re * limited(re), y.im * limited(im));
                }
            }
        });
        self.frame.index += 1;
    }

    fn reset(&mut self) {
        self.frame.reset();
        self.estimator.reset();
    }
}
