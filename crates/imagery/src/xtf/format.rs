//! The byte layout of an XTF file: a header that describes the channels, then packets.

use std::collections::BTreeSet;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::sample::Encoding;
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
/// A larger `Weight` is damage: it would take samples out of the range of `f32`.
const MAX_WEIGHT: u16 = 64;
/// Half the usual speed of sound: metres of range for each second of an echo's travel.
const DEFAULT_RANGE_M_PER_S: f32 = 750.0;

/// A side of the sonar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The left half of the waterfall.
    Port,
    /// The right half.
    Starboard,
}

impl Side {
    /// Port, then starboard.
    pub const BOTH: [Self; 2] = [Self::Port, Self::Starboard];

    /// `port` or `starboard`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Port => "port",
            Self::Starboard => "starboard",
        }
    }
}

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

/// A channel, as the file header describes it.
struct Channel {
    side: Option<Side>,
    is_ground_range: bool,
    is_unipolar: bool,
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
            is_unipolar: u16_at(info, 4) != 0,
            sample_bytes: u16_at(info, 6),
            sample_format: info[74],
            default_samples: u32_at(info, 8),
        }
    }

    fn encoding(&self) -> Result<Encoding, Problem> {
        match (self.sample_bytes, self.sample_format) {
            (4, 1) => Err(invalid("IBM floating-point samples are not supported")),
            (4, 5) => Ok(Encoding::Float),
            (4, _) => Ok(Encoding::DoubleWord),
            (2, _) => Ok(Encoding::Word),
            (1, _) => Ok(Encoding::Byte),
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
    /// The samples stand for their value times 2 to the power of minus this.
    pub weight: i16,
    /// The range at which the samples start: slant range, unless the recorder has corrected it.
    pub start_m: f32,
    /// The range that they span. It is not positive if the file does not say.
    pub span_m: f32,
    pub has_water_column: bool,
    /// Whether the file header says that samples have no sign.
    pub is_unipolar: bool,
}

impl Trace {
    pub fn metres_per_sample(&self) -> Option<f64> {
        (self.span_m.is_normal() && self.span_m > 0.0)
            .then(|| f64::from(self.span_m) / self.samples as f64)
    }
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
            match read_ping(file, offset..offset + packet_bytes, &channels, wanted)? {
                Some(ping) => add_ping(&mut pings, ping),
                None => _ = first_damage.get_or_insert(offset),
            }
        }
        offset += packet_bytes;
    }
    if pings.is_empty() {
        return Err(invalid("it holds no whole side-scan ping"));
    }
    if let Some(offset) = first_damage {
        warnings.push(format!(
            "the file is cut short or damaged at byte {offset} of {file_bytes}; \
             using its {} whole pings",
            pings.len()
        ));
    }
    Ok(Index { pings, warnings })
}

