//! FLAC streams (RFC 9639): the header blocks that bear on the samples, and where each frame lies.

use std::io::{self, Cursor};

use super::codec::Codec;
use super::scanner::{Junk, Scanner};
use super::{Bytes, Decoder, Timeline, number};
use crate::flac_format::{
    RATE_FIELDS, RATES_HZ, SPEAKER_MASK_KEY, TIME_REFERENCE_KEY, crc8, crc16, usual_speaker_mask,
};
use crate::{Encoding, Error, Result, Spec, Timecode};

const STREAM_INFO: u8 = 0;
const VORBIS_COMMENT: u8 = 4;
const MAX_FRAME_HEADER_BYTES: usize = 16;
/// The most false headers inside a frame, and the most places that are tried as its end.
const MAX_TRIES: usize = 8;
/// Fewer bytes after the last frame are padding, unless they start like a frame.
const MIN_REPORTED_BYTES: u64 = 256;

/// Rate, channels and bits per sample. A frame gives 0 for what it leaves to the stream's header.
#[derive(Clone, Copy, Default, PartialEq)]
struct Shape {
    rate_hz: u32,
    channels: u8,
    bits: u8,
}

/// What the header blocks say.
#[derive(Default)]
pub(super) struct Header {
    shape: Shape,
    frames: Option<u64>,
    /// The frames of a block, where all but the last have the same.
    fixed_block_frames: Option<u64>,
    speaker_mask: Option<u32>,
    time_reference: Option<u64>,
}

impl Header {
    /// Notes what a block holds. `kind` is its first byte. The others, and their faults, do not matter.
    pub(super) fn take_block(&mut self, kind: u8, body: &[u8]) {
        match (kind & 0x7F, body.get(10..18)) {
            (STREAM_INFO, Some(shape)) => {
                let shape = number(shape, true);
                self.shape = Shape {
                    rate_hz: (shape >> 44) as u32,
                    channels: (shape >> 41 & 7) as u8 + 1,
                    bits: (shape >> 36 & 31) as u8 + 1,
                };
                self.frames = Some(shape & ((1 << 36) - 1)).filter(|&frames| frames > 0);
                self.fixed_block_frames =
                    (body[..2] == body[2..4]).then(|| number(&body[..2], true));
            }
            (VORBIS_COMMENT, _) => drop(self.take_comments(body)),
            _ => {}
        }
    }

    /// Section 8.6: the vendor, a count, and `NAME=value` fields. Each text follows its length.
    fn take_comments(&mut self, body: &[u8]) -> Option<()> {
        fn split_text(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
            let (length, rest) = bytes.split_first_chunk()?;
            rest.split_at_checked(u32::from_le_bytes(*length) as usize)
        }
        let mut rest = split_text(body)?.1.get(4..)?;
        loop {
            let field;
            (field, rest) = split_text(rest)?;
            match String::from_utf8_lossy(field)
                .to_ascii_uppercase()
                .split_once('=')
            {
                Some((SPEAKER_MASK_KEY, value)) => {
                    self.speaker_mask =
                        u32::from_str_radix(value.trim_start_matches("0X"), 16).ok();
                }
                Some((TIME_REFERENCE_KEY, value)) => self.time_reference = value.parse().ok(),
                _ => {}
            }
        }
    }

    pub(super) fn codec(&self) -> Result<Codec> {
        self.codec_for(self.shape)
    }

    fn codec_for(
        &self,
        Shape {
            rate_hz,
            channels,
            bits,
        }: Shape,
    ) -> Result<Codec> {
        let mut spec = Spec::checked(
            rate_hz.into(),
            channels.into(),
            Encoding::integer(bits.into())?,
        )?;
        spec.speaker_mask = self
            .speaker_mask
            .unwrap_or(usual_speaker_mask(spec.channels));
        Codec::flac(spec, bits)
    }

