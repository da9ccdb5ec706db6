//! The byte layout of an XTF file: a header that describes the channels, then packets.

use std::io::{Read, Seek, SeekFrom};

use super::Side;
use crate::Problem;

const FILE_MAGIC: u8 = 0x7B;
const PACKET_MAGIC: u16 = 0xFACE;
const SONAR_PACKET: u8 = 0;
const GROUND_RANGE: u16 = 2;
const HEADER_BLOCK_BYTES: usize = 1024;
const HEADER_FIXED_BYTES: usize = 256;
const CHANNEL_INFO_BYTES: usize = 128;
const PACKET_START_BYTES: usize = 14;
const PING_HEADER_BYTES: usize = 256;
const TRACE_HEADER_BYTES: usize = 64;
const MAX_TRACE_SAMPLES: usize = 1 << 17;

fn invalid(reason: impl Into<String>) -> Problem {
    Problem::Xtf(reason.into())
}

fn u16_at(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

fn f32_at(bytes: &[u8], at: usize) -> f32 {
    f32::from_bits(u32_at(bytes, at))
}

pub(super) fn read_at(
    file: &mut (impl Read + Seek),
    offset: u64,
    bytes: &mut [u8],
) -> std::io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}

/// How a sample is stored.
#[derive(Debug, Clone, Copy)]
pub(super) enum Encoding {
    U8,
    U16,
    U32,
    F32,
}

impl Encoding {
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    pub(super) fn decode(self, bytes: &[u8]) -> Vec<f32> {
        let samples = bytes.chunks_exact(self.bytes());
        match self {
            Self::U8 => samples.map(|sample| sample[0].into()).collect(),
            Self::U16 => samples.map(|sample| u16_at(sample, 0).into()).collect(),
            Self::U32 => samples.map(|sample| u32_at(sample, 0) as f32).collect(),
            Self::F32 => samples.map(|sample| f32_at(sample, 0)).collect(),
        }
    }
}

/// A channel, as the file header describes it.
struct Channel {
    side: Option<Side>,
    is_ground_range: bool,
    sample_bytes: u16,
    sample_format: u8,
    /// Old files give the number of samples here and not with each ping.
    default_samples: u32,
}

impl Channel {
    fn parse(info: &[u8]) -> Self {
        Self {
            side: match info[0] {
                1 => Some(Side::Port),
                2 => Some(Side::Starboard),
                _ => None,
            },
            is_ground_range: u16_at(info, 2) == GROUND_RANGE,
            sample_bytes: u16_at(info, 6),
            sample_format: info[74],
            default_samples: u32_at(info, 8),
        }
    }

    fn encoding(&self) -> Result<Encoding, Problem> {
        match (self.sample_bytes, self.sample_format) {
            (4, 1) => Err(invalid("IBM floating-point samples are not supported")),
            (4, 5) => Ok(Encoding::F32),
            (4, _) => Ok(Encoding::U32),
            (2, _) => Ok(Encoding::U16),
            (1, _) => Ok(Encoding::U8),
            (bytes, _) => Err(invalid(format!(
                "samples of {bytes} bytes are not supported"
            ))),
        }
    }
}

/// Where one side's echo of one ping lies in the file.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trace {
    pub offset: u64,
    pub samples: usize,
    pub encoding: Encoding,
    /// The range of the last sample: slant range, unless the recorder has corrected it.
    pub range_m: f32,
    pub has_water_column: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Ping {
    pub number: u32,
    pub altitude_m: f32,
    /// Port, then starboard.
    pub traces: [Option<Trace>; 2],
}

/// The pings of one pair of channels.
pub(super) struct Index {
    pub pings: Vec<Ping>,
    pub warnings: Vec<String>,
}

