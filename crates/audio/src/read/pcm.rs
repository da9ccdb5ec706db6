//! The uncompressed samples that follow a WAV or SPHERE header.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use audio_codec_algorithms::{decode_alaw, decode_ulaw};

use super::{Bytes, Decoder, Timeline, riff};
use crate::{Encoding, Error, Result, Spec, Timecode, Warning};

/// Small enough that a block and its samples stay in the cache.
const BLOCK_BYTES: usize = 1 << 15;
/// Up to this many equal bytes after a WAV file's declared end fill a sector, and are not audio.
const MAX_PADDING_BYTES: usize = 4096;
/// What is appended to a finished file.
const TRAILER_SIGNATURES: [&[u8]; 6] = [b"ID3", b"id3 ", b"TAG", b"APETAGEX", b"LIST", b"RIFF"];

/// What a header says about the samples.
pub(super) struct Layout {
    pub spec: Spec,
    pub big_endian: bool,
    /// WAV stores 8-bit samples with an offset of 128, SPHERE with a sign.
    pub signed_bytes: bool,
    /// The lowest byte of each 32-bit sample is padding, and so must be zero.
    pub low_byte_is_padding: bool,
    pub header_bytes: u64,
    /// The length of the samples. A header written before it was known gives too little.
    pub declared_bytes: u64,
    /// That length may stand for "unknown", so another is no flaw.
    pub is_placeholder: bool,
    /// Where a WAV file says that its last chunk ends.
    pub riff_end: Option<u64>,
    pub timecode: Timecode,
}

/// What lies past the declared end of the samples.
enum Sequel {
    /// More samples, of which these bytes have been read.
    Samples(Vec<u8>),
    Trailer {
        timecode: Timecode,
        unread_audio_bytes: u64,
    },
}

impl Layout {
    /// Reads from the declared end. `file_bytes` is 0 for a pipe.
    fn read_sequel(&self, source: &mut impl Read, file_bytes: u64) -> io::Result<Sequel> {
        let mut next = Vec::new();
        source.take(16).read_to_end(&mut next)?;
        let data_end = self.header_bytes.saturating_add(self.declared_bytes);
        let room_bytes = self
            .riff_end
            .map_or(0, |end| end.max(file_bytes).saturating_sub(data_end));
        let is_trailer = |bytes: &&[u8]| {
            TRAILER_SIGNATURES
                .iter()
                .any(|start| bytes.starts_with(start))
                || riff::opens_with_chunk(bytes, self.big_endian, room_bytes)
        };
        // An odd size should be followed by a pad, and is not always.
        let after_pad = next
            .get((self.declared_bytes % 2) as usize..)
            .unwrap_or_default();
        let (mut timecode, mut unread_audio_bytes) = (Timecode::default(), 0);
        if let Some(start) = [after_pad, &next].into_iter().find(is_trailer) {
            unread_audio_bytes =
                riff::read_trailer(start.chain(source), self.big_endian, &mut timecode);
        } else if self.riff_end.is_none() || self.declared_bytes == 0 {
            return Ok(Sequel::Samples(next));
        } else {
            source
                .take(MAX_PADDING_BYTES as u64)
                .read_to_end(&mut next)?;
            let is_even = next.iter().skip(2).all(|&byte| byte == next[1]);
            if next.len() > MAX_PADDING_BYTES || !(is_even || next.len() < 8) {
                return Ok(Sequel::Samples(next));
            }
        }
        Ok(Sequel::Trailer {
            timecode,
            unread_audio_bytes,
        })
    }
}

pub(super) struct PcmDecoder {
    source: BufReader<Bytes>,
    layout: Layout,
    /// The length of a file's samples. That of a pipe is found by reading them.
    known_bytes: Option<u64>,
    /// Until the end of the samples, or their declared end in a pipe.
    bytes_left: u64,
    unread_audio_bytes: u64,
    /// Its first `held_bytes` have been read and not yet decoded.
    buffer: Vec<u8>,
    held_bytes: usize,
    has_begun: bool,
    has_ended: bool,
}