/// Appends a ping, or joins it to its other half where a recorder gave each side its own packet.
fn add_ping(pings: &mut Vec<Ping>, ping: Ping) {
    /// How many pings one side's packets may lag behind the other's.
    const MAX_LAG: usize = 64;
    let mut recent = pings.iter_mut().rev().take(MAX_LAG);
    let namesake = recent.find(|earlier| earlier.number == ping.number);
    match (namesake.map(|earlier| &mut earlier.traces), ping.traces) {
        (_, [None, None]) => {}
        (Some([gap @ None, _]), [half, None]) | (Some([_, gap @ None]), [None, half]) => {
            *gap = half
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

/// How to tell which channel a trace belongs to.
#[derive(Clone, Copy)]
enum Naming {
    ChannelNumber,
    /// For recorders that leave the numbers at zero, or count from one.
    PlaceInPacket,
}

/// `None` if the packet is damaged.
fn read_ping(
    file: &mut (impl Read + Seek),
    packet: Range<u64>,
    channels: &[Channel],
    wanted: [Option<usize>; 2],
) -> Result<Option<Ping>, Problem> {
    let body = packet.start + PING_HEADER_BYTES as u64..packet.end;
    if body.start > body.end {
        return Ok(None);
    }
    let mut header = [0; PING_HEADER_BYTES];
    read_at(file, packet.start, &mut header)?;
    let count = usize::from(u16_at(&header, 4));
    let mut slots = find_traces(file, body.clone(), count, channels, Naming::ChannelNumber)?;
    if slots.is_none() && count == channels.len() {
        slots = find_traces(file, body, count, channels, Naming::PlaceInPacket)?;
    }
    let Some(slots) = slots else {
        return Ok(None);
    };
    // `SoundVelocity` is halved by some recorders, and not by others.
    let range_m_per_s = match f32_at(&header, 32) {
        halved @ 600.0..900.0 => halved,
        whole @ 1200.0..1800.0 => whole / 2.0,
        _ => DEFAULT_RANGE_M_PER_S,
    };
    let mut traces = [None; 2];
    for slot in slots.iter().filter(|slot| slot.samples > 0) {
        let Some(side) = wanted.iter().position(|&index| index == Some(slot.channel)) else {
            continue;
        };
        let trace = slot.trace(&channels[slot.channel], range_m_per_s)?;
        if trace.weight.unsigned_abs() > MAX_WEIGHT {
            return Ok(None);
        }
        traces[side] = Some(trace);
    }
    Ok(Some(Ping {
        number: u32_at(&header, 28),
        altitude_m: f32_at(&header, 196),
        traces,
    }))
}

/// `None` unless the traces name different channels, and fit into the packet's `body`.
fn find_traces(
    file: &mut (impl Read + Seek),
    body: Range<u64>,
    count: usize,
    channels: &[Channel],
    naming: Naming,
) -> Result<Option<Vec<Slot>>, Problem> {
    let (mut slots, mut named) = (Vec::new(), BTreeSet::new());
    let mut next = body.start;
    for place in 0..count {
        let offset = next + TRACE_HEADER_BYTES as u64;
        if offset > body.end {
            return Ok(None);
        }
        let mut header = [0; TRACE_HEADER_BYTES];
        read_at(file, next, &mut header)?;
        let index = match naming {
            Naming::ChannelNumber => usize::from(u16_at(&header, 0)),
            Naming::PlaceInPacket => place,
        };
        let Some(channel) = channels.get(index).filter(|_| named.insert(index)) else {
            return Ok(None);
        };
        let samples = match u32_at(&header, 42) {
            0 => channel.default_samples,
            samples => samples,
        };
        next = offset + u64::from(samples) * u64::from(channel.sample_bytes);
        slots.push(Slot {
            channel: index,
            header,
            offset,
            samples: samples as usize,
        });
    }
    Ok((next <= body.end).then_some(slots))
}

/// One channel's part of a packet.
struct Slot {
    channel: usize,
    header: [u8; TRACE_HEADER_BYTES],
    /// Of the samples.
    offset: u64,
    samples: usize,
}

impl Slot {
    fn trace(&self, channel: &Channel, range_m_per_s: f32) -> Result<Trace, Problem> {
        if self.samples > MAX_TRACE_SAMPLES {
            return Err(invalid(format!(
                "the echo at byte {} is over the limit of {MAX_TRACE_SAMPLES} samples a side",
                self.offset
            )));
        }
        let [slant_m, ground_m, delay_s, duration_s] =
            [4, 8, 12, 16].map(|at| f32_at(&self.header, at));
        let (start_m, span_m) = match channel.is_ground_range {
            true if ground_m > 0.0 => (0.0, ground_m),
            true => (0.0, slant_m),
            false => slant_window(slant_m, delay_s * range_m_per_s, duration_s * range_m_per_s),
        };
        Ok(Trace {
            offset: self.offset,
            samples: self.samples,
            encoding: channel.encoding()?,
            weight: u16_at(&self.header, 58).cast_signed(),
            start_m,
            span_m,
            has_water_column: !channel.is_ground_range,
            is_unipolar: channel.is_unipolar,
        })
    }
}

/// The range at which recording started, and the range that it spans.
///
/// The format leaves open whether `SlantRange` includes the delay. `TimeDuration` tells; without
/// it, `SlantRange` is taken for the range of the last sample.
fn slant_window(slant_m: f32, delay_m: f32, duration_m: f32) -> (f32, f32) {
    if !(delay_m.is_finite() && delay_m > 0.0) {
        return (0.0, slant_m);
    }
    let includes_delay = slant_m > delay_m && slant_m - duration_m > delay_m / 2.0;
    (
        delay_m,
        slant_m - if includes_delay { delay_m } else { 0.0 },
    )
}