    /// Reads the blocks that follow `fLaC`.
    fn read(scanner: &mut Scanner) -> io::Result<Self> {
        let mut header = Self::default();
        scanner.take(4)?;
        // The flag of the last block may be missing, and a block's length wrong.
        while !matches!(scanner.peek(1)?.first(), Some(0xFF)) {
            let start = scanner.take(4)?;
            let (kind, length) = (start[0], number(&start[1..], true) as usize);
            if kind & 0x7F > 6 && scanner.peek(length)?.len() < length {
                break;
            }
            header.take_block(kind, scanner.take(length)?);
            if kind & 0x80 != 0 {
                break;
            }
        }
        Ok(header)
    }
}

/// Section 9.1.
#[derive(Clone, Copy)]
struct FrameHeader {
    shape: Shape,
    block_frames: u64,
    /// Of the block, or of its first sample if `counts_samples`.
    number: u64,
    counts_samples: bool,
    has_side_channel: bool,
}

impl FrameHeader {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let &[0xFF, marker @ (0xF8 | 0xF9), sizes, layout, lead, ..] = bytes else {
            return None;
        };
        let mut length = 5;
        let mut next = |count: usize| {
            length += count;
            bytes.get(length - count..length)
        };
        let number = match lead.leading_ones() as usize {
            0 => lead.into(),
            count @ 2..=7 => (next(count - 1)?.iter())
                .fold(u64::from(lead) & 0x7F >> count, |value, byte| {
                    value << 6 | u64::from(byte & 0x3F)
                }),
            _ => return None,
        };
        let block_frames = match sizes >> 4 {
            0 => return None,
            1 => 192,
            code @ 2..=5 => 144 << code,
            code @ (6 | 7) => super::number(next(usize::from(code) - 5)?, true) + 1,
            code => 1 << code,
        };
        let rate_hz = match sizes & 15 {
            0 => 0,
            code @ 1..=11 => RATES_HZ[usize::from(code) - 1],
            code => {
                let &(_, unit_hz, width) = RATE_FIELDS.iter().find(|field| field.0 == code)?;
                unit_hz * super::number(next(width)?, true) as u32
            }
        };
        let channels = *[1, 2, 3, 4, 5, 6, 7, 8, 2, 2, 2].get(usize::from(layout >> 4))?;
        let bits = [
            Some(0),
            Some(8),
            Some(12),
            None,
            Some(16),
            Some(20),
            Some(24),
            Some(32),
        ][usize::from(layout >> 1 & 7)]?;
        (layout & 1 == 0 && crc8(bytes.get(..length + 1)?) == 0).then_some(Self {
            shape: Shape {
                rate_hz,
                channels,
                bits,
            },
            block_frames,
            number,
            counts_samples: marker == 0xF9,
            has_side_channel: layout >> 4 >= 8,
        })
    }

    /// Four times what the samples take as they are.
    fn max_bytes(&self) -> usize {
        1024 + 16 * self.block_frames as usize * usize::from(self.shape.channels)
    }

    fn shape_within(&self, stream: Shape) -> Shape {
        let Shape {
            rate_hz,
            channels,
            bits,
        } = self.shape;
        Shape {
            rate_hz: if rate_hz == 0 {
                stream.rate_hz
            } else {
                rate_hz
            },
            channels,
            bits: if bits == 0 { stream.bits } else { bits },
        }
    }
}

/// Whether the bytes start with a frame that needs no header blocks.
pub(super) fn opens_with_frame(bytes: &[u8]) -> bool {
    FrameHeader::parse(bytes).is_some_and(|frame| frame.shape.rate_hz > 0 && frame.shape.bits > 0)
}

/// Whether a whole frame lies anywhere in the bytes.
pub(super) fn holds_frames(bytes: &[u8]) -> bool {
    let mut scanner = Scanner::new(Box::new(Cursor::new(bytes.to_vec())));
    let found = scanner.find(&[0xFF], |scanner, _| {
        match FrameHeader::parse(scanner.peek(MAX_FRAME_HEADER_BYTES)?) {
            Some(frame) => Ok(length_to_next_frame(scanner, &frame)?.ok()),
            None => Ok(None),
        }
    });
    matches!(found, Ok((Some(_), _)))
}