impl PcmDecoder {
    pub(super) fn from_pipe(source: BufReader<Bytes>, layout: Layout) -> Self {
        Self {
            source,
            known_bytes: None,
            bytes_left: layout.declared_bytes,
            layout,
            unread_audio_bytes: 0,
            buffer: vec![0; BLOCK_BYTES],
            held_bytes: 0,
            has_begun: false,
            has_ended: false,
        }
    }

    /// The header starts at `offset`, and `file_bytes` count from there.
    pub(super) fn from_file(
        mut file: File,
        offset: u64,
        file_bytes: u64,
        mut layout: Layout,
    ) -> Result<Self> {
        let start = offset + layout.header_bytes;
        let (mut bytes, mut unread) = (file_bytes.saturating_sub(layout.header_bytes), 0);
        if layout.declared_bytes < bytes {
            file.seek(SeekFrom::Start(start + layout.declared_bytes))?;
            let sequel = layout.read_sequel(&mut BufReader::new(&file), file_bytes)?;
            if let Sequel::Trailer {
                timecode,
                unread_audio_bytes,
            } = sequel
            {
                layout.timecode.complete(timecode);
                (bytes, unread) = (layout.declared_bytes, unread_audio_bytes);
            }
        }
        file.seek(SeekFrom::Start(start))?;
        Ok(Self {
            known_bytes: Some(bytes),
            bytes_left: bytes,
            unread_audio_bytes: unread,
            ..Self::from_pipe(BufReader::with_capacity(0, Box::new(file)), layout)
        })
    }

    /// Adds to the buffer with one read, so that a live pipe is never waited for needlessly.
    fn fill(&mut self, timeline: &mut Timeline) -> io::Result<()> {
        let room = &mut self.buffer[self.held_bytes..];
        if self.bytes_left == 0 && self.known_bytes.is_none() {
            match self.layout.read_sequel(&mut self.source, 0)? {
                Sequel::Samples(bytes) => {
                    room[..bytes.len()].copy_from_slice(&bytes);
                    self.held_bytes += bytes.len();
                    self.bytes_left = u64::MAX;
                }
                Sequel::Trailer {
                    timecode,
                    unread_audio_bytes,
                } => {
                    if !timecode.is_empty() {
                        timeline.warn(Warning::TimecodeTooLate);
                    }
                    (self.unread_audio_bytes, self.has_ended) = (unread_audio_bytes, true);
                }
            }
            return Ok(());
        }
        match self.source.by_ref().take(self.bytes_left).read(room) {
            Ok(0) => self.has_ended = true,
            Ok(count) => {
                self.held_bytes += count;
                self.bytes_left -= count as u64;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

impl Decoder for PcmDecoder {
    fn spec(&self) -> Spec {
        self.layout.spec
    }

    fn frame_count(&self) -> Option<u64> {
        Some(self.known_bytes? / self.layout.spec.frame_bytes() as u64)
    }

    fn timecode(&self) -> Timecode {
        self.layout.timecode.clone()
    }

    fn decode(&mut self, samples: &mut Vec<f32>, timeline: &mut Timeline) -> Result<Option<Spec>> {
        let frame_bytes = self.layout.spec.frame_bytes();
        if !std::mem::replace(&mut self.has_begun, true) {
            let frames = self.layout.declared_bytes / frame_bytes as u64;
            timeline.begin(0, (!self.layout.is_placeholder).then_some(frames), 0);
        }
        while self.held_bytes < frame_bytes && !self.has_ended {
            self.fill(timeline)?;
        }
        let whole_bytes = self.held_bytes - self.held_bytes % frame_bytes;
        if whole_bytes == 0 {
            timeline.pass_over(self.unread_audio_bytes);
            return Ok(None);
        }
        convert(&mut self.buffer[..whole_bytes], &self.layout, samples)?;
        self.buffer.copy_within(whole_bytes..self.held_bytes, 0);
        self.held_bytes -= whole_bytes;
        Ok(Some(self.layout.spec))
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
