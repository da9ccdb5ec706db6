//! MP4, M4A and QuickTime files: the default sound track, played as its edit list says.
//!
//! symphonia's demuxer refuses a file for a picture or a chapter track that it cannot parse, and
//! ignores edits, default tracks and the times of fragments.

mod boxes;
mod index;
mod movie;
mod track;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::ops::Range;

use super::codec::Codec;
use super::timeline::ALL_THAT_FOLLOWS;
use super::{Decoder, Timeline, flac, mpeg};
use crate::{Error, Result, Spec, Warning};
use index::{Index, Packet};
use movie::{Movie, read_range};
use track::{Edit, Format};

/// Decoded before an edit's start: AAC overlaps one packet, and MP3 borrows bits from several.
const PREROLL_PACKETS: usize = 10;
/// No packet is longer, whatever a damaged index says.
const MAX_PACKET_BYTES: u32 = 1 << 22;
/// No encoder pads by more.
const MAX_PADDING_FRAMES: i64 = 4096;

/// A pause, and then a range of the track's frames.
struct Stretch {
    pause_frames: u64,
    frames: Range<i64>,
}

impl Stretch {
    /// Applies the delay and length of Apple's tag, unless the file has been trimmed since.
    fn obey(&mut self, (delay, frames): (u64, u64), media_end: i64) {
        let (start, end) = (
            whole_frames(delay as f64),
            whole_frames(delay as f64 + frames as f64),
        );
        if !self.frames.contains(&start) {
            return;
        }
        self.frames.start = start;
        if start < media_end && (end - self.frames.end).abs() <= MAX_PADDING_FRAMES {
            self.frames.end = end.min(media_end);
        }
    }
}

pub(super) struct Mp4Decoder {
    file: BufReader<File>,
    file_bytes: u64,
    /// Where `file` stands.
    offset: u64,
    codec: Codec,
    is_flac: bool,
    packets: Vec<Packet>,
    frames_per_tick: f64,
    stretches: VecDeque<Stretch>,
    /// The frames of the stretch being played, and its packets that are left.
    playing: Range<i64>,
    packets_left: Range<usize>,
    /// The time on the track at which the last packet's samples ended, and how many they were.
    last: Option<(i64, i64)>,
    packet: Vec<u8>,
    is_cut: bool,
    other_tracks: Option<Warning>,
}

impl Mp4Decoder {
    pub(super) fn open(mut file: File) -> Result<Self> {
        let file_bytes = file.metadata()?.len();
        let movie = Movie::read(&mut file, file_bytes)?;
        let Index {
            packets, end_ticks, ..
        } = movie.index;
        let is_flac = matches!(movie.format, Format::Flac(_));
        let codec = match movie.format {
            Format::Flac(codec) | Format::Other(codec) => codec,
            Format::Mp3 => (packets
                .iter()
                .filter(|packet| packet.offset < file_bytes)
                .take(1000))
            .find_map(|packet| {
                mpeg::codec_for_packet(
                    &read_range(&mut file, packet.offset..packet.offset + 8).ok()?,
                )
            })
            .ok_or_else(|| Error::malformed("its MP3 track holds no frames"))??,
        };
        let rate_hz = f64::from(codec.spec.sample_rate_hz);
        let frames_per_tick = rate_hz / movie.ticks_per_second as f64;
        let to_frames = |ticks: i64| whole_frames(ticks as f64 * frames_per_tick);
        let media =
            to_frames(packets.first().map_or(0, |packet| packet.ticks))..to_frames(end_ticks);
        let origin = to_frames(movie.origin_ticks);
        let mut stretches = stretches(
            &movie.edits,
            rate_hz,
            to_frames,
            origin,
            media.clone(),
            movie.has_fragments,
        );
        if let (Some(gapless), [stretch]) = (movie.gapless, stretches.make_contiguous()) {
            stretch.obey(gapless, media.end);
        }
        let length = |stretch: &Stretch| stretch.frames.end.abs_diff(stretch.frames.start);
        codec
            .spec
            .check_length(stretches.iter().map(length).fold(0, u64::saturating_add))?;
        Ok(Self {
            offset: file.stream_position()?,
            file: BufReader::with_capacity(1 << 14, file),
            file_bytes,
            codec,
            is_flac,
            packets,
            frames_per_tick,
            stretches,
            playing: 0..0,
            packets_left: 0..0,
            last: None,
            packet: Vec::new(),
            is_cut: movie.is_cut,
            other_tracks: movie.other_tracks,
        })
    }

    /// The packet's time on the track, in frames.
    fn time(&self, packet: &Packet) -> i64 {
        whole_frames(packet.ticks as f64 * self.frames_per_tick)
    }

    fn begin(
        &mut self,
        Stretch {
            pause_frames,
            frames,
        }: Stretch,
        timeline: &mut Timeline,
    ) -> Result<()> {
        let count_before = |time: i64| {
            self.packets
                .partition_point(|packet| self.time(packet) < time)
        };
        let first = count_before(frames.start).saturating_sub(PREROLL_PACKETS);
        self.packets_left = first..count_before(frames.end).max(first);
        let clock = self
            .packets
            .get(first)
            .map_or(0, |packet| self.time(packet) - frames.start);
        timeline.begin(clock.min(0), None, 0);
        timeline.declare(frames.end - frames.start, 0);
        timeline.pause(pause_frames)?;
        (self.playing, self.last) = (frames, None);
        self.codec.reset()
    }

