//! The shape of a stream of audio, and the limits on it.

use std::fmt;
use std::ops::RangeInclusive;

/// The most channels that are read or written.
pub const MAX_CHANNELS: usize = 64;
/// The sample rates that are read, written and resampled.
pub const SAMPLE_RATES_HZ: RangeInclusive<u32> = 1_000..=768_000;
/// The longest audio that a header may claim. A stream that claims no length has no limit.
pub const MAX_HOURS: u64 = 240;
/// The most samples that are held in memory at once: 2 GiB, or nine hours of 16 kHz mono.
pub const MAX_LOADED_SAMPLES: usize = 1 << 29;

/// How one sample is stored. Depths in between, such as 20 bits, count as the next one up, and
/// lossy formats, which have no depth, as `Int16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// 8-bit integers.
    Int8,
    /// 16-bit integers.
    Int16,
    /// 24-bit integers.
    Int24,
    /// 32-bit integers.
    Int32,
    /// Single-precision floating point.
    Float32,
    /// Double-precision floating point.
    Float64,
    /// G.711 µ-law.
    MuLaw,
    /// G.711 A-law.
    ALaw,
}

impl Encoding {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Int8 | Self::MuLaw | Self::ALaw => 1,
            Self::Int16 => 2,
            Self::Int24 => 3,
            Self::Int32 | Self::Float32 => 4,
            Self::Float64 => 8,
        }
    }

    /// Whether samples are floating point, and so may lie past full scale.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MuLaw => f.write_str("µ-law"),
            Self::ALaw => f.write_str("A-law"),
            Self::Float32 | Self::Float64 => write!(f, "{}-bit float", 8 * self.bytes()),
            _ => write!(f, "{}-bit", 8 * self.bytes()),
        }
    }
}

/// Rate, channels and depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    /// Frames per second.
    pub sample_rate_hz: u32,
    /// Samples per frame.
    pub channels: usize,
    /// How samples are stored.
    pub encoding: Encoding,
    /// The loudspeaker of each channel, as WAV's `dwChannelMask`; 0 where none is stated.
    pub speaker_mask: u32,
}

impl Spec {
    /// A spec that assigns no loudspeakers.
    pub fn new(sample_rate_hz: u32, channels: usize, encoding: Encoding) -> Self {
        Self {
            sample_rate_hz,
            channels,
            encoding,
            speaker_mask: 0,
        }
    }

    pub(crate) fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.sample_rate_hz)
    }

    /// Bytes per uncompressed frame.
    pub(crate) fn frame_bytes(&self) -> usize {
        self.channels * self.encoding.bytes()
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} Hz {} ", self.sample_rate_hz, self.encoding)?;
        match self.channels {
            1 => f.write_str("mono"),
            2 => f.write_str("stereo"),
            channels => write!(f, "in {channels} channels"),
        }
    }
}
