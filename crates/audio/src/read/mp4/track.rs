//! What the `moov` box says of one track: its clock, its codec and which parts of it are played.

use super::boxes::Fields;
use crate::read::codec::Codec;
use crate::read::flac;
use crate::{Error, Result};

pub(super) struct Track<'a> {
    pub trak: Fields<'a>,
    pub id: u64,
    pub is_sound: bool,
    pub is_picture: bool,
    /// What players and ffmpeg take for "default".
    pub is_enabled: bool,
    pub ticks_per_second: u64,
    language: u64,
}

pub(super) enum Format {
    Flac(Codec),
    /// Its frames give its rate and channels.
    Mp3,
    Other(Codec),
}

/// One entry of an edit list (8.6.6).
#[derive(Clone, Copy)]
pub(super) struct Edit {
    /// Where it starts on the track's clock; `None` for a pause.
    pub start_ticks: Option<i64>,
    /// Its length; 0 where it runs to the end.
    pub seconds: f64,
    /// The precision of that length: a tick of the movie's clock, often a millisecond.
    pub precision_seconds: f64,
}

/// Reads a header box up to the field after its two timestamps. Returns that field, the width of
/// the box's times, its flags, and what follows.
fn after_timestamps(mut header: Fields<'_>) -> Option<(u64, usize, u64, Fields<'_>)> {
    let (width, flags) = header.version()?;
    header.take(2 * width)?;
    Some((header.number(4)?, width, flags, header))
}

impl<'a> Track<'a> {
    pub(super) fn parse(trak: Fields<'a>) -> Option<Self> {
        let (id, _, flags, _) = after_timestamps(trak.find("tkhd")?)?;
        let (ticks_per_second, width, _, rest) = after_timestamps(trak.find("mdia/mdhd")?)?;
        let handler = trak.find("mdia/hdlr")?.after(8)?.take(4)?;
        (ticks_per_second > 0).then_some(Self {
            trak,
            id,
            is_sound: handler == b"soun",
            is_picture: handler == b"vide",
            is_enabled: flags & 1 != 0,
            ticks_per_second,
            language: rest.after(width)?.number(2)?,
        })
    }

    /// Such as "track 2 (eng)".
    pub(super) fn name(&self, number: usize) -> String {
        let language: String = [10, 5, 0]
            .map(|shift| char::from((self.language >> shift & 31) as u8 + 0x60))
            .iter()
            .collect();
        match language.chars().all(|letter| letter.is_ascii_lowercase()) && language != "und" {
            true => format!("track {number} ({language})"),
            false => format!("track {number}"),
        }
    }

    pub(super) fn format(&self) -> Result<Format> {
        let damaged = || Error::malformed("the sound track's description is invalid");
        let table = self
            .trak
            .find("mdia/minf/stbl/stsd")
            .and_then(|table| table.after(8));
        let mut entries = table.ok_or_else(damaged)?.children();
        let (kind, entry) = entries.next().ok_or_else(damaged)?;
        if entries.any(|(other_kind, other)| (other_kind, other.0) != (kind, entry.0)) {
            return Err(Error::unsupported("a sound track whose format changes"));
        }
        let config = |name: &str| {
            // QuickTime's later versions add fields, and wrap the codec's box in `wave`.
            let version = entry.after(8)?.number(2)?;
            let boxes = entry.after(*[28, 44, 64].get(version as usize)?)?;
            let found = [boxes.find("wave"), Some(boxes), entry.after(28)]
                .into_iter()
                .flatten()
                .find_map(|boxes| boxes.find(name));
            found?.after(4)
        };
        let name = match &kind {
            b"mp4a" => match config("esds")
                .and_then(decoder_config)
                .ok_or_else(damaged)?
            {
                (0x40 | 0x66..=0x68, config) => return Ok(Format::Other(Codec::aac(config)?)),
                (0x69 | 0x6B, _) => return Ok(Format::Mp3),
                (0xA5 | 0xA6, _) => "AC-3",
                (0xA9, _) => "DTS",
                (0xDD, _) => "Vorbis in MP4",
                (code, _) => &format!("the MP4 codec {code:#04x}"),
            },
            b".mp3" | b"ms\0U" => return Ok(Format::Mp3),
            b"alac" => {
                return Ok(Format::Other(Codec::alac(
                    config("alac").ok_or_else(damaged)?.0,
                )?));
            }
            b"fLaC" => {
                let (mut blocks, mut header) =
                    (config("dfLa").ok_or_else(damaged)?, flac::Header::default());
                while let (Some(kind), Some(length)) = (blocks.number(1), blocks.number(3)) {
                    header.take_block(
                        kind as u8,
                        blocks.take(length as usize).ok_or_else(damaged)?,
                    );
                }
                return Ok(Format::Flac(header.codec()?));
            }
            b"Opus" => "Opus",
            b"ac-3" | b"ec-3" => "AC-3",
            b"samr" | b"sawb" => "AMR",
            b"enca" | b"drms" | b"aavd" => "encrypted audio",
            b"sowt" | b"twos" | b"lpcm" | b"ipcm" | b"fpcm" | b"in24" | b"in32" | b"fl32"
            | b"fl64" | b"raw " | b"ulaw" | b"alaw" => "PCM in MOV or MP4",
            _ => &format!("the MP4 codec `{}`", kind.escape_ascii()),
        };
        Err(Error::unsupported(name))
    }

