//! Where and when each packet of a track lies: from its sample tables (ISO/IEC 14496-12, 8.6 and
//! 8.7), and then from each fragment (8.8).

use std::iter::repeat_n;

use super::boxes::Fields;
use super::track::Track;

#[derive(Clone, Copy)]
pub(super) struct Packet {
    pub offset: u64,
    pub ticks: i64,
    pub bytes: u32,
}

pub(super) struct Index {
    pub packets: Vec<Packet>,
    /// The time at the end of the last packet.
    pub end_ticks: i64,
    /// More packets than this are taken for damage.
    max_packets: usize,
}

impl Index {
    pub(super) fn from_tables(track: &Track, file_bytes: u64) -> Option<Self> {
        // A cut file keeps its whole index, which takes four bytes for a packet.
        let mut index = Self {
            packets: Vec::new(),
            end_ticks: 0,
            max_packets: (file_bytes / 2) as usize,
        };
        let tables = track.trak.find("mdia/minf/stbl")?;
        let table = |name| tables.find(name)?.after(4);
        let mut sizes = table("stsz")?;
        let (common_bytes, count) = (sizes.number(4)?, sizes.number(4)? as usize);
        if count == 0 {
            return Some(index);
        }
        let pair = |mut row: Fields| Some((row.number(4)?, row.number(4)?));
        let runs = table("stts")?.rows(8)?.filter_map(pair);
        let mut durations = runs.flat_map(|(count, ticks)| repeat_n(ticks, count as usize));
        let mut chunk_runs = table("stsc")?.rows(12)?.filter_map(pair).peekable();
        let (chunks, width) = table("stco")
            .map(|chunks| (chunks, 4))
            .or(table("co64").map(|chunks| (chunks, 8)))?;

        let (mut packets_in_chunk, mut ticks) = (0, 0);
        for (number, mut chunk) in (1..).zip(chunks.rows(width)?) {
            while let Some((_, count)) = chunk_runs.next_if(|&(first, _)| first <= number) {
                packets_in_chunk = count as usize;
            }
            let mut offset = chunk.number(width)?;
            for _ in 0..packets_in_chunk.min(count - index.packets.len()) {
                ticks = durations.next().unwrap_or(ticks);
                index.push(
                    &mut offset,
                    sizes.optional(common_bytes == 0, common_bytes)?,
                    ticks,
                )?;
            }
        }
        (index.packets.len() == count).then_some(index)
    }

    fn push(&mut self, offset: &mut u64, bytes: u64, ticks: u64) -> Option<()> {
        self.packets.push(Packet {
            offset: *offset,
            ticks: self.end_ticks,
            bytes: bytes as u32,
        });
        *offset = offset.checked_add(bytes)?;
        // Some muxers write a small step back as a huge duration.
        self.end_ticks = self.end_ticks.checked_add((ticks as i32).max(0).into())?;
        (self.packets.len() <= self.max_packets).then_some(())
    }

    /// Adds the packets that a `moof` box at `moof_offset` gives for one track.
    pub(super) fn add_fragment(
        &mut self,
        moov: Fields,
        track_id: u64,
        moof: Fields,
        moof_offset: u64,
    ) -> Option<()> {
        // Unless it says otherwise, a track's data follows that of the track before it.
        let mut offset = moof_offset;
        moof.find("traf")?;
        for traf in moof.all(b"traf") {
            let mut header = traf.find("tfhd")?;
            let (flags, id) = (header.version()?.1, header.number(4)?);
            let is_for_track =
                |trex: &Fields| trex.after(4).and_then(|mut trex| trex.number(4)) == Some(id);
            let mut defaults = moov
                .find("mvex")?
                .all(b"trex")
                .find(is_for_track)?
                .after(12)?;
            let base = match flags {
                _ if flags & 1 != 0 => header.number(8)?,
                _ if flags & 0x2_0000 != 0 => moof_offset,
                _ => offset,
            };
            header.optional(flags & 2 != 0, 0)?;
            let usual_ticks = header.optional(flags & 8 != 0, defaults.number(4)?)?;
            let usual_bytes = header.optional(flags & 0x10 != 0, defaults.number(4)?)?;
            if id == track_id {
                self.end_ticks = self
                    .end_ticks
                    .max(fragment_start(traf).map_or(0, |start| start.1));
            }
            offset = base;
            for mut run in traf.all(b"trun") {
                let (flags, count) = (run.version()?.1, run.number(4)?);
                if flags & 1 != 0 {
                    offset = base.checked_add_signed((run.number(4)? as i32).into())?;
                }
                run.optional(flags & 4 != 0, 0)?;
                if id != track_id && flags & 0x200 == 0 {
                    offset = offset.checked_add(count * usual_bytes)?;
                    continue;
                }
                for _ in 0..count {
                    let ticks = run.optional(flags & 0x100 != 0, usual_ticks)?;
                    let bytes = run.optional(flags & 0x200 != 0, usual_bytes)?;
                    run.take(4 * (flags & 0xC00).count_ones() as usize)?;
                    match id == track_id {
                        true => self.push(&mut offset, bytes, ticks)?,
                        false => offset = offset.checked_add(bytes)?,
                    }
                }
            }
        }
        Some(())
    }
}

/// The track of a `traf` box, and the time at which it starts.
pub(super) fn fragment_start(traf: Fields) -> Option<(u64, i64)> {
    let mut time = traf.find("tfdt")?;
    let (width, _) = time.version()?;
    Some((
        traf.find("tfhd")?.after(4)?.number(4)?,
        time.number(width)?.try_into().ok()?,
    ))
}
