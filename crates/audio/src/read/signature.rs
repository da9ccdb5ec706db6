//! Telling formats apart by their first bytes.

use std::io::{self, Read};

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

    pub(crate) fn read(source: &mut impl Read) -> io::Result<Self> {
        let (mut bytes, mut tag_bytes) = (Vec::with_capacity(2 * Self::LEN), 0);
        loop {
            let missing = Self::LEN - bytes.len();
            source.take(missing as u64).read_to_end(&mut bytes)?;
            let Some(size) = id3::leading_tag_bytes(&bytes) else {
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
        let unsupported = |name: &str| Err(Error::Unsupported(name.to_owned()));
        let word = |index: usize| self.bytes.get(4 * index..4 * index + 4).unwrap_or_default();
        match (word(0), word(1), word(2)) {
            (b"RIFF" | b"RIFX" | b"RF64" | b"BW64", _, b"WAVE" | []) => Ok(Signature::Wav),
            (b"NIST", ..) => Ok(Signature::Sphere),
            (b"fLaC", ..) => Ok(Signature::Flac),
            (b"OggS", ..) => Ok(Signature::Ogg),
            (_, b"ftyp", _) => Ok(Signature::Mp4),
            ([0xFF, 0xE0..=0xFD, ..], ..) => Ok(Signature::Mpeg),
            (b"FORM", _, b"AIFF" | b"AIFC") => unsupported("AIFF"),
            (b"riff", ..) => unsupported("Wave64"),
            (b"caff", ..) => unsupported("Core Audio Format"),
            (b".snd", ..) => unsupported("Sun AU"),
            (b"ajkg", ..) => unsupported("shorten compression"),
            (b"\x1A\x45\xDF\xA3", ..) => unsupported("Matroska or WebM"),
            // Padding may come between a tag and the first frame.
            _ if self.tag_bytes > 0 => Ok(Signature::Mpeg),
            _ if self.bytes.is_empty() => Err(Error::Empty),
            _ => Err(Error::UnknownFormat),
        }
    }
}
