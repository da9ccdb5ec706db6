//! WAV headers: RIFF, big-endian RIFX, and RF64 or BW64 past 4 GB.

use super::riff::{read_chunk_body, read_chunk_header};
use std::io::Read;

use super::number;
use super::pcm::Layout;
use crate::{Encoding, Error, Result, Spec, Timecode};

/// Reads up to the first sample.
pub(super) fn read_header(source: &mut impl Read) -> Result<Layout> {
    let mut opening = [0; 12];
    source.read_exact(&mut opening)?;
    let big_endian = opening.starts_with(b"RIFX");
    let mut riff_bytes = number(&opening[4..8], big_endian);
    let mut header_bytes = opening.len() as u64;
    let (mut format, mut long_data_bytes, mut timecode) = (None, None, Timecode::default());

    let data_bytes = loop {
        let (id, size) = read_chunk_header(source, big_endian)?;
        header_bytes += 8;
        if &id == b"data" {
            break size;
        }
        let body = read_chunk_body(source, size)?;
        header_bytes += size.next_multiple_of(2);
        match &id {
            b"fmt " => format = Some(parse_format(&body, big_endian)?),
            b"ds64" if body.len() >= 16 => {
                riff_bytes = number(&body[..8], big_endian);
                long_data_bytes = Some(number(&body[8..16], big_endian));
            }
            _ => timecode.take_chunk(&id, body, big_endian),
        }
    };
    let (spec, low_byte_is_padding) =
        format.ok_or_else(|| Error::malformed("no `fmt ` chunk comes before the samples"))?;

    // A program that writes to a pipe declares about 2 GB (sox, arecord), 4 GB (ffmpeg), or as
    // RF64 nothing.
    let is_placeholder =
        |size| matches!(size, 0x7FFF_0000..=0x8000_0000 | 0xFFFF_0000..=0xFFFF_FFFF | u64::MAX);
    let (declared_bytes, is_placeholder) = match long_data_bytes {
        Some(size) if data_bytes == 0xFFFF_FFFF => (size, size == 0 || size == u64::MAX),
        _ => (data_bytes, is_placeholder(data_bytes)),
    };
    if !is_placeholder {
        spec.check_length(declared_bytes / spec.frame_bytes() as u64)?;
    }
    Ok(Layout {
        spec,
        big_endian,
        signed_bytes: false,
        low_byte_is_padding,
        header_bytes,
        declared_bytes,
        is_placeholder,
        riff_end: Some(riff_bytes.saturating_add(8)),
        timecode,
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
