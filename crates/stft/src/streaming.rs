//! Analysis and synthesis a hop at a time.

use garchkit_simd::{
    Aligned, LANES, Simd, aligned, blocks, dispatch, level, load, prelude::*, splat,
};

use num_complex::Complex32;

use crate::{Framing, real_fft::Scratch};

fn zeros(len: usize) -> Aligned<f32> {
    aligned(std::iter::repeat_n(0.0, len))
}

/// Turns each hop of a signal into the spectrum of the frame that ends with it.
#[derive(Clone, Debug)]
pub struct Analyzer {
    framing: Framing,
    window_energy: f32,
    frame: Aligned<f32>,
    windowed: Aligned<f32>,
    scratch: Scratch,
}

impl Analyzer {
    /// An analyzer that has heard only zeros.
    pub fn new(framing: &Framing) -> Self {
        Self {
            framing: framing.clone(),
            window_energy: framing.analysis_window.iter().map(|w| w * w).sum(),
            frame: zeros(framing.frame_len()),
            windowed: zeros(framing.frame_len()),
            scratch: framing.forward.scratch(),
        }
    }

    /// Forgets the past, as if every earlier sample had been `level`.
    pub fn reset_to(&mut self, level: f32) {
        self.frame.fill(level);
    }

    /// Takes the next hop, completed with zeros if it is short, and writes the frame's spectrum.
    ///
    /// # Panics
    /// If `hop` is too long, or `spectrum` does not hold [`Framing::bins`] coefficients.
    pub fn process(&mut self, hop: &[f32], spectrum: &mut [Complex32]) {
        self.advance(hop);
        self.transform(0.0, spectrum);
    }

    /// As [`Analyzer::process`], but takes the frame's mean out first and returns it, so that a
    /// constant offset does not leak into the spectrum. A constant frame gives exact zeros.
    pub fn process_centred(&mut self, hop: &[f32], spectrum: &mut [Complex32]) -> f32 {
        self.advance(hop);
        let mean = dispatch!(level(), simd => self.weighted_mean(simd));
        self.transform(mean, spectrum);
        mean
    }

    fn advance(&mut self, hop: &[f32]) {
        self.frame.copy_within(self.framing.hop().., 0);
        let (given, missing) = self.frame[self.framing.overlap()..].split_at_mut(hop.len());
        given.copy_from_slice(hop);
        missing.fill(0.0);
    }

    /// The mean under the squared window, which leaves the least energy in the spectrum.
    #[inline(always)]
    fn weighted_mean<S: Simd>(&self, simd: S) -> f32 {
        let (frame, window) = (
            &self.frame[..],
            &self.framing.analysis_window[..self.frame.len()],
        );
        let (origin, mut sum) = (frame[0], splat(simd, 0.0));
        for at in blocks(frame.len()) {
            let weight = load(simd, window, at);
            sum += (load(simd, frame, at) - origin) * weight * weight;
        }
        let rest = frame.iter().zip(window).skip(frame.len() / LANES * LANES);
        let rest: f32 = rest
            .map(|(sample, weight)| (sample - origin) * weight * weight)
            .sum();
        origin + (sum.reduce_sum() + rest) / self.window_energy
    }

    fn transform(&mut self, offset: f32, spectrum: &mut [Complex32]) {
        let terms = self.frame.iter().zip(self.framing.analysis_window.iter());
        dispatch!(level(), _simd => for (windowed, (sample, weight)) in self.windowed.iter_mut().zip(terms) {
            *windowed = (sample - offset) * weight;
        });
        self.framing
            .forward
            .analyze(&mut self.windowed, spectrum, &mut self.scratch);
    }
}

/// Turns each spectrum into a hop of signal, [`Framing::overlap`] samples behind the analysis.
#[derive(Clone, Debug)]
pub struct Synthesizer {
    framing: Framing,
    overlapped: Aligned<f32>,
    frame: Aligned<f32>,
    scratch: Scratch,
}

impl Synthesizer {
    /// A synthesizer that has been given only zeros.
    pub fn new(framing: &Framing) -> Self {
        Self {
            framing: framing.clone(),
            overlapped: zeros(framing.frame_len()),
            frame: zeros(framing.frame_len()),
            scratch: framing.inverse.scratch(),
        }
    }

    /// Forgets the past.
    pub fn reset(&mut self) {
        self.overlapped.fill(0.0);
    }

    /// Adds a frame and writes the hop that it completes. The imaginary parts at DC and Nyquist,
    /// which no real signal has, are set to zero.
    ///
    /// # Panics
    /// If `spectrum` or `hop` has the wrong length.
    pub fn process(&mut self, spectrum: &mut [Complex32], hop: &mut [f32]) {
        self.process_centred(spectrum, 0.0, hop);
    }

    /// The inverse of [`Analyzer::process_centred`]: puts `mean` back into the frame.
    pub fn process_centred(&mut self, spectrum: &mut [Complex32], mean: f32, hop: &mut [f32]) {
        let framing = &self.framing;
        framing
            .inverse
            .synthesize(spectrum, &mut self.frame, &mut self.scratch);
        let offset = mean * framing.frame_len() as f32;
        let windows = framing
            .analysis_window
            .iter()
            .zip(framing.synthesis_window.iter());
        let frames = self.overlapped.iter_mut().zip(self.frame.iter());
        dispatch!(level(), _simd => for ((sum, sample), (analysis, synthesis)) in frames.zip(windows) {
            *sum += (sample + offset * analysis) * synthesis;
        });
        hop.copy_from_slice(&self.overlapped[..framing.hop()]);
        self.overlapped.copy_within(framing.hop().., 0);
        self.overlapped[framing.overlap()..].fill(0.0);
    }
}
