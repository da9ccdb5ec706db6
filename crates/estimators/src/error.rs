//! What can be wrong with a request to enhance.

use crate::limits::{MAX_CHANNELS, RATES_HZ};

/// A setting or an input that was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The sample rate is outside [`RATES_HZ`].
    #[error("the sample rate must be from {} to {} Hz, not {} Hz", RATES_HZ.start(), RATES_HZ.end(), .0)]
    Rate(u32),
    /// There are no channels, or over [`MAX_CHANNELS`].
    #[error("there must be from 1 to {MAX_CHANNELS} channels, not {0}")]
    Channels(usize),
    /// The attenuation limit is negative or not a number.
    #[error("the attenuation limit must be 0 dB or more, not {0}")]
    Attenuation(f32),
    /// A model was given to an algorithm that it was not made for.
    #[error("this model file is for {made_for}, not for `{algorithm}`")]
    WrongModel {
        /// What it was made for.
        made_for: String,
        /// The algorithm's id.
        algorithm: String,
    },
    /// A recipe holds a coefficient that no part takes.
    #[error("the recipe has a coefficient `{name}`, which `{algorithm}` does not use")]
    UnknownCoefficient {
        /// Its key.
        name: String,
        /// The algorithm's id.
        algorithm: String,
    },
    /// A part is an oracle, and its data is missing.
    #[error("an oracle needs the {0}, which was not given")]
    NoOracle(&'static str),
    /// The channels are not all equally long.
    #[error("{samples} interleaved samples do not divide among {channels} channels")]
    RaggedChannels {
        /// Samples in all.
        samples: usize,
        /// Channels.
        channels: usize,
    },
    /// A sample is infinite or not a number.
    #[error("sample {sample} of channel {channel} is {value} (counting both from 0)")]
    NotFinite {
        /// Its position in its channel.
        sample: usize,
        /// Its channel.
        channel: usize,
        /// The sample.
        value: f32,
    },
    /// The noise sample is too short, or holds only digital silence.
    #[error("the noise sample must hold at least 0.1 s that is not digital silence")]
    NoNoise,
    /// An oracle's shape is not that of the coefficients.
    #[error("the shape of the {what} is {actual:?}, but {expected:?} is needed")]
    Shape {
        /// The array at fault.
        what: &'static str,
        /// The shape that it should have.
        expected: Vec<usize>,
        /// The shape that it has.
        actual: Vec<usize>,
    },
}

impl Error {
    pub(crate) fn check_shape(
        what: &'static str,
        actual: &[usize],
        expected: &[usize],
    ) -> Result<(), Self> {
        if actual == expected {
            return Ok(());
        }
        Err(Self::Shape {
            what,
            expected: expected.to_vec(),
            actual: actual.to_vec(),
        })
    }
}