/// Checks a frame that another container delimits.
pub(super) fn check_packet(packet: &[u8], spec: Spec) -> Result<bool> {
    match FrameHeader::parse(packet).filter(|_| crc16(0, packet) == 0) {
        Some(frame) => {
            check_depth(&frame, spec).map(|()| usize::from(frame.shape.channels) == spec.channels)
        }
        None => Ok(false),
    }
}

/// symphonia holds a side channel in 32 bits, and this one has 33.
fn check_depth(frame: &FrameHeader, spec: Spec) -> Result<()> {
    match frame.has_side_channel
        && spec.encoding == Encoding::Int32
        && matches!(frame.shape.bits, 0 | 32)
    {
        true => Err(Error::unsupported("32-bit FLAC in joint stereo")),
        false => Ok(()),
    }
}

/// A frame states no length: it ends where its checksum comes to 0 and another starts. Failing
/// that, returns how far the search went.
fn length_to_next_frame(
    scanner: &mut Scanner,
    frame: &FrameHeader,
) -> io::Result<Result<usize, usize>> {
    let (mut crc, mut summed, mut searched, mut tries) = (0, 0, 1, 0);
    while searched < frame.max_bytes() && tries < MAX_TRIES {
        let unsearched = scanner.peek_at(searched, 1)?;
        let Some(offset) = memchr::memchr(0xFF, unsearched) else {
            if unsearched.is_empty() {
                break;
            }
            searched += unsearched.len();
            continue;
        };
        let end = searched + offset;
        searched = end + 1;
        if FrameHeader::parse(scanner.peek_at(end, MAX_FRAME_HEADER_BYTES)?).is_some() {
            crc = crc16(crc, &scanner.peek(end)?[summed..end]);
            if crc == 0 {
                return Ok(Ok(end));
            }
            (summed, tries) = (end, tries + 1);
        }
    }
    Ok(Err(searched.min(frame.max_bytes())))
}

/// The length of a frame that a tag, damage or the end follows. The checksum may come to 0 by
/// chance, so the decoder must need every byte before it.
fn length_by_decoding(bytes: &[u8], mut codec: Codec) -> Option<usize> {
    let mut decodes = |end: usize| {
        codec
            .decode(&bytes[..end], &mut Vec::new())
            .unwrap_or(false)
    };
    let sums = bytes.iter().scan(0, |crc, &byte| {
        *crc = crc16(*crc, &[byte]);
        Some(*crc)
    });
    let ends = (1..).zip(sums).filter(|&(end, crc)| crc == 0 && end > 8);
    let end = ends
        .map(|(end, _)| end)
        .take(8 * MAX_TRIES)
        .find(|&end| decodes(end - 2))?;
    (!decodes(end - 3)).then_some(end)
}

enum Found {
    Frame(FrameHeader, usize),
    /// The start of another file.
    Marker,
}

pub(super) struct FlacDecoder {
    scanner: Scanner,
    header: Header,
    shape: Shape,
    codec: Codec,
    /// What `open` found.
    first: Option<(Option<Found>, Junk)>,
    /// The sample number that stands for the start of this part, once its first frame is read.
    origin: Option<u64>,
    largest_block_frames: u64,
}

impl FlacDecoder {
    pub(super) fn open(bytes: Bytes) -> Result<Self> {
        let mut scanner = Scanner::new(bytes);
        let has_header = scanner.peek(4)?.starts_with(b"fLaC");
        let header = if has_header {
            Header::read(&mut scanner)?
        } else {
            Header::default()
        };
        let first = find(&mut scanner, &header)?;
        // The frames outrank the header.
        let shape = match first.0 {
            Some(Found::Frame(frame, _)) => frame.shape_within(header.shape),
            _ if header.shape.bits > 0 => header.shape,
            _ if has_header => {
                return Err(Error::malformed("the FLAC stream has no STREAMINFO block"));
            }
            _ => return Err(Error::UnknownFormat),
        };
        let codec = header.codec_for(shape)?;
        codec.spec.check_length(header.frames.unwrap_or(0))?;
        Ok(Self {
            scanner,
            header,
            shape,
            codec,
            first: Some(first),
            origin: None,
            largest_block_frames: 0,
        })
    }

