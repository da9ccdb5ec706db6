//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

use crate::{MAX_CHANNELS, MAX_HOURS, MAX_LOADED_SAMPLES, SAMPLE_RATES_HZ, Spec};

/// The result of this crate's calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why audio could not be read, written or mixed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another error, with the file or folder that it concerns.
    #[error("{}: {cause}", path.display())]
    At {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong there.
        cause: Box<Error>,
    },
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The input holds no bytes.
    #[error("it is empty, without even a header")]
    Empty,
    /// The content is not recognisably a recording.
    #[error("not WAV, FLAC, NIST SPHERE, MP3, Ogg Vorbis or M4A audio")]
    UnknownFormat,
    /// The content is a video, or another container, that holds no sound.
    #[error("it has no sound track")]
    NoAudioTrack,
    /// The named format or encoding was recognised, and is not handled.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// The content breaks the rules of its format.
    #[error("damaged audio: {0}")]
    Malformed(String),
    /// The rate, channels or depth change within the recording.
    #[error(
        "it changes from {from} to {to} at {seconds:.3} s; ffmpeg can convert it to one format"
    )]
    FormatChange {
        /// The format at the start.
        from: Spec,
        /// The format that follows it.
        to: Spec,
        /// The time of the change.
        seconds: f64,
    },
    /// The channel count is zero or past [`MAX_CHANNELS`].
    #[error("{0} channels; the limit is 1 to {MAX_CHANNELS}")]
    Channels(u64),
    /// The rate is outside [`SAMPLE_RATES_HZ`].
    #[error("a sample rate of {0} Hz; the limit is {low} to {high} Hz", low = SAMPLE_RATES_HZ.start(), high = SAMPLE_RATES_HZ.end())]
    SampleRate(u64),
    /// The header claims more hours than [`MAX_HOURS`].
    #[error("the header claims {0} hours of audio; the limit is {MAX_HOURS}")]
    Length(u64),
    /// The audio is past [`MAX_LOADED_SAMPLES`], so it can only be streamed.
    #[error("too long to hold in memory; the limit is {MAX_LOADED_SAMPLES} samples")]
    TooLongToLoad,
    /// A sample is NaN or infinite.
    #[error("sample {frame} of channel {channel} (at {seconds:.3} s) is {value}")]
    NotFinite {
        /// The frame, counted from 0.
        frame: u64,
        /// The channel, counted from 1.
        channel: usize,
        /// The frame's time.
        seconds: f64,
        /// What stands there.
        value: f32,
    },
    /// A folder holds no audio.
    #[error(
        "no audio files (WAV, FLAC, NIST SPHERE, MP3, Ogg Vorbis or M4A) in or below this folder"
    )]
    NoAudioFiles,
    /// No mixture has the signal-to-noise ratio asked for.
    #[error("cannot mix: {0}")]
    Unmixable(&'static str),
}

impl Error {
    /// Names the file or folder that the error concerns.
    pub(crate) fn at(self, path: &Path) -> Self {
        Self::At {
            path: path.to_owned(),
            cause: Box::new(self),
        }
    }

    pub(crate) fn malformed(what: impl Into<String>) -> Self {
        Self::Malformed(what.into())
    }

    pub(crate) fn unsupported(name: impl Into<String>) -> Self {
        Self::Unsupported(name.into())
    }

    /// Reads an early end of input as what it means while a header is being parsed.
    pub(crate) fn in_header(self) -> Self {
        match self {
            Self::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Self::malformed("it ends before the samples begin")
            }
            other => other,
        }
    }
}
