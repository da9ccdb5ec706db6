//! What every enhancer is: spectra in, spectra out.

use dyn_clone::DynClone;
use garchkit_stft::{Complex32, Framing};
use ndarray::{Array2, ArrayView2};

use crate::error::Error;

/// How much of a recording is heard before any of it is cleaned.
pub const OPENING_SECONDS: f32 = 1.5;

/// Estimates the speech in one frame after another. Streams, experiments and training all drive this.
///
/// A *frame* is the spectrum of each of the enhancer's channels, one after another. Only
/// [`prime`](Self::prime) and [`prime_with_noise`](Self::prime_with_noise) may allocate.
pub trait SpectralEnhancer: DynClone + Send + Sync {
    /// The STFT that makes its frames.
    fn framing(&self) -> &Framing;

    /// How many frames it hears past the one that it cleans.
    fn lookahead_frames(&self) -> usize {
        0
    }

    /// Learns from the first frames of a recording, which may hold speech, before it cleans them.
    /// They may come in several calls.
    fn prime(&mut self, _opening: &[Complex32]) {}

    /// Learns from frames of the noise alone. Returns whether they were enough to learn from.
    fn prime_with_noise(&mut self, _noise: &[Complex32]) -> bool {
        false
    }

    /// Hears the `newest` frame, and replaces `due`, the noisy frame from
    /// [`lookahead_frames`](Self::lookahead_frames) earlier, with the speech in it. Nothing is to be
    /// turned down by more than `least_gain`.
    fn process(&mut self, newest: &[Complex32], due: &mut [Complex32], least_gain: f32);

    /// Forgets all that it has heard.
    fn reset(&mut self);
}

dyn_clone::clone_trait_object!(SpectralEnhancer);

/// The speech in a whole spectrogram (frames × bins) of one channel at `rate_hz`. The enhancer is
/// first primed with the opening, and `after_frame` sees it after each frame has been cleaned.
pub fn filter_spectrogram<E: SpectralEnhancer + ?Sized>(
    enhancer: &mut E,
    noisy: ArrayView2<Complex32>,
    rate_hz: u32,
    mut after_frame: impl FnMut(usize, &E),
) -> Result<Array2<Complex32>, Error> {
    let (bins, hop) = (enhancer.framing().bins(), enhancer.framing().hop());
    Error::check_shape("spectrogram", noisy.shape(), &[noisy.nrows(), bins])?;
    let noisy = noisy.as_standard_layout();
    let mut speech = noisy.to_owned();
    let contiguous = "a standard layout is contiguous";
    let frames = noisy.as_slice().expect(contiguous);

    let leading_zeros = frames.iter().take_while(|&&y| y == Complex32::ZERO).count();
    let audible = &frames[leading_zeros / bins * bins..];
    let opening_frames = (OPENING_SECONDS * rate_hz as f32) as usize / hop;
    enhancer.prime(&audible[..audible.len().min(opening_frames * bins)]);

    let silence = vec![Complex32::ZERO; bins];
    let mut newest = frames.chunks(bins).chain(std::iter::repeat(&silence[..]));
    for frame in newest.by_ref().take(enhancer.lookahead_frames()) {
        enhancer.process(frame, &mut silence.clone(), 0.0);
    }
    let due = speech.as_slice_mut().expect(contiguous).chunks_mut(bins);
    for (index, (due, newest)) in due.zip(newest).enumerate() {
        enhancer.process(newest, due, 0.0);
        after_frame(index, enhancer);
    }
    Ok(speech)
}
