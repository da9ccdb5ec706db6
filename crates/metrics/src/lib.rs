//! Objective measures of speech quality and intelligibility: segmental SNR, log-spectral
//! distortion, PESQ, STOI, ESTOI and SI-SDR.
//!
//! ```
//! use garchkit_metrics::{Metric, Reference};
//!
//! // Two seconds of a tone that swells and fades, and a copy with a hum 20 dB under it.
//! let tone = |hz: f32, n: usize| (std::f32::consts::TAU * hz * n as f32 / 16_000.0).sin();
//! let clean: Vec<f32> = (0..32_000).map(|n| tone(2.0, n) * tone(440.0, n)).collect();
//! let noisy: Vec<f32> = (0..32_000).map(|n| clean[n] + 0.0707 * tone(50.0, n)).collect();
//!
//! let reference = Reference::new(&clean, 16_000)?;
//! let comparison = reference.compare(&noisy)?;
//! assert!((comparison.score(Metric::SiSdr)? - 20.0).abs() < 0.1);
//! assert!(comparison.score(Metric::Stoi)? <= 1.0);
//! # Ok::<(), garchkit_metrics::Error>(())
//! ```
//!
//! A [`Reference`] computes what depends on the clean signal alone once, when a metric first needs
//! it, and threads can share it. The two distortions that are taken on STFT coefficients, before
//! synthesis, come from a [`ReferenceSpectrum`].
//!
//! A delay between the signals is found and taken out, as [`Alignment`] describes, and
//! [`Comparison::warnings`] names it. A [`Scorer`] takes recordings of any rates and channels, as
//! `garchkit score` does.
//!
//! A score is always a finite measurement. Where a metric is undefined, as on silence or on too
//! short a signal, the result is an [`Error`].
//!
//! # PESQ
//!
//! The ITU restricts the use of the PESQ algorithm (Recommendation P.862). Without the default
//! feature `pesq` none of it is compiled, and its two metrics give [`Error::PesqNotBuilt`].

mod alignment;
mod cache;
mod correlation;
mod description;
mod error;
mod lag;
mod lsd;
mod measures;
mod metric;
mod pair;
#[cfg(feature = "pesq")]
mod pesq;
mod rates;
mod recording;
mod reference;
mod resample;
mod settings;
mod signal;
mod snr;
mod spectrum;
mod stoi;
mod vector;
mod warning;

pub use alignment::Alignment;
pub use error::{Error, Role};
pub use lag::MAX_DELAY_SECONDS;
pub use lsd::ReferenceSpectrum;
pub use metric::{Metric, UnknownMetric};
pub use rates::SAMPLE_RATES_HZ;
pub use recording::{Recording, Scorer, Scores};
pub use reference::{Comparison, Reference};
pub use settings::{Setting, Settings};
pub use warning::Warning;