    /// Fills `self.packet`, or says that the file does not hold it.
    fn read_packet(&mut self, Packet { offset, bytes, .. }: Packet) -> Result<bool> {
        if bytes > MAX_PACKET_BYTES || offset + u64::from(bytes) > self.file_bytes {
            return Ok(false);
        }
        self.packet.resize(bytes as usize, 0);
        self.file
            .seek_relative(offset as i64 - self.offset as i64)?;
        self.file.read_exact(&mut self.packet)?;
        self.offset = offset + u64::from(bytes);
        Ok(true)
    }

    /// Appends the samples of `self.packet`, or says that it is damaged.
    fn decode_packet(&mut self, samples: &mut Vec<f32>) -> Result<bool> {
        let is_intact = !self.is_flac || flac::check_packet(&self.packet, self.codec.spec)?;
        Ok(is_intact && self.codec.decode(&self.packet, samples)?)
    }
}

/// Rounds a time, and keeps it so small that sums of times cannot overflow.
fn whole_frames(frames: f64) -> i64 {
    (frames.round() as i64).min(1 << 56)
}

/// What the edits play of the frames in `media`. The movie starts at the track's frame `origin`.
fn stretches(
    edits: &[Edit],
    rate_hz: f64,
    to_frames: impl Fn(i64) -> i64,
    origin: i64,
    media: Range<i64>,
    has_fragments: bool,
) -> VecDeque<Stretch> {
    let whole = Edit {
        start_ticks: Some(0),
        seconds: 0.0,
        precision_seconds: 0.0,
    };
    let last_played = edits.iter().rposition(|edit| edit.start_ticks.is_some());
    let edits = match last_played {
        Some(last) => edits[..=last].to_vec(),
        None => [edits, &[whole]].concat(),
    };
    let (mut stretches, mut pause_frames) = (VecDeque::new(), 0u64);
    for (index, edit) in edits.iter().enumerate() {
        let length = whole_frames(edit.seconds * rate_hz);
        let Some(start) = edit.start_ticks.map(|ticks| to_frames(ticks).max(origin)) else {
            pause_frames = pause_frames.saturating_add(length as u64);
            continue;
        };
        let mut end = start + length;
        // An edit's length is rounded to the movie's clock, and in a fragmented file it may have
        // been written before the fragments were.
        let shortfall = media.end - end;
        let is_rounded = shortfall as f64 <= edit.precision_seconds * rate_hz;
        if index + 1 == edits.len()
            && (length == 0 || is_rounded || (has_fragments && shortfall > MAX_PADDING_FRAMES))
        {
            end = media.end.max(start);
        }
        let frames = media.start.clamp(start, end)..media.end.clamp(start, end);
        let next_pause_frames = end.abs_diff(frames.end);
        stretches.push_back(Stretch {
            pause_frames: pause_frames.saturating_add(frames.start.abs_diff(start)),
            frames,
        });
        pause_frames = next_pause_frames;
    }
    stretches
}

impl Decoder for Mp4Decoder {
    fn spec(&self) -> Spec {
        self.codec.spec
    }

    fn decode(&mut self, samples: &mut Vec<f32>, timeline: &mut Timeline) -> Result<Option<Spec>> {
        timeline.warn_if(self.other_tracks.take());
        let spec = self.codec.spec;
        let Some(number) = self.packets_left.next() else {
            if let Some(stretch) = self.stretches.pop_front() {
                self.begin(stretch, timeline)?;
                return Ok(Some(spec));
            }
            if self.is_cut {
                timeline.cut();
            }
            return Ok(None);
        };
        let (packet, start) = (self.packets[number], samples.len());
        let time = self.time(&packet);
        let is_there = self.read_packet(packet)?;
        let is_sound = is_there && self.decode_packet(samples)?;
        let frames = ((samples.len() - start) / spec.channels) as i64;

        // Recorders stamp packets by a clock that jitters and drifts. Only a jump by most of a
        // packet is a hole, and a part ends where its last packet says.
        if let (Some((end, last_frames)), true) = (self.last, is_there) {
            let lag = (time - self.playing.start).saturating_sub(timeline.clock());
            let jump = if last_frames == 0 {
                time - end
            } else {
                lag.min(time - end)
            };
            if jump > last_frames - last_frames / 8 {
                timeline.lose(jump as u64)?;
            }
        }
        if is_there || self.last.is_none() {
            self.last = Some((time + frames, frames));
        }
        let rest = self.playing.end - time;
        if self.packets_left.is_empty() && is_there {
            if !is_sound {
                timeline.lose(rest as u64)?;
            }
            timeline.declare(
                timeline.clock().saturating_add(rest.min(frames)),
                ALL_THAT_FOLLOWS,
            );
        }
        Ok(Some(spec))
    }
}
