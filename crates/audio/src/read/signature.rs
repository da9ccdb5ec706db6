//! Telling formats apart by their first bytes.

use std::io::{self, Read};

use super::foreign::{self, Foreign};
use super::id3;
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

/// The first bytes of a stream, after any ID3v2 tags.
pub(crate) struct Opening {
    pub bytes: Vec<u8>,
    /// The size of those tags.
    pub tag_bytes: u64,
}

impl Opening {
    /// Enough for every signature, and for the place where FLAC states its shape.
    const LEN: usize = 26;
    /// What is looked at when there is no such signature.
    const LONG_LEN: u64 = 1 << 16;

    pub(crate) fn read(source: &mut impl Read) -> io::Result<Self> {
        let (mut bytes, mut tag_bytes) = (Vec::with_capacity(2 * Self::LEN), 0);
        loop {
            let missing = Self::LEN - bytes.len();
            source.take(missing as u64).read_to_end(&mut bytes)?;
            let Some(size) = id3::leading_tag_bytes(&bytes) else {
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

    pub(crate) fn signature(&self) -> Result<Signature> {
        if let Some(outcome) = marked(&self.bytes) {
            return outcome;
        }
        match foreign::identify(&self.bytes) {
            Foreign::Recording(name) => Err(Error::Unsupported(name)),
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
        ([0xFF, 0xE0..=0xFD, ..], ..) => Signature::Mpeg,
        _ => return None,
    }))
}
