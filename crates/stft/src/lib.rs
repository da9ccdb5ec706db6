//! Short-time Fourier analysis and synthesis.
//!
//! ```
//! use garchkit_stft::{Framing, Window};
//!
//! let signal: Vec<f32> = (0..1000).map(|n| (0.1 * n as f32).sin()).collect();
//! let framing = Framing::new(Window::Hamming, 512, 256)?;
//! let coefficients = framing.analyze(&signal);
//! assert_eq!(coefficients.dim(), (5, 257));
//!
//! let restored = framing.synthesize(coefficients.view(), signal.len());
//! assert!((restored[500] - signal[500]).abs() < 1e-5);
//! # Ok::<(), garchkit_stft::FramingError>(())
//! ```
//!
//! Coefficients are those of Cohen (2004), equation 6: not normalised, from DC up to Nyquist.
//! Windows are periodic, and synthesis is the least-squares overlap-add. A signal is preceded by
//! `frame_len − hop` zeros and followed by at least as many, so every sample is restored.
//!
//! [`Analyzer`] and [`Synthesizer`] do the work a hop at a time, and allocate nothing per frame.

mod cosine;
mod framing;
mod real_fft;
mod streaming;
mod whole;
mod window;

pub use cosine::CosineTransform;
pub use framing::{Framing, FramingError, MAX_FRAME_LEN};
pub use num_complex::Complex32;
pub use streaming::{Analyzer, Synthesizer};
pub use window::{UnknownWindow, Window};
