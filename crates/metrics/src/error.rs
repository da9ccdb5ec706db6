//! Why a pair of signals has no score.

use std::fmt;

use crate::SAMPLE_RATES_HZ;

/// Which of the two signals an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The reference.
    Clean,
    /// The signal under test.
    Processed,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Clean => "clean",
            Self::Processed => "processed",
        })
    }
}

/// Why a pair of signals has no score.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// The rate lies outside [`SAMPLE_RATES_HZ`].
    #[error(
        "a sample rate of {rate_hz} Hz is outside the supported {} to {} Hz",
        SAMPLE_RATES_HZ.start(),
        SAMPLE_RATES_HZ.end()
    )]
    UnsupportedRate { rate_hz: u32 },

    /// The signals cannot hold the band that the metric judges.
    #[error("needs a sample rate of at least {minimum_hz} Hz, not {rate_hz} Hz")]
    RateTooLow { rate_hz: u32, minimum_hz: u32 },

    /// A field of [`Settings`](crate::Settings) is out of range.
    #[error("`{name}` must be {expected}, not {value}")]
    InvalidSetting {
        name: &'static str,
        expected: &'static str,
        value: f64,
    },

    /// A sample or coefficient is NaN or infinite.
    #[error("the {role} signal holds NaN or infinity at index {index}")]
    NotFinite { role: Role, index: usize },

    /// The signals differ in length by more than a delay or a pause: see
    /// [`Alignment`](crate::Alignment).
    #[error(
        "the lengths differ by more than a delay or a pause: the clean signal has {clean} samples \
         and the processed one {processed}"
    )]
    LengthMismatch { clean: usize, processed: usize },

    /// No one delay brings the signals into step.
    #[error(
        "the delay changes, being {:.1} ms in one place and {:.1} ms in another, and only PESQ \
         follows that",
        delays_ms[0],
        delays_ms[1]
    )]
    VaryingDelay { delays_ms: [f64; 2] },

    /// The recordings differ in their numbers of channels, and neither is mono.
    #[error("the clean signal has {clean} channels, but the processed one has {processed}")]
    ChannelMismatch { clean: usize, processed: usize },

    /// The spectrograms differ in their numbers of (frames, bins).
    #[error(
        "the clean spectrogram has {clean:?} frames and bins, but the estimate has {processed:?}"
    )]
    ShapeMismatch {
        clean: (usize, usize),
        processed: (usize, usize),
    },

    /// The signal is empty or constant, or holds nothing in the band that the metric judges.
    #[error("the {role} signal is silent")]
    Silent { role: Role },

    /// The signals are shorter than the metric needs.
    #[error("needs at least {minimum_seconds:.3} s of audio, not {seconds:.3} s")]
    TooShort { seconds: f64, minimum_seconds: f64 },

    /// The signals are longer than the metric accepts.
    #[error("takes at most {maximum_seconds:.0} s of audio, not {seconds:.1} s")]
    TooLong { seconds: f64, maximum_seconds: f64 },

    /// The clean signal holds less speech than the metric needs, once its pauses are left out.
    #[error("needs at least {minimum_seconds:.2} s of speech in the clean signal")]
    TooLittleSpeech { minimum_seconds: f64 },

    /// The metric is taken on STFT coefficients: see [`ReferenceSpectrum`](crate::ReferenceSpectrum).
    #[error("`{metric}` is taken on STFT coefficients; for waveforms, use `lsd_waveform`")]
    NeedsCoefficients { metric: &'static str },

    /// The crate was compiled without the feature `pesq`.
    #[error("this build leaves PESQ out (the feature `pesq` is off)")]
    PesqNotBuilt,
}