/// Reads the headers of the whole file, and none of its samples.
pub(super) fn index(file: &mut (impl Read + Seek), channel_pair: usize) -> Result<Index, Problem> {
    let file_bytes = file.seek(SeekFrom::End(0))?;
    let (channels, mut offset) = read_file_header(file, file_bytes)?;
    let of_side = |side| {
        let channels = &channels;
        (0..channels.len()).filter(move |&index| channels[index].side == Some(side))
    };
    let pair_count = of_side(Side::Port)
        .count()
        .max(of_side(Side::Starboard).count());
    if channel_pair >= pair_count {
        return Err(invalid(format!(
            "it has {pair_count} pair(s) of side-scan channels, and pair {} was asked for",
            channel_pair.saturating_add(1)
        )));
    }
    let wanted = Side::BOTH.map(|side| of_side(side).nth(channel_pair));

    let mut pings: Vec<Ping> = Vec::new();
    let mut warnings = Vec::new();
    if pair_count > 1 {
        warnings.push(format!(
            "only pair {} of its {pair_count} pairs of side-scan channels is read",
            channel_pair + 1
        ));
    }
    let mut first_damage = None;
    while offset < file_bytes {
        let Some((kind, packet_bytes)) = read_packet_start(file, offset, file_bytes)? else {
            first_damage.get_or_insert(offset);
            offset = find_packet(file, offset + 1, file_bytes)?;
            continue;
        };
        if kind == SONAR_PACKET {
            let ping = read_ping(file, offset, packet_bytes, &channels, wanted)?;
            add_ping(&mut pings, ping);
        }
        offset += packet_bytes;
    }
    if pings.is_empty() {
        return Err(invalid("it holds no whole side-scan ping"));
    }
    if let Some(offset) = first_damage {
        warnings.push(format!(
"the file is cut short or damaged at byte {offset} of {file_bytes}; using its {} whole pings",
pings.len()
));
    }
    Ok(Index { pings, warnings })
}

/// Appends a ping, or joins it to the last where a recorder gave each side its own packet.
fn add_ping(pings: &mut Vec<Ping>, ping: Ping) {
    match (pings.last_mut(), ping.traces) {
        (_, [None, None]) => {}
        (Some(last), [None, Some(_)]) if last.number == ping.number && last.traces[1].is_none() => {
            last.traces[1] = ping.traces[1];
        }
        _ => pings.push(ping),
    }
}

/// Returns the sonar channels and the offset of the first packet.
fn read_file_header(
    file: &mut (impl Read + Seek),
    file_bytes: u64,
) -> Result<(Vec<Channel>, u64), Problem> {
    let cut_short = || invalid("it ends inside the file header");
    if file_bytes < HEADER_BLOCK_BYTES as u64 {
        return Err(cut_short());
    }
    let mut fixed = [0; HEADER_FIXED_BYTES];
    read_at(file, 0, &mut fixed)?;
    if fixed[0] != FILE_MAGIC {
        return Err(invalid("it does not start with the XTF mark"));
    }
    let sonar_channels = usize::from(u16_at(&fixed, 166));
    let bathymetry_channels = usize::from(u16_at(&fixed, 168));
    let header_bytes = (HEADER_FIXED_BYTES
        + (sonar_channels + bathymetry_channels) * CHANNEL_INFO_BYTES)
        .next_multiple_of(HEADER_BLOCK_BYTES) as u64;
    if file_bytes < header_bytes {
        return Err(cut_short());
    }
    let mut infos = vec![0; sonar_channels * CHANNEL_INFO_BYTES];
    file.read_exact(&mut infos)?;
    let channels = infos.chunks_exact(CHANNEL_INFO_BYTES).map(Channel::parse);
    Ok((channels.collect(), header_bytes))
}

