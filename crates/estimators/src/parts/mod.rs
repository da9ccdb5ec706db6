//! The four parts that the slides say an estimator needs, and the known choices for each.
//!
//! | Part | Gives | Choices |
//! |---|---|---|
//! | [`NoiseVariance`] | σ² | [`noise::ALL`] |
//! | [`SpeechVariance`] | ξ = λ/σ² | [`speech_variance::ALL`] |
//! | [`Gain`] | the gain, given that speech is present | [`gain::ALL`] |
//! | [`Presence`] | the probability that it is | [`presence::ALL`] |
//!
//! They run in that order, once a frame, each on all bins. A new choice is one file, which implements
//! the trait and describes itself in a `PART`, and an entry in the list. It may also live in another
//! crate: a [`Composition`](crate::Composition) takes any `PART`.
//!
//! Every array holds a value for each bin, and is padded to whole vectors of sixteen. A part may loop
//! over the padding too, or leave it alone.

mod band_mean;
mod band_snr;
mod contract;
pub mod equations;
mod estimates;
pub mod gain;
pub mod noise;
pub mod presence;
pub mod speech_variance;
mod tracking;

pub use contract::{
    Averaging, Build, Gain, GainPart, NoisePart, NoiseVariance, Presence, PresencePart, Setup,
    SpeechVariance, SpeechVariancePart,
};
pub use estimates::Estimates;
pub use tracking::NoiseTracking;
