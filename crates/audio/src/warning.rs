//! What is worth telling the user although the work went on.

use std::fmt;

use crate::Encoding;

/// A flaw in audio that was read all the same, or something that an output does not keep.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// The audio, or one of several files joined end to end, ends early.
    CutShort {
        /// Frames that were there.
        frames: u64,
        /// Their length.
        seconds: f64,
        /// Frames that the header promised, if it did.
        declared_frames: Option<u64>,
    },
    /// There is more audio than the header says, and all of it was read.
    RunsOn {
        /// Frames that were there.
        frames: u64,
        /// Frames that the header gave.
        declared_frames: u64,
    },
    /// Audio is damaged or missing, and silence keeps the timing.
    Hole {
        /// Where the silence starts.
        start_seconds: f64,
        /// Where it ends.
        end_seconds: f64,
        /// The format has no timestamps, so what follows may be early or late.
        is_estimated: bool,
    },
    /// Bytes that could not be read as audio, and whose length in time is unknown or nil.
    PassedOver {
        /// How many.
        bytes: u64,
        /// Where they lay.
        seconds: f64,
    },
    /// Flaws past those that are listed one by one.
    MoreFlaws(u64),
    /// The file has several sound tracks.
    OtherTracks {
        /// The one that was read.
        read: String,
        /// The others.
        others: Vec<String>,
    },
    /// A pipe brought its timecode after its samples.
    TimecodeTooLate,
    /// Floating point was written as integers.
    Rounded {
        /// What was given.
        from: Encoding,
        /// What was stored.
        to: Encoding,
    },
    /// So many samples lay past full scale, and were held to it.
    Clipped(u64),
    /// FLAC has no place for the named part of a Broadcast WAV file.
    NotInFlac(&'static str),
}

impl Warning {
    /// For a file with the named sound tracks, if there are several.
    pub(crate) fn other_tracks(mut names: Vec<String>, read_index: usize) -> Option<Self> {
        let read = names.remove(read_index);
        (!names.is_empty()).then_some(Self::OtherTracks {
            read,
            others: names,
        })
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CutShort { frames, seconds, declared_frames } => {
                write!(f, "cut short or damaged at {seconds:.3} s")?;
                match declared_frames {
                    Some(declared) => write!(f, ": it holds {frames} of the {declared} samples that it declares"),
                    None => write!(f, ", after {frames} samples"),
                }
            }
            Self::RunsOn { frames, declared_frames } => {
                write!(f, "its header declares {declared_frames} samples, but it holds {frames}: all were read")
            }
            Self::Hole { start_seconds, end_seconds, is_estimated } => {
                write!(f, "damaged or missing from {start_seconds:.3} to {end_seconds:.3} s: silence takes its place")?;
                f.write_str(if *is_estimated { ", and its length is an estimate" } else { "" })
            }
            Self::PassedOver { bytes, seconds } => {
                write!(f, "{bytes} bytes at {seconds:.3} s could not be read as audio, and were passed over")
            }
            Self::MoreFlaws(count) => write!(f, "further flaws, not listed: {count}"),
            Self::OtherTracks { read, others } => {
                write!(f, "of its sound tracks, {read} was read; left out: {}", others.join(", "))
            }
            Self::TimecodeTooLate => f.write_str(
                "its `bext` or iXML chunk follows the samples, too late in a pipe, and is lost: name the file instead",
            ),
            Self::Rounded { from, to } => {
                write!(f, "FLAC cannot hold {from} samples, so they are rounded to {to} integers")
            }
            Self::Clipped(count) => write!(f, "samples clipped at full scale: {count}"),
            Self::NotInFlac(what) => write!(f, "FLAC has no place for {what}: write WAV to keep it"),
        }
    }
}
