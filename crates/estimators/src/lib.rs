//! Speech enhancement by GARCH and decision-directed variance estimation.
//!
//! ```
//! use garchkit_estimators::{Options, enhance};
//!
//! let hum: Vec<f32> = (0..32_000).map(|n| 0.1 * (0.04 * n as f32).sin()).collect();
//! let cleaned = enhance(&hum, 16_000, 1, &Options::default())?;
//!
//! let energy = |samples: &[f32]| samples.iter().map(|x| x * x).sum::<f32>();
//! assert_eq!(cleaned.len(), hum.len());
//! assert!(energy(&cleaned) < 0.1 * energy(&hum));
//! # Ok::<(), garchkit_estimators::Error>(())
//! ```
//!
//! | To clean | Use |
//! |---|---|
//! | a recording in memory | [`enhance`] |
//! | a recording of any length, piece by piece | [`AlignedEnhancer`] |
//! | live audio, with no allocation | [`Enhancer`] |
//! | STFT coefficients, with or without the paper's oracles | [`estimate`] and [`oracle`] |
//!
//! | To add | Implement |
//! |---|---|
//! | a noise tracker, a speech variance estimator, a gain or a presence estimator | one of the [`parts`] |
//! | a method of another shape | [`SpectralEnhancer`], or [`GainEstimator`] for a real gain; then make it [`named`] |
//!
//! Throughout, σ² is the noise variance, λ the speech variance, ξ = λ/σ² and γ = |Y|²/σ², as in "the
//! slides": Cohen's WiSSAP 2016 lecture. "The paper", Cohen (2004), writes σ² for λ.

mod about;
mod algorithm;
pub mod bands;
mod chain;
mod composition;
mod error;
mod frame;
mod grid;
mod knowledge;
pub mod limits;
mod model;
pub mod named;
pub mod oracle;
pub mod parts;
mod real_gain;
pub mod recipe;
mod settings;
mod spectral;
mod spectrogram;
pub mod steered;
mod stream;
pub mod vector;
mod weighting;

pub use about::About;
pub use algorithm::{Algorithm, UnknownAlgorithm};
pub use chain::Chain;
pub use composition::Composition;
pub use error::Error;
pub use frame::Frame;
pub use grid::{Grid, enhancer_framing, fast_framing};
pub use knowledge::{Knowledge, ParameterSource};
pub use limits::{MAX_CHANNELS, RATES_HZ};
pub use model::{Model, ModelError};
pub use real_gain::{GainEstimator, RealGain};
pub use recipe::Recipe;
pub use settings::{Setting, Settings};
pub use spectral::{OPENING_SECONDS, SpectralEnhancer, filter_spectrogram};
pub use spectrogram::{Trace, estimate, trace};
pub use stream::{
    AlignedEnhancer, DEFAULT_MAX_ATTENUATION_DB, Enhancer, Options, Start, enhance, require_finite,
};