/// The kind and length of the packet at `offset`, if a whole one lies there.
fn read_packet_start(
    file: &mut (impl Read + Seek),
    offset: u64,
    file_bytes: u64,
) -> Result<Option<(u8, u64)>, Problem> {
    let bytes_left = file_bytes - offset;
    if bytes_left < PACKET_START_BYTES as u64 {
        return Ok(None);
    }
    let mut start = [0; PACKET_START_BYTES];
    read_at(file, offset, &mut start)?;
    let packet_bytes = u64::from(u32_at(&start, 10));
    let is_whole = u16_at(&start, 0) == PACKET_MAGIC
        && (PACKET_START_BYTES as u64..=bytes_left).contains(&packet_bytes);
    Ok(is_whole.then_some((start[2], packet_bytes)))
}

/// The offset of the next packet from `offset` on, or else the file's end.
///
/// Samples may hold the packet mark by chance, so a packet counts only if another follows it.
fn find_packet(
    file: &mut (impl Read + Seek),
    mut offset: u64,
    file_bytes: u64,
) -> Result<u64, Problem> {
    let mut chunk = [0; 4096];
    while file_bytes - offset >= PACKET_START_BYTES as u64 {
        let len = (file_bytes - offset).min(chunk.len() as u64) as usize;
        read_at(file, offset, &mut chunk[..len])?;
        for at in (0..len - 1).filter(|&at| u16_at(&chunk, at) == PACKET_MAGIC) {
            let start = offset + at as u64;
            if let Some((_, bytes)) = read_packet_start(file, start, file_bytes)?
                && (start + bytes == file_bytes
                    || read_packet_start(file, start + bytes, file_bytes)?.is_some())
            {
                return Ok(start);
            }
        }
        offset += len as u64 - 1;
    }
    Ok(file_bytes)
}

fn read_ping(
    file: &mut (impl Read + Seek),
    packet_offset: u64,
    packet_bytes: u64,
    channels: &[Channel],
    wanted: [Option<usize>; 2],
) -> Result<Ping, Problem> {
    let flaw = |what: &str| invalid(format!("the ping at byte {packet_offset} {what}"));
    let mut used_bytes = 0;
    let mut claim = |bytes: u64| {
        let offset = packet_offset + used_bytes;
        used_bytes += bytes;
        (used_bytes <= packet_bytes)
            .then_some(offset)
            .ok_or_else(|| flaw("is longer than its packet"))
    };

    let mut header = [0; PING_HEADER_BYTES];
    read_at(file, claim(PING_HEADER_BYTES as u64)?, &mut header)?;
    let mut ping = Ping {
        number: u32_at(&header, 28),
        altitude_m: f32_at(&header, 196),
        traces: [None; 2],
    };
    let trace_count = usize::from(u16_at(&header, 4));
    for position in 0..trace_count {
        let mut header = [0; TRACE_HEADER_BYTES];
        read_at(file, claim(TRACE_HEADER_BYTES as u64)?, &mut header)?;
        // A packet that holds every channel holds them in order, however they are numbered.
        let index = if trace_count == channels.len() {
            position
        } else {
            usize::from(u16_at(&header, 0))
        };
        let channel = channels
            .get(index)
            .ok_or_else(|| flaw("names a channel that the header lacks"))?;
        let samples = match u32_at(&header, 42) {
            0 => channel.default_samples,
            samples => samples,
        };
        let offset = claim(u64::from(samples) * u64::from(channel.sample_bytes))?;
        if let Some(side) = wanted.iter().position(|&wanted| wanted == Some(index))
            && samples > 0
        {
            if samples as usize > MAX_TRACE_SAMPLES {
                return Err(flaw(&format!(
                    "is over the limit of {MAX_TRACE_SAMPLES} samples a side"
                )));
            }
            ping.traces[side] = Some(Trace {
                offset,
                samples: samples as usize,
                encoding: channel.encoding()?,
                range_m: match (f32_at(&header, 4), f32_at(&header, 8)) {
                    (_, ground_m) if channel.is_ground_range && ground_m > 0.0 => ground_m,
                    (slant_m, _) => slant_m,
                },
                has_water_column: !channel.is_ground_range,
            });
        }
    }
    Ok(ping)
}
