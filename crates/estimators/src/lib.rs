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
//! Throughout, σ² is the noise variance, λ the speech variance, ξ = λ/σ² and γ = |Y|²/σ².
//! "The paper" is Cohen (2004), and "the slides" are his WiSSAP 2016 lecture.

mod algorithm;
mod bands;
mod blind;
mod chain;
mod decision_directed;
mod error;
mod frame;
mod garch;
mod kernel;
pub mod oracle;
mod spectrogram;
mod steered;
mod stream;

/// The parts of the enhancer that `garchkit-train` shares, so that it trains what is run. They may
/// change in any release.
#[doc(hidden)]
pub mod training {
    pub use crate::{
        bands::{BandMatrix, Bands},
        blind::{NoiseTracker, Recipe},
        chain::Chain,
        frame::{Frame, Grid},
        steered::{
            CONTROL_RANGES, Controls, FEATURES, FeatureExtractor, HIDDEN, LAYER_SHAPES, LOG_LIMIT,
            LOOKAHEAD_FRAMES, NETWORK_BINS, Network, OUTPUTS, SteeredBins, control_bands,
            corrected_gain, steer, update_state,
        },
        stream::OPENING_SECONDS,
    };
}

pub use algorithm::{Algorithm, Classical, Criterion, UnknownAlgorithm, VarianceEstimator};
pub use chain::Settings;
pub use error::Error;
pub use garchkit_garch_model::spectral::Prior;
pub use spectrogram::{Knowledge, ParameterSource, PresenceSource, Trace, estimate, trace};
pub use steered::{Model, ModelError};
pub use stream::{
    AlignedEnhancer, DEFAULT_MAX_ATTENUATION_DB, Enhancer, MAX_CHANNELS, Options, RATES_HZ, Start,
    enhance, enhancer_framing, require_finite,
};
