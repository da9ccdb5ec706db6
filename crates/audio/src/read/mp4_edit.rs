//! The edit lists of an MP4 file (ISO/IEC 14496-12, 8.6.6), which symphonia parses and does not apply.
//!
//! An AAC encoder adds samples at both ends, and the edit list says which part is the recording.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::number;
use crate::Result;

/// The part of one track that is to be played.
pub(super) struct Edit {
    pub track_id: u32,
    /// Where it starts, in ticks of the track's own clock.
    pub start_ticks: u64,
    /// Its length; 0 in a fragmented file, where it runs to the end.
    pub duration_seconds: f64,
    /// The precision of that length: a tick of the movie's clock, often a millisecond.
    pub precision_seconds: f64,
}

/// Finds the tracks that play one stretch of their media, and rewinds the file.
pub(super) fn read_edits(file: &mut File) -> Result<Vec<Edit>> {
    let whole = 0..file.metadata()?.len();
    let mut edits = Vec::new();
    // A damaged box yields no edit here; the demuxer, which reads it next, names the damage.
    if let Some(movie) = find(file, &whole, b"moov").pop()
        && let Some(ticks_per_second) = field_after_times(file, &movie, b"mvhd")
    {
        for track in find(file, &movie, b"trak") {
            edits.extend(read_edit(
                file,
                &track,
                1.0 / f64::from(ticks_per_second.max(1)),
            ));
        }
    }
    file.rewind()?;
    Ok(edits)
}

/// Says whether the box that holds the samples is whole, and rewinds the file.
pub(super) fn has_whole_media(file: &mut File) -> Result<bool> {
    let whole = 0..file.metadata()?.len();
    let is_whole = !find(file, &whole, b"mdat").is_empty();
    file.rewind()?;
    Ok(is_whole)
}

fn read_edit(file: &mut File, track: &Range<u64>, tick_seconds: f64) -> Option<Edit> {
    let track_id = field_after_times(file, track, b"tkhd")?;
    let edit_box = find(file, track, b"edts").pop()?;
    let list = find(file, &edit_box, b"elst").pop()?;
    let body = read_start(file, &list)?;
    let width = if *body.first()? == 1 { 8 } else { 4 };
    // An entry is a duration, a start and a rate. A start of -1 is a pause, not media.
    let mut entries = body
        .get(8..)?
        .chunks_exact(2 * width + 4)
        .filter(|entry| entry[width] < 0x80);
    let entry = entries.next()?;
    entries.next().is_none().then(|| Edit {
        track_id,
        start_ticks: number(&entry[width..2 * width], true),
        duration_seconds: number(&entry[..width], true) as f64 * tick_seconds,
        precision_seconds: tick_seconds,
    })
}

/// The field after a header box's two timestamps: `mvhd`'s time scale, or `tkhd`'s track id.
fn field_after_times(file: &mut File, parent: &Range<u64>, kind: &[u8; 4]) -> Option<u32> {
    let header = find(file, parent, kind).pop()?;
    let body = read_start(file, &header)?;
    let offset = if *body.first()? == 1 { 20 } else { 12 };
    Some(number(body.get(offset..offset + 4)?, true) as u32)
}

/// Where the bodies of `parent`'s children of one kind lie.
fn find(file: &mut File, parent: &Range<u64>, kind: &[u8; 4]) -> Vec<Range<u64>> {
    let mut bodies = Vec::new();
    let mut position = parent.start;
    while let Some(header) =
        read_start(file, &(position..parent.end)).filter(|bytes| bytes.len() >= 8)
    {
        let (header_bytes, size) = match (number(&header[..4], true), header.get(8..16)) {
            (0, _) => (8, parent.end - position),
            (1, Some(long_size)) => (16, number(long_size, true)),
            (size, _) => (8, size),
        };
        if size < header_bytes || size > parent.end - position {
            break;
        }
        if &header[4..8] == kind {
            bodies.push(position + header_bytes..position + size);
        }
        position += size;
    }
    bodies
}

/// The first bytes of a range: enough for any field read here.
fn read_start(file: &mut File, range: &Range<u64>) -> Option<Vec<u8>> {
    let mut bytes = vec![0; (range.end - range.start).min(128) as usize];
    file.seek(SeekFrom::Start(range.start)).ok()?;
    file.read_exact(&mut bytes).ok()?;
    Some(bytes)
}
