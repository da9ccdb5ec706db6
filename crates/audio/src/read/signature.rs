//! Telling formats apart by their first bytes.

use std::io::{self, Read};

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signature {
    Wav,
    Sphere,
    Flac,
    Ogg,
    Mp4,
    /// Bare MPEG audio frames, or whatever follows an ID3 tag.
    Mpeg,
}

impl Signature {
    /// Reads the bytes that [`Signature::of`] looks at, and those in which FLAC states its shape.
    pub(crate) fn read_opening(source: &mut impl Read) -> io::Result<Vec<u8>> {
        let mut opening = Vec::with_capacity(32);
        source.take(26).read_to_end(&mut opening)?;
        Ok(opening)
    }

    pub(crate) fn of(opening: &[u8]) -> Result<Self> {
        let unsupported = |name: &str| Err(Error::Unsupported(name.to_owned()));
        let word = |index: usize| opening.get(4 * index..4 * index + 4).unwrap_or_default();
        match (word(0), word(1), word(2)) {
            (b"RIFF" | b"RIFX" | b"RF64" | b"BW64", _, b"WAVE" | []) => Ok(Self::Wav),
            (b"NIST", ..) => Ok(Self::Sphere),
            (b"fLaC", ..) => Ok(Self::Flac),
            (b"OggS", ..) => Ok(Self::Ogg),
            (_, b"ftyp", _) => Ok(Self::Mp4),
            ([b'I', b'D', b'3', _] | [0xFF, 0xE0..=0xFD, ..], ..) => Ok(Self::Mpeg),
            (b"FORM", _, b"AIFF" | b"AIFC") => unsupported("AIFF"),
            (b"riff", ..) => unsupported("Wave64"),
            (b"caff", ..) => unsupported("Core Audio Format"),
            (b".snd", ..) => unsupported("Sun AU"),
            (b"ajkg", ..) => unsupported("shorten compression"),
            (b"\x1A\x45\xDF\xA3", ..) => unsupported("Matroska or WebM"),
            _ if opening.is_empty() => Err(Error::Empty),
            _ => Err(Error::UnknownFormat),
        }
    }
}
