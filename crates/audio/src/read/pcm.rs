//! The uncompressed samples that follow a WAV or SPHERE header.

use std::io::{self, BufReader, Read};

use audio_codec_algorithms::{decode_alaw, decode_ulaw};

use super::{Bytes, Decoder};
use crate::{Encoding, Error, Result, Spec, Warning};

/// Small enough that a block and its samples stay in the cache.
const BLOCK_BYTES: usize = 1 << 15;

/// What taggers append to a finished file.
const TAG_SIGNATURES: [&[u8]; 5] = [b"ID3", b"id3 ", b"TAG", b"APETAGEX", b"LIST"];

/// What a header says about the samples.
pub(super) struct Layout {
    pub spec: Spec,
    pub big_endian: bool,
    /// WAV stores 8-bit samples with an offset of 128, SPHERE with a sign.
    pub signed_bytes: bool,
    /// The lowest byte of each 32-bit sample is padding, and so must be zero.
    pub low_byte_is_padding: bool,
    pub extent: Extent,
}

/// Where the samples end.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// The length that the header gives.
    pub declared_bytes: u64,
    /// That length stands for "unknown", so an earlier end is no flaw.
    pub is_placeholder: bool,
    /// The header may have been written before the length was known: samples may follow.
    pub may_run_on: bool,
    /// What the file holds after its header; unknown for a pipe.
    pub available_bytes: Option<u64>,
}

pub(super) struct PcmDecoder {
    source: BufReader<Bytes>,
    layout: Layout,
    /// Its first `held_bytes` have been read and not yet decoded.
    buffer: Vec<u8>,
    held_bytes: usize,
    bytes_read: u64,
    ran_on: bool,
    ended: bool,
}

impl PcmDecoder {
    pub(super) fn new(source: BufReader<Bytes>, layout: Layout) -> Self {
        let buffer = vec![0; BLOCK_BYTES];
        Self {
            source,
            layout,
            buffer,
            held_bytes: 0,
            bytes_read: 0,
            ran_on: false,
            ended: false,
        }
    }

    /// Adds to the buffer with one read, so that a live pipe is never waited for needlessly.
    fn fill(&mut self) -> io::Result<()> {
        let bytes_left = match self.ran_on {
            true => u64::MAX,
            false => self.layout.extent.declared_bytes - self.bytes_read,
        };
        if bytes_left == 0 {
            return self.look_past_declared_end();
        }
        match self
            .source
            .by_ref()
            .take(bytes_left)
            .read(&mut self.buffer[self.held_bytes..])
        {
            Ok(0) => self.ended = true,
            Ok(count) => self.hold(count),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn look_past_declared_end(&mut self) -> io::Result<()> {
        let extent = self.layout.extent;
        let mut next = Vec::new();
        if extent.may_run_on {
            self.source.by_ref().take(16).read_to_end(&mut next)?;
        }
        let unpadded = next
            .get((extent.declared_bytes % 2) as usize..)
            .unwrap_or_default();
        let is_tag = |bytes: &[u8]| TAG_SIGNATURES.iter().any(|tag| bytes.starts_with(tag));
        if unpadded.is_empty() || is_tag(unpadded) || is_tag(&next) {
            self.ended = true;
        } else {
            self.buffer[self.held_bytes..][..next.len()].copy_from_slice(&next);
            self.hold(next.len());
            self.ran_on = true;
        }
        Ok(())
    }

    fn hold(&mut self, count: usize) {
        self.held_bytes += count;
        self.bytes_read += count as u64;
    }

    fn frames_in(&self, bytes: u64) -> u64 {
        bytes / self.layout.spec.frame_bytes() as u64
    }
}

impl Decoder for PcmDecoder {
    fn spec(&self) -> Spec {
        self.layout.spec
    }

    fn frame_count(&self) -> Option<u64> {
        let extent = self.layout.extent;
        let bytes = extent.available_bytes.filter(|_| !extent.may_run_on)?;
        Some(self.frames_in(bytes.min(extent.declared_bytes)))
    }

    fn decode(&mut self, samples: &mut Vec<f32>) -> Result<()> {
        let frame_bytes = self.layout.spec.frame_bytes();
        while self.held_bytes < frame_bytes && !self.ended {
            self.fill()?;
        }
        let whole_bytes = self.held_bytes - self.held_bytes % frame_bytes;
        convert(&mut self.buffer[..whole_bytes], &self.layout, samples)?;
        self.buffer.copy_within(whole_bytes..self.held_bytes, 0);
        self.held_bytes -= whole_bytes;
        Ok(())
    }

    fn warnings(&self) -> Vec<Warning> {
        let extent = self.layout.extent;
        let frames = self.frames_in(self.bytes_read);
        let declared = self.frames_in(extent.declared_bytes);
        let is_cut = self.ended && frames < declared && !extent.is_placeholder;
        Vec::from_iter(is_cut.then_some(Warning::CutShort {
            frames,
            declared_frames: Some(declared),
        }))
    }
}

fn convert(bytes: &mut [u8], layout: &Layout, samples: &mut Vec<f32>) -> Result<()> {
    fn extend<const N: usize>(
        samples: &mut Vec<f32>,
        bytes: &[u8],
        value: impl Fn([u8; N]) -> f32,
    ) {
        samples.extend(bytes.as_chunks().0.iter().map(|&sample| value(sample)));
    }
    let from_i16 = |value: i16| f32::from(value) / 32_768.0;
    let from_i32 = |value: i32| value as f32 / 2_147_483_648.0;

    let encoding = layout.spec.encoding;
    if layout.big_endian {
        bytes
            .chunks_exact_mut(encoding.bytes())
            .for_each(<[u8]>::reverse);
    }
    if layout.low_byte_is_padding && bytes.iter().step_by(4).any(|&byte| byte != 0) {
        let name = "24-bit PCM in the low bytes of 32-bit words";
        return Err(Error::Unsupported(name.to_owned()));
    }
    match encoding {
        Encoding::Int8 => {
            let offset = if layout.signed_bytes { 0 } else { 128 };
            extend(samples, bytes, |[byte]| {
                from_i16(i16::from_le_bytes([0, byte ^ offset]))
            });
        }
        Encoding::Int16 => extend(samples, bytes, |bytes| from_i16(i16::from_le_bytes(bytes))),
        Encoding::Int24 => extend(samples, bytes, |[a, b, c]| {
            from_i32(i32::from_le_bytes([0, a, b, c]))
        }),
        Encoding::Int32 => extend(samples, bytes, |bytes| from_i32(i32::from_le_bytes(bytes))),
        Encoding::Float32 => extend(samples, bytes, f32::from_le_bytes),
        Encoding::Float64 => extend(samples, bytes, |bytes| f64::from_le_bytes(bytes) as f32),
        Encoding::MuLaw => extend(samples, bytes, |[byte]| from_i16(decode_ulaw(byte))),
        Encoding::ALaw => extend(samples, bytes, |[byte]| from_i16(decode_alaw(byte))),
    }
    Ok(())
}
