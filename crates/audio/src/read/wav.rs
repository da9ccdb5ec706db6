//! WAV headers: RIFF, big-endian RIFX, and RF64 or BW64 past 4 GB.

use std::io::{self, Read};

use super::number;
use super::pcm::{Extent, Layout};
use crate::{Encoding, Error, Result, Spec};

/// Up to this many bytes after a file's declared end are padding, not audio.
const MAX_PADDING_BYTES: u64 = 4096;

/// Reads up to the first sample. `file_bytes` is the size of the file, unless it is a pipe.
pub(super) fn read_header(source: &mut impl Read, file_bytes: Option<u64>) -> Result<Layout> {
    let mut opening = [0; 12];
    source.read_exact(&mut opening)?;
    let big_endian = opening.starts_with(b"RIFX");
    let mut riff_bytes = number(&opening[4..8], big_endian);
    let mut position = opening.len() as u64;
    let (mut format, mut long_data_bytes) = (None, None);

    let data_bytes = loop {
        let mut header = [0; 8];
        source.read_exact(&mut header)?;
        position += 8;
        let (id, size) = (&header[..4], number(&header[4..], big_endian));
        if id == b"data" {
            break size;
        }
        let mut chunk = source.by_ref().take(size + size % 2);
        let mut body = Vec::new();
        chunk.by_ref().take(size.min(40)).read_to_end(&mut body)?;
        io::copy(&mut chunk, &mut io::sink())?;
        if chunk.limit() > 0 {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        position += size + size % 2;
        match id {
            b"fmt " => format = Some(parse_format(&body, big_endian)?),
            b"ds64" if body.len() >= 16 => {
                riff_bytes = number(&body[..8], big_endian);
                long_data_bytes = Some(number(&body[8..16], big_endian));
            }
            _ => {}
        }
    };
    let (spec, low_byte_is_padding) =
        format.ok_or_else(|| Error::malformed("no `fmt ` chunk comes before the samples"))?;

    let declared_bytes = long_data_bytes
        .filter(|_| data_bytes == 0xFFFF_FFFF)
        .unwrap_or(data_bytes);
    // A program that writes to a pipe declares about 2 GB (sox, arecord), 4 GB (ffmpeg) or nothing.
    let is_unknown =
        |size| matches!(size, 0 | 0x7FFF_0000..=0x8000_0000 | 0xFFFF_0000..=0xFFFF_FFFF | u64::MAX);
    let is_placeholder = is_unknown(declared_bytes);
    if !is_placeholder {
        spec.check_length(declared_bytes / spec.frame_bytes() as u64)?;
    }
    let riff_end = riff_bytes.saturating_add(8);
    let data_end = position.saturating_add(declared_bytes);
    let chunks_follow = !is_unknown(riff_bytes) && riff_end >= data_end.saturating_add(8);
    let may_run_on = match file_bytes {
        None => !chunks_follow,
        Some(size) if is_placeholder => !chunks_follow && size > data_end,
        Some(size) => size > riff_end.max(data_end).saturating_add(MAX_PADDING_BYTES),
    };
    let available_bytes = file_bytes.map(|size| size.saturating_sub(position));
    let extent = Extent {
        declared_bytes,
        is_placeholder,
        may_run_on,
        available_bytes,
    };
    Ok(Layout {
        spec,
        big_endian,
        signed_bytes: false,
        low_byte_is_padding,
        extent,
    })
}

/// Parses a `fmt ` chunk. The flag says that 24 bits are stored in 32.
fn parse_format(body: &[u8], big_endian: bool) -> Result<(Spec, bool)> {
    let field = |offset: usize, width: usize| {
        let bytes = body.get(offset..offset + width);
        let bytes = bytes.ok_or_else(|| Error::malformed("the `fmt ` chunk is too short"));
        bytes.map(|bytes| number(bytes, big_endian))
    };
    let (channels, rate_hz, frame_bytes, bits) =
        (field(2, 2)?, field(4, 4)?, field(12, 2)?, field(14, 2)?);
    let (tag, valid_bits, speaker_mask) = match field(0, 2)? {
        // WAVE_FORMAT_EXTENSIBLE: the real tag opens the sub-format's GUID.
        0xFFFE => (field(24, 4)?, field(18, 2)?, field(20, 4)? as u32),
        tag => (tag, bits, 0),
    };
    let unsupported = |name: &str| Err(Error::Unsupported(format!("{name} in WAV")));
    let encoding = match (tag, bits) {
        (0x01, _) => Encoding::integer(bits)?,
        (0x03, 32) => Encoding::Float32,
        (0x03, 64) => Encoding::Float64,
        (0x03, _) => return unsupported(&format!("{bits}-bit floating point")),
        (0x06, _) => Encoding::ALaw,
        (0x07, _) => Encoding::MuLaw,
        (0x02, _) => return unsupported("Microsoft ADPCM"),
        (0x11, _) => return unsupported("IMA ADPCM"),
        (0x31, _) => return unsupported("GSM 6.10"),
        (0x50 | 0x55, _) => return unsupported("MPEG audio"),
        _ => return unsupported(&format!("the encoding with format tag {tag:#06x}")),
    };
    let spec = Spec {
        speaker_mask,
        ..Spec::checked(rate_hz, channels, encoding)?
    };
    if frame_bytes != spec.frame_bytes() as u64 {
        // Nothing says at which end of a wider word the sample lies.
        return unsupported(&format!(
            "{encoding} PCM with {channels} samples in {frame_bytes} bytes"
        ));
    }
    Ok((spec, encoding == Encoding::Int32 && valid_bits == 24))
}
