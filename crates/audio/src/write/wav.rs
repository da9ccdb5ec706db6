//! WAV output, which becomes RF64 (EBU Tech 3306) past 4 GB.

use audio_codec_algorithms::{encode_alaw, encode_ulaw};

use super::Encoder;
use super::quantize::{append, pack, quantize};
use crate::{Encoding, Error, Result, Spec, Timecode};

/// The most sample bytes that leave room for the format's chunks within RIFF's 32-bit size.
const MAX_RIFF_DATA_BYTES: u64 = 0xFFFF_0000 - 1;
/// Stands in a 32-bit field for a size that is unknown or given in `ds64`.
const NO_SIZE: u32 = u32::MAX;
/// What follows the format tag in the GUID of an extensible format.
const GUID_TAIL: &[u8] = b"\x00\x00\x00\x00\x10\x00\x80\x00\x00\xAA\x00\x38\x9B\x71";
/// So many integers stay in the fastest cache between rounding and packing.
const PIECE_SAMPLES: usize = 2048;

pub(super) struct WavEncoder {
    spec: Spec,
    expected_frames: Option<u64>,
    timecode: Timecode,
    integers: Vec<i32>,
}

impl WavEncoder {
    pub(super) fn new(spec: Spec, expected_frames: Option<u64>, timecode: Timecode) -> Self {
        Self {
            spec,
            expected_frames,
            timecode,
            integers: Vec::new(),
        }
    }

    fn data_bytes(&self, frames: u64) -> u64 {
        frames.saturating_mul(self.spec.frame_bytes() as u64)
    }

    fn encode_piece(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> u64 {
        let (encoding, integers) = (self.spec.encoding, &mut self.integers);
        integers.clear();
        let saturated = match encoding {
            Encoding::Float32 | Encoding::Float64 => 0,
            Encoding::MuLaw | Encoding::ALaw => quantize(samples, 16, integers),
            _ => quantize(samples, 8 * encoding.bytes(), integers),
        };
        match encoding {
            Encoding::Int8 => append(bytes, integers, |value| [value as u8 ^ 128]),
            Encoding::Int16 | Encoding::Int24 | Encoding::Int32 => {
                pack(integers, encoding.bytes(), bytes)
            }
            Encoding::Float32 => append(bytes, samples, f32::to_le_bytes),
            Encoding::Float64 => append(bytes, samples, |value| f64::from(value).to_le_bytes()),
            Encoding::MuLaw => append(bytes, integers, |value| [encode_ulaw(value as i16)]),
            Encoding::ALaw => append(bytes, integers, |value| [encode_alaw(value as i16)]),
        }
        saturated
    }

    fn format_tag(&self) -> u16 {
        match self.spec.encoding {
            Encoding::Float32 | Encoding::Float64 => 3,
            Encoding::ALaw => 6,
            Encoding::MuLaw => 7,
            _ => 1,
        }
    }

    /// The body of the `fmt ` chunk, in the plainest form that says everything.
    fn format(&self) -> Vec<u8> {
        let Spec {
            sample_rate_hz,
            channels,
            encoding,
            speaker_mask,
        } = self.spec;
        let (tag, bits, frame_bytes) = (
            self.format_tag(),
            8 * encoding.bytes() as u16,
            self.spec.frame_bytes(),
        );
        let is_extensible = channels > 2 || speaker_mask != 0;
        let mut body = Vec::new();
        body.extend(if is_extensible { 0xFFFE } else { tag }.to_le_bytes());
        body.extend((channels as u16).to_le_bytes());
        body.extend(sample_rate_hz.to_le_bytes());
        body.extend((sample_rate_hz * frame_bytes as u32).to_le_bytes());
        body.extend((frame_bytes as u16).to_le_bytes());
        body.extend(bits.to_le_bytes());
        if is_extensible {
            body.extend(22u16.to_le_bytes());
            body.extend(bits.to_le_bytes());
            body.extend(speaker_mask.to_le_bytes());
            body.extend(tag.to_le_bytes());
            body.extend(GUID_TAIL);
        } else if tag != 1 {
            body.extend(0u16.to_le_bytes());
        }
        body
    }
}

impl Encoder for WavEncoder {
    fn header(&self, frames: Option<u64>) -> Result<Vec<u8>> {
        let chunk_bytes: usize = self.timecode.chunks().map(|(_, body)| body.len()).sum();
        let fits_riff =
            |frames: &u64| self.data_bytes(*frames) <= MAX_RIFF_DATA_BYTES - chunk_bytes as u64;
        let short_frames = frames.filter(fits_riff);
        let long_frames = frames.filter(|frames| !fits_riff(frames));
        let short_size = |size: &dyn Fn(u64) -> u64| {
            short_frames
                .map_or(NO_SIZE, |frames| size(frames) as u32)
                .to_le_bytes()
        };

        let mut header = b"RIFF\0\0\0\0WAVE".to_vec();
        // A file that may outgrow RIFF keeps the place of a `ds64` chunk.
        if self.expected_frames.filter(fits_riff).is_none() {
            push_chunk(&mut header, b"JUNK", &[0; 28]);
        } else if long_frames.is_some() {
            return Err(Error::Unsupported(
                "more than 4 GB of WAV after a shorter length was announced".to_owned(),
            ));
        }
        push_chunk(&mut header, b"fmt ", &self.format());
        if self.format_tag() != 1 {
            push_chunk(&mut header, b"fact", &short_size(&|frames| frames));
        }
        for (id, body) in self.timecode.chunks() {
            push_chunk(&mut header, id, body);
        }
        header.extend(b"data");
        header.extend(short_size(&|frames| self.data_bytes(frames)));

        let bytes_after_size = header.len() as u64 - 8;
        let riff_bytes = |frames| bytes_after_size + self.data_bytes(frames).next_multiple_of(2);
        header[4..8].copy_from_slice(&short_size(&riff_bytes));
        if let Some(frames) = long_frames {
            header[..4].copy_from_slice(b"RF64");
            header[12..16].copy_from_slice(b"ds64");
            let sizes = [riff_bytes(frames), self.data_bytes(frames), frames].map(u64::to_le_bytes);
            header[20..44].copy_from_slice(sizes.as_flattened());
        }
        Ok(header)
    }

    fn encode(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> u64 {
        let pieces = samples.chunks(PIECE_SAMPLES);
        pieces.map(|piece| self.encode_piece(piece, bytes)).sum()
    }

    fn finish(&mut self, frames: u64, header_has_length: bool, bytes: &mut Vec<u8>) {
        // RIFF pads a chunk to an even size. Where the header gives no size, a reader of the pipe
        // would take the pad for a sample.
        if header_has_length && self.data_bytes(frames) % 2 == 1 {
            bytes.push(0);
        }
    }
}

fn push_chunk(header: &mut Vec<u8>, id: &[u8; 4], body: &[u8]) {
    header.extend(id);
    header.extend((body.len() as u32).to_le_bytes());
    header.extend(body);
    header.resize(header.len().next_multiple_of(2), 0);
}
