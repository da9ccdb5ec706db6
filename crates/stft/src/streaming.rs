//! Analysis and synthesis a hop at a time.

use crate::{Complex32, Framing};

/// Turns each hop of a signal into the spectrum of the frame that ends with it.
#[derive(Clone, Debug)]
pub struct Analyzer {
    framing: Framing,
    window_energy: f32,
    frame: Vec<f32>,
    windowed: Vec<f32>,
    scratch: Vec<Complex32>,
}

impl Analyzer {
    /// An analyzer that has heard only zeros.
    pub fn new(framing: &Framing) -> Self {
        Self {
            framing: framing.clone(),
            window_energy: framing.analysis_window.iter().map(|w| w * w).sum(),
            frame: vec![0.0; framing.frame_len()],
            windowed: framing.forward.make_input_vec(),
            scratch: framing.forward.make_scratch_vec(),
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
        let mean = self.weighted_mean();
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
    fn weighted_mean(&mut self) -> f32 {
        let origin = self.frame[0];
        let window = self.framing.analysis_window.iter();
        for ((term, sample), weight) in self.windowed.iter_mut().zip(&self.frame).zip(window) {
            *term = (sample - origin) * weight * weight;
        }
        origin + ndarray::aview1(&self.windowed).sum() / self.window_energy
    }

    fn transform(&mut self, offset: f32, spectrum: &mut [Complex32]) {
        let window = self.framing.analysis_window.iter();
        for ((windowed, sample), weight) in self.windowed.iter_mut().zip(&self.frame).zip(window) {
            *windowed = (sample - offset) * weight;
        }
        (self.framing.forward)
            .process_with_scratch(&mut self.windowed, spectrum, &mut self.scratch)
            .expect("the spectrum holds one coefficient for each bin");
    }
}

/// Turns each spectrum into a hop of signal, [`Framing::overlap`] samples behind the analysis.
#[derive(Clone, Debug)]
pub struct Synthesizer {
    framing: Framing,
    overlapped: Vec<f32>,
    frame: Vec<f32>,
    scratch: Vec<Complex32>,
}

impl Synthesizer {
    /// A synthesizer that has been given only zeros.
    pub fn new(framing: &Framing) -> Self {
        Self {
            framing: framing.clone(),
            overlapped: vec![0.0; framing.frame_len()],
            frame: framing.inverse.make_output_vec(),
            scratch: framing.inverse.make_scratch_vec(),
        }
    }

    /// Forgets the past.
    pub fn reset(&mut self) {
        self.overlapped.fill(0.0);
    }

    /// Adds a frame and writes the hop that it completes. `spectrum` is used as scratch space.
    /// The imaginary parts at DC and Nyquist, which no real signal has, are ignored.
    ///
    /// # Panics
    /// If `spectrum` or `hop` has the wrong length.
    pub fn process(&mut self, spectrum: &mut [Complex32], hop: &mut [f32]) {
        self.process_centred(spectrum, 0.0, hop);
    }

    /// The inverse of [`Analyzer::process_centred`]: puts `mean` back into the frame.
    pub fn process_centred(&mut self, spectrum: &mut [Complex32], mean: f32, hop: &mut [f32]) {
        let framing = &self.framing;
        spectrum[0].im = 0.0;
        if framing.frame_len().is_multiple_of(2) {
            spectrum[framing.bins() - 1].im = 0.0;
        }
        (framing.inverse)
            .process_with_scratch(spectrum, &mut self.frame, &mut self.scratch)
            .expect("the spectrum holds one coefficient for each bin");

        let offset = mean * framing.frame_len() as f32;
        let windows = framing
            .analysis_window
            .iter()
            .zip(framing.synthesis_window.iter());
        let frames = self.overlapped.iter_mut().zip(&self.frame);
        for ((sum, sample), (analysis, synthesis)) in frames.zip(windows) {
            *sum += (sample + offset * analysis) * synthesis;
        }
        hop.copy_from_slice(&self.overlapped[..framing.hop()]);
        self.overlapped.copy_within(framing.hop().., 0);
        self.overlapped[framing.overlap()..].fill(0.0);
    }
}