    /// Tells the timeline where the frame belongs.
    fn place(&mut self, frame: &FrameHeader, junk: Junk, timeline: &mut Timeline) -> Result<()> {
        self.largest_block_frames = frame.block_frames.max(self.largest_block_frames);
        let has_header = self.header.shape.bits > 0;
        // Before 2007, streams of varying blocks counted samples without saying so.
        let start = match (frame.counts_samples, self.header.fixed_block_frames) {
            (false, Some(frames)) => frame.number * frames,
            (false, None) if !has_header => frame.number * self.largest_block_frames,
            _ => frame.number,
        };
        // A stream that was cut out of a longer one keeps its numbers, and has lost nothing.
        let is_damaged = junk.bytes > 0 && has_header;
        let origin = *self
            .origin
            .get_or_insert(if is_damaged { 0 } else { start });
        let clock = timeline.clock();
        timeline.resume_at(start.saturating_sub(origin) as i64)?;
        if timeline.clock() == clock && (clock > 0 || !has_header) {
            timeline.pass_over(junk.bytes);
        }
        Ok(())
    }
}

fn find(scanner: &mut Scanner, header: &Header) -> io::Result<(Option<Found>, Junk)> {
    scanner.find(b"\xFFf", |scanner, _| {
        let bytes = scanner.peek(MAX_FRAME_HEADER_BYTES)?;
        if let [b'f', b'L', b'a', b'C', 0 | 0x80, 0, 0, 34, ..] = bytes {
            return Ok(Some(Found::Marker));
        }
        let Some(frame) = FrameHeader::parse(bytes) else {
            return Ok(None);
        };
        let length = match length_to_next_frame(scanner, &frame)? {
            Ok(length) => Some(length),
            Err(searched) => {
                let bytes = &scanner.peek(searched)?[..searched];
                let codec = header.codec_for(frame.shape_within(header.shape));
                codec
                    .ok()
                    .and_then(|codec| length_by_decoding(bytes, codec))
            }
        };
        Ok(length.map(|length| Found::Frame(frame, length)))
    })
}

impl Decoder for FlacDecoder {
    fn spec(&self) -> Spec {
        self.codec.spec
    }

    fn frame_count(&self) -> Option<u64> {
        self.header.frames
    }

    fn timecode(&self) -> Timecode {
        self.header
            .time_reference
            .map(Timecode::from_time_reference)
            .unwrap_or_default()
    }

    fn decode(&mut self, samples: &mut Vec<f32>, timeline: &mut Timeline) -> Result<Option<Spec>> {
        let (found, junk) = match self.first.take() {
            Some(first) => {
                timeline.begin(0, self.header.frames, 0);
                first
            }
            None => find(&mut self.scanner, &self.header)?,
        };
        let Some(Found::Frame(frame, length)) = found else {
            let is_whole = self.header.frames == Some(timeline.clock() as u64);
            if !is_whole
                && junk.bytes > 0
                && (junk.first_byte == 0xFF || junk.bytes >= MIN_REPORTED_BYTES)
            {
                timeline.cut();
            } else if junk.bytes >= MIN_REPORTED_BYTES {
                timeline.pass_over(junk.bytes);
            }
            if found.is_none() {
                return Ok(None);
            }
            (self.header, self.origin) = (
                Header::read(&mut self.scanner).map_err(|error| Error::Io(error).in_header())?,
                None,
            );
            timeline.begin(0, self.header.frames, 0);
            return Ok(Some(self.codec.spec));
        };
        let shape = frame.shape_within(self.header.shape);
        if shape != self.shape {
            (self.shape, self.codec) = (shape, self.header.codec_for(shape)?);
        }
        check_depth(&frame, self.codec.spec)?;
        self.place(&frame, junk, timeline)?;
        if !self.codec.decode(self.scanner.take(length)?, samples)? {
            timeline.lose(frame.block_frames)?;
        }
        Ok(Some(self.codec.spec))
    }
}
