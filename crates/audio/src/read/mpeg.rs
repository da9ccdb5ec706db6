//! Bare streams of MP3 frames, or of AAC in ADTS (ISO/IEC 13818-7, 6.2).
//!
//! Their frames carry no time, so the length of a hole is estimated from its bytes.

use std::io::{self, Cursor};

use super::codec::{AAC_PACKET_FRAMES, Codec};
use super::scanner::{Junk, Scanner};
use super::{Bytes, Decoder, Timeline, mp3, number};
use crate::{Error, Result, Spec};

const HEADER_BYTES: usize = 7;
/// A frame of a new kind, or after unknown bytes, is believed once so many of its kind follow it.
const CONFIRMING_FRAMES: usize = 3;
/// Fewer bytes before the first frame or after the last are padding, or part of one frame.
const MIN_REPORTED_BYTES: u64 = 1024;

/// What stays the same from frame to frame.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Mp3(Spec),
    /// The stream's `AudioSpecificConfig`.
    Aac([u8; 2]),
}

#[derive(Clone, Copy)]
struct Frame {
    kind: Kind,
    bytes: usize,
    /// Where the codec's packet starts.
    packet_offset: usize,
    /// Samples per channel.
    length: u64,
}

impl Frame {
    fn parse(bytes: &[u8]) -> Option<Self> {
        match *bytes {
            [0xFF, second, third, fourth, _, _, ..] if second & 0xF6 == 0xF0 => {
                let (profile, rate_code) = (u16::from(third >> 6), u16::from(third >> 2 & 15));
                let channel_code = u16::from(third & 1) << 2 | u16::from(fourth >> 6);
                let config = (profile + 1) << 11 | rate_code << 7 | channel_code << 3;
                let frame = Self {
                    kind: Kind::Aac(config.to_be_bytes()),
                    bytes: (number(&bytes[3..6], true) >> 5 & 0x1FFF) as usize,
                    packet_offset: if second & 1 == 0 { 9 } else { 7 },
                    length: AAC_PACKET_FRAMES * u64::from((bytes.get(6)? & 3) + 1),
                };
                (rate_code < 13 && frame.bytes > frame.packet_offset).then_some(frame)
            }
            _ => mp3::Header::parse(bytes).map(|header| Self {
                kind: Kind::Mp3(header.spec),
                bytes: header.bytes,
                packet_offset: 0,
                length: header.length,
            }),
        }
    }

    fn codec(&self) -> Result<Codec> {
        match self.kind {
            Kind::Mp3(spec) => Codec::mp3(spec),
            Kind::Aac(config) if self.length == AAC_PACKET_FRAMES => Codec::aac(&config),
            Kind::Aac(_) => Err(Error::unsupported("ADTS with several packets in a frame")),
        }
    }
}

/// If the bytes start like MPEG audio, says whether it is of a kind that is read.
pub(super) fn check_opening(bytes: &[u8]) -> Option<Result<()>> {
    match *bytes {
        _ if Frame::parse(bytes).is_some() => Some(Ok(())),
        [0xFF, second, ..0x0C, ..] if second & 0xE6 == 0xE2 => {
            Some(Err(Error::unsupported("free-format MP3")))
        }
        // 0xFF, 0xFE marks UTF-16 text, and 0xFF, 0xFF is what erased memory holds.
        [0xFF, second @ ..0xFE, ..0xF0, ..] if second & 0xE4 == 0xE4 => {
            Some(Err(Error::unsupported("MPEG audio layer I or II")))
        }
        _ => None,
    }
}

/// The codec for an MP3 frame that another container delimits.
pub(super) fn codec_for_packet(packet: &[u8]) -> Option<Result<Codec>> {
    check_opening(packet)?
        .err()
        .map(Err)
        .or_else(|| Some(Frame::parse(packet)?.codec()))
}

/// Whether a run of frames lies anywhere in the bytes.
pub(super) fn holds_frames(bytes: &[u8]) -> bool {
    let mut scanner = Scanner::new(Box::new(Cursor::new(bytes.to_vec())));
    matches!(find(&mut scanner, None), Ok((Some(_), _)))
}

