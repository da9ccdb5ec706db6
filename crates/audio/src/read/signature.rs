//! Telling formats apart by their first bytes.

use std::io::{self, Read};
use std::path::Path;

use super::foreign::{self, Foreign};
use super::scanner::id3v2_bytes;
use super::{flac, mpeg};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signature {
    Wav,
    Sphere,
    Flac,
    Ogg,
    Mp4,
    /// Bare MP3 or AAC frames.
    Mpeg,
}

impl Signature {
    /// The format to look for in a file whose opening is destroyed.
    pub(super) fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "mp3" | "aac" => Some(Self::Mpeg),
            "ogg" | "oga" => Some(Self::Ogg),
            "m4a" | "m4b" | "mp4" | "mov" => Some(Self::Mp4),
            "flac" => Some(Self::Flac),
            _ => None,
        }
    }
}

/// The first bytes of a stream, after any ID3v2 tags.
pub(crate) struct Opening {
    pub bytes: Vec<u8>,
    /// The size of those tags.
    pub tag_bytes: u64,
}

impl Opening {
    /// Enough for the signature of every format that is read.
    const LEN: usize = 16;
    /// What is looked at when there is no such signature.
    const LONG_LEN: u64 = 1 << 16;

    pub(crate) fn read(source: &mut impl Read) -> io::Result<Self> {
        let (mut bytes, mut tag_bytes) = (Vec::with_capacity(2 * Self::LEN), 0);
        loop {
            let missing = Self::LEN - bytes.len();
            source.take(missing as u64).read_to_end(&mut bytes)?;
            let Some(size) = id3v2_bytes(&bytes) else {
                if marked(&bytes).is_none() {
                    source.take(Self::LONG_LEN).read_to_end(&mut bytes)?;
                }
                return Ok(Self { bytes, tag_bytes });
            };
            let held = bytes.drain(..bytes.len().min(size as usize)).len() as u64;
            if held + io::copy(&mut source.take(size - held), &mut io::sink())? < size {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            tag_bytes += size;
        }
    }

    /// Whether it is neither text nor of any known format.
    pub(super) fn may_be_damaged(&self) -> bool {
        matches!(foreign::identify(&self.bytes), Foreign::Unknown)
    }

    pub(crate) fn signature(&self) -> Result<Signature> {
        if let Some(outcome) = marked(&self.bytes) {
            return outcome;
        }
        match foreign::identify(&self.bytes) {
            Foreign::Recording(name) => Err(Error::Unsupported(name)),
            // A capture of a broadcast starts in the middle of a frame.
            Foreign::Unknown if flac::holds_frames(&self.bytes) => Ok(Signature::Flac),
            Foreign::Unknown if mpeg::holds_frames(&self.bytes) => Ok(Signature::Mpeg),
            // Padding may come between a tag and the first frame.
            _ if self.tag_bytes > 0 => Ok(Signature::Mpeg),
            _ if self.bytes.is_empty() => Err(Error::Empty),
            Foreign::Other | Foreign::Unknown => Err(Error::UnknownFormat),
        }
    }
}

/// The format, if the first few bytes settle it.
fn marked(bytes: &[u8]) -> Option<Result<Signature>> {
    let word = |index: usize| bytes.get(4 * index..4 * index + 4).unwrap_or_default();
    Some(Ok(match (word(0), word(1), word(2)) {
        (b"RIFF" | b"RIFX" | b"RF64" | b"BW64", _, b"WAVE" | []) => Signature::Wav,
        (b"NIST", b"_1A\n", _) => Signature::Sphere,
        (b"fLaC", ..) => Signature::Flac,
        (b"OggS", ..) => Signature::Ogg,
        // HEIF, AVIF and Canon's raw pictures share the boxes of MP4.
        (_, b"ftyp", [b'h', b'e', ..] | b"mif1" | b"msf1" | b"avif" | b"avis" | b"crx ") => {
            return Some(Err(Error::UnknownFormat));
        }
        (_, b"ftyp", _) => Signature::Mp4,
        // Early QuickTime has no `ftyp`. A box's size, unlike the start of a sentence, is not text.
        (
            size,
            b"moov" | b"mdat" | b"wide" | b"free" | b"skip" | b"pnot" | b"styp" | b"moof",
            _,
        ) if size[0] == 0 || (word(1) == b"mdat" && str::from_utf8(bytes).is_err()) => {
            Signature::Mp4
        }
        _ if flac::opens_with_frame(bytes) => Signature::Flac,
        _ => return mpeg::check_opening(bytes).map(|outcome| outcome.map(|()| Signature::Mpeg)),
    }))
}
