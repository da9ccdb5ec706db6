//! Reading an MP4 file's index: the sound track to play, and nothing of the other tracks or the tags.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use super::boxes::Fields;
use super::index::{Index, fragment_start};
use super::track::{Edit, Format, Track, itunes_gapless};
use crate::{Error, Result, Warning};

/// An index of 240 hours takes less.
const MAX_BOX_BYTES: u64 = 1 << 30;

pub(super) struct Movie {
    pub format: Format,
    pub index: Index,
    pub ticks_per_second: u64,
    pub edits: Vec<Edit>,
    /// The encoder's delay and the length, in frames.
    pub gapless: Option<(u64, u64)>,
    /// Where the first of all tracks starts, on this one's clock. It is not 0 in fragments that
    /// were cut out of a longer stream.
    pub origin_ticks: i64,
    pub has_fragments: bool,
    /// Audio may follow the last fragment that could be read.
    pub is_cut: bool,
    pub other_tracks: Option<Warning>,
}

/// A box at the top of the file.
struct Place {
    kind: [u8; 4],
    offset: u64,
    body: Range<u64>,
}

/// Reads the bytes of a range, or those that the file has.
pub(super) fn read_range(file: &mut File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity((range.end - range.start).min(1 << 16) as usize);
    file.seek(SeekFrom::Start(range.start))?;
    file.take((range.end - range.start).min(MAX_BOX_BYTES))
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The boxes that matter, and whether the walk reached the end of the file.
fn walk(file: &mut File, file_bytes: u64) -> io::Result<(Vec<Place>, bool)> {
    let (mut places, mut offset) = (Vec::new(), 0);
    while offset < file_bytes {
        let bytes = read_range(file, offset..offset + 16)?;
        let header = Fields(&bytes).box_header(file_bytes - offset);
        let Some(header) = header.filter(|header| header.kind.iter().all(|&byte| byte >= b' '))
        else {
            break;
        };
        let end = offset.saturating_add(header.bytes);
        if matches!(&header.kind, b"moov" | b"moof" | b"mdat" | b"meta") {
            places.push(Place {
                kind: header.kind,
                offset,
                body: offset + header.header_bytes..end,
            });
        }
        offset = end;
    }
    Ok((places, offset == file_bytes))
}

impl Movie {
    pub(super) fn read(file: &mut File, file_bytes: u64) -> Result<Self> {
        let (places, is_whole) = walk(file, file_bytes)?;
        let first = |kind| places.iter().find(|place| &place.kind == kind);
        let moov = match (first(b"moov"), first(b"meta")) {
            (Some(moov), _) => read_range(file, moov.body.clone())?,
            // A still picture.
            (None, Some(_)) => return Err(Error::UnknownFormat),
            (None, None) => {
                return Err(Error::malformed(
                    "its index, the `moov` box, is missing, as when recording or copying stops early",
                ));
            }
        };
        let moov = Fields(&moov);
        let damaged = || Error::malformed("its index, the `moov` box, is invalid");
        let tracks: Vec<_> = moov.all(b"trak").filter_map(Track::parse).collect();
        let sounds: Vec<_> = tracks.iter().filter(|track| track.is_sound).collect();

        // The default track, or if it cannot be read, the next that can.
        let mut choices: Vec<_> = sounds
            .iter()
            .enumerate()
            .map(|(number, track)| (number, track, track.format()))
            .collect();
        choices.sort_by_key(|(_, track, format)| (format.is_err(), !track.is_enabled));
        let Some((chosen, track, format)) = choices.into_iter().next() else {
            let is_intact = !tracks.is_empty() && tracks.len() == moov.all(b"trak").count();
            let is_all_there = first(b"moov").is_some_and(|moov| moov.body.end <= file_bytes);
            return Err(if is_intact && is_all_there {
                Error::NoAudioTrack
            } else {
                damaged()
            });
        };
        let format = format?;
        let mut index = Index::from_tables(track, file_bytes).ok_or_else(damaged)?;

        let mut origin_seconds = if index.packets.is_empty() {
            f64::INFINITY
        } else {
            0.0
        };
        let has_fragments = moov.find("mvex").is_some();
        // Each `mdat` needs an index before it.
        let (mut is_indexed, mut is_cut) = (!index.packets.is_empty(), false);
        for place in places.iter().filter(|_| has_fragments) {
            if &place.kind == b"mdat" && !place.body.is_empty() {
                is_cut = !std::mem::take(&mut is_indexed);
                if is_cut && index.packets.is_empty() {
                    origin_seconds = 0.0;
                }
            } else if &place.kind == b"moof" {
                let moof = read_range(file, place.body.clone())?;
                is_indexed = index
                    .add_fragment(moov, track.id, Fields(&moof), place.offset)
                    .is_some();
                for (id, ticks) in Fields(&moof).all(b"traf").filter_map(fragment_start) {
                    let played = tracks
                        .iter()
                        .find(|other| other.id == id && (other.is_picture || id == track.id));
                    origin_seconds = played.map_or(origin_seconds, |other| {
                        origin_seconds.min(ticks as f64 / other.ticks_per_second as f64)
                    });
                }
            }
        }
        let first_ticks = index.packets.first().map_or(0, |packet| packet.ticks);
        // Without an edit list, ffmpeg delays a track by stretching its first packet.
        if let [first, second, third, ..] = &mut index.packets[..]
            && (second.ticks - first.ticks) / 2 >= third.ticks - second.ticks
        {
            first.ticks = second.ticks - (third.ticks - second.ticks);
        }
        let names = (1..)
            .zip(&sounds)
            .map(|(number, track)| track.name(number))
            .collect();
        Ok(Self {
            format,
            index,
            ticks_per_second: track.ticks_per_second,
            edits: track.edits(moov)?,
            gapless: itunes_gapless(moov),
            origin_ticks: first_ticks
                .min((origin_seconds * track.ticks_per_second as f64).round() as i64),
            has_fragments,
            is_cut: has_fragments && (is_cut || !is_whole),
            other_tracks: Warning::other_tracks(names, chosen),
        })
    }
}