    /// Empty where there is no list, or none that can be read.
    pub(super) fn edits(&self, moov: Fields) -> Result<Vec<Edit>> {
        let parse = || {
            let precision_seconds = 1.0 / after_timestamps(moov.find("mvhd")?)?.0.max(1) as f64;
            let mut list = self.trak.find("edts/elst")?;
            let (width, _) = list.version()?;
            let entry = |mut row: Fields| {
                let seconds = row.number(width)? as f64 * precision_seconds;
                let start_ticks =
                    Some(row.number(width)?).filter(|ticks| ticks >> (8 * width - 1) == 0);
                let edit = Edit {
                    start_ticks: start_ticks.map(|ticks| ticks as i64),
                    seconds,
                    precision_seconds,
                };
                Some(match row.number(4)? {
                    0 | 0x1_0000 => Ok(edit),
                    _ => Err(Error::unsupported("an edit list that changes the speed")),
                })
            };
            list.rows(2 * width + 4)?
                .map(entry)
                .collect::<Option<Result<_>>>()
        };
        parse().unwrap_or(Ok(Vec::new()))
    }
}

/// The codec's number and its configuration, from an `ES_Descriptor` (ISO/IEC 14496-1, 7.2.6.5).
fn decoder_config(mut esds: Fields<'_>) -> Option<(u64, &[u8])> {
    /// Reads a descriptor's tag, and returns its length, which is written seven bits to the byte.
    fn enter(fields: &mut Fields, tag: u64) -> Option<usize> {
        fields.number(1).filter(|&found| found == tag)?;
        let last = fields.0.iter().take(4).position(|byte| byte & 0x80 == 0)?;
        Some(
            fields
                .take(last + 1)?
                .iter()
                .fold(0, |length, byte| length << 7 | usize::from(byte & 0x7F)),
        )
    }
    enter(&mut esds, 3)?;
    let flags = esds.number(3)?;
    esds.take(if flags & 0x80 != 0 { 2 } else { 0 })?;
    let address_bytes = if flags & 0x40 != 0 {
        esds.number(1)? as usize
    } else {
        0
    };
    esds.take(address_bytes + if flags & 0x20 != 0 { 2 } else { 0 })?;
    enter(&mut esds, 4)?;
    let code = esds.number(1)?;
    esds.take(12)?;
    let config = enter(&mut esds, 5).and_then(|length| esds.take(length));
    Some((code, config.unwrap_or_default()))
}

/// Delay and length in frames from Apple's `iTunSMPB` tag, whose hexadecimal fields are 0, delay,
/// padding and length.
pub(super) fn itunes_gapless(moov: Fields) -> Option<(u64, u64)> {
    let tags = moov.find("udta/meta")?.after(4)?.find("ilst")?;
    let tag = tags.all(b"----").find(|tag| {
        tag.find("name")
            .is_some_and(|name| name.0.ends_with(b"iTunSMPB"))
    })?;
    let text = str::from_utf8(tag.find("data")?.after(8)?.0).ok()?;
    let field = |index| u64::from_str_radix(text.split_ascii_whitespace().nth(index)?, 16).ok();
    Some((field(1)?, field(3).filter(|&frames| frames > 0)?))
}