fn find(scanner: &mut Scanner, expected: Option<Kind>) -> io::Result<(Option<Frame>, Junk)> {
    scanner.find(&[0xFF], |scanner, junk| {
        let Some(frame) = Frame::parse(scanner.peek(HEADER_BYTES)?) else {
            return Ok(None);
        };
        if scanner.peek(frame.bytes)?.len() < frame.bytes {
            return Ok(None);
        }
        let is_known = expected == Some(frame.kind);
        let bytes = scanner.peek(frame.bytes)?;
        let is_believed =
            (is_known && junk.bytes == 0) || tag_in(&bytes[..frame.bytes]).is_some() || {
                let is_likely = is_known || (expected.is_none() && junk.bytes == 0);
                is_confirmed(
                    scanner,
                    &frame,
                    if is_likely { 1 } else { CONFIRMING_FRAMES },
                )?
            };
        Ok(is_believed.then_some(frame))
    })
}

/// Whether `count` frames of its kind follow the frame, or all but one of them and then the end.
fn is_confirmed(scanner: &mut Scanner, frame: &Frame, count: usize) -> io::Result<bool> {
    let mut offset = frame.bytes;
    for confirmed in 0..count {
        let next = scanner.peek_at(offset, HEADER_BYTES)?;
        let is_end = next.is_empty()
            || [b"TAG", b"ID3", b"APE"]
                .iter()
                .any(|tag| next.starts_with(*tag));
        match Frame::parse(next).filter(|next| next.kind == frame.kind) {
            Some(next) => offset += next.bytes,
            None => return Ok(is_end && confirmed + 1 == count),
        }
    }
    Ok(true)
}

fn tag_in(frame: &[u8]) -> Option<mp3::Tag> {
    mp3::Header::parse(frame)?.tag(frame)
}

pub(super) struct MpegDecoder {
    scanner: Scanner,
    kind: Kind,
    codec: Codec,
    /// What `open` found.
    first: Option<(Frame, Junk)>,
    /// The count and the bytes of the frames so far.
    frame_count: u64,
    frame_bytes: u64,
}

impl MpegDecoder {
    pub(super) fn open(bytes: Bytes) -> Result<Self> {
        let mut scanner = Scanner::new(bytes);
        let (frame, junk) = find(&mut scanner, None)?;
        let frame = frame.ok_or(Error::UnknownFormat)?;
        Ok(Self {
            scanner,
            kind: frame.kind,
            codec: frame.codec()?,
            first: Some((frame, junk)),
            frame_count: 0,
            frame_bytes: 0,
        })
    }
}

impl Decoder for MpegDecoder {
    fn spec(&self) -> Spec {
        self.codec.spec
    }

    fn decode(&mut self, samples: &mut Vec<f32>, timeline: &mut Timeline) -> Result<Option<Spec>> {
        let (frame, junk) = match self.first.take() {
            Some((frame, junk)) => (Some(frame), junk),
            None => find(&mut self.scanner, Some(self.kind))?,
        };
        let reported_bytes = if junk.bytes < MIN_REPORTED_BYTES {
            0
        } else {
            junk.bytes
        };
        let Some(frame) = frame else {
            match junk.bytes > 0 && junk.first_byte == 0xFF {
                true => timeline.cut(),
                false => timeline.pass_over(reported_bytes),
            }
            return Ok(None);
        };
        if frame.kind != self.kind {
            (self.kind, self.codec) = (frame.kind, frame.codec()?);
        } else if junk.bytes > 0 {
            self.codec.reset()?;
        }
        let bytes = self.scanner.take(frame.bytes)?;
        if let Some(tag) = tag_in(bytes) {
            timeline.begin(-(tag.delay_frames as i64), tag.frames, tag.padding_frames);
            timeline.pass_over(reported_bytes);
            self.codec.reset()?;
            return Ok(Some(timeline.spec()));
        }
        let lost_count =
            (junk.bytes * self.frame_count + self.frame_bytes / 2).checked_div(self.frame_bytes);
        match lost_count {
            None => timeline.pass_over(reported_bytes),
            Some(0) => timeline.pass_over(junk.bytes),
            Some(count) => timeline.lose_about(count * frame.length)?,
        }
        self.frame_count += 1;
        self.frame_bytes += frame.bytes as u64;
        if !self.codec.decode(&bytes[frame.packet_offset..], samples)? {
            timeline.lose(frame.length)?;
        }
        Ok(Some(self.codec.spec))
    }
}
