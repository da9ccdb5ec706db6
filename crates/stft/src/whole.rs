//! Analysis and synthesis of a whole signal.

use ndarray::{Array1, Array2, ArrayView2, aview_mut1};
use num_complex::Complex32;

use crate::{Analyzer, Framing, Synthesizer};

impl Framing {
    /// The coefficients of a whole signal, as frames × bins.
    pub fn analyze(&self, signal: &[f32]) -> Array2<Complex32> {
        let mut analyzer = Analyzer::new(self);
        let mut coefficients = Array2::zeros((self.frame_count(signal.len()), self.bins()));
        let mut hops = signal.chunks(self.hop());
        for mut row in coefficients.rows_mut() {
            let spectrum = row
                .as_slice_mut()
                .expect("a new array's rows are contiguous");
            analyzer.process(hops.next().unwrap_or_default(), spectrum);
        }
        coefficients
    }

    /// The first `sample_count` samples of the signal whose analysis lies nearest to
    /// `coefficients`. Samples past the last frame are zero.
    ///
    /// # Panics
    /// If a row does not hold [`Framing::bins`] coefficients.
    pub fn synthesize(
        &self,
        coefficients: ArrayView2<Complex32>,
        sample_count: usize,
    ) -> Array1<f32> {
        assert_eq!(coefficients.ncols(), self.bins(), "bins in a frame");
        let mut synthesizer = Synthesizer::new(self);
        let mut spectrum = vec![Complex32::ZERO; self.bins()];
        let mut signal = vec![0.0; self.frame_count(sample_count) * self.hop()];
        for (row, hop) in coefficients
            .rows()
            .into_iter()
            .zip(signal.chunks_exact_mut(self.hop()))
        {
            aview_mut1(&mut spectrum).assign(&row);
            synthesizer.process(&mut spectrum, hop);
        }
        signal.drain(..self.overlap());
        signal.truncate(sample_count);
        Array1::from(signal)
    }
}
