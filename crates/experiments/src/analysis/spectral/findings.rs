//! What the spectral analysis saves.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::statistics::Sampling;

/// The correlations of one kind of signal. `T` is one utterance's value, or the corpus' [`Mean`].
#[derive(Serialize, Deserialize)]
pub struct Correlations<T> {
    /// By sequence, then by lag from 0.
    pub sequences: Vec<Vec<T>>,
    /// ρ(1) of the magnitude, by bin.
    pub by_bin: Vec<T>,
    /// ρ(1) of the magnitude, by frequency and then by overlap.
    pub by_overlap: Vec<Vec<T>>,
    /// Successive magnitudes, in dB relative to their utterance's RMS in that bin.
    pub pairs_db: Vec<(f32, f32)>,
}

/// A mean over the utterances that have a value, with its interval.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Mean {
    pub value: Option<f32>,
    pub interval: Option<(f32, f32)>,
}

#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub sample: String,
    /// Of any of the means.
    #[serde(default = "sampling_of_speakers")]
    pub samplings: BTreeSet<Sampling>,
    pub speech: Correlations<Mean>,
    pub noise: Correlations<Mean>,
}

/// What findings that do not say were computed with.
fn sampling_of_speakers() -> BTreeSet<Sampling> {
    [Sampling::Speakers].into()
}
