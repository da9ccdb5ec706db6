//! The delay and padding that a lossy encoder adds, from wherever its container notes them.

use std::ops::Range;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3};
use symphonia::core::formats::FormatReader;

use super::mp4_edit::Edit;
use super::stream::Stream;

/// Which decoded frames are the encoder's and not the recording's.
pub(super) struct Trim {
    pub delay_frames: u64,
    /// Whatever follows this range is kept: it is the next of several files joined end to end.
    pub padding: Range<u64>,
    pub declared_frames: Option<u64>,
}

impl Trim {
    fn new(delay_frames: u64, declared_frames: Option<u64>, padding_frames: u64) -> Self {
        let end = declared_frames.map_or(u64::MAX, |frames| frames.saturating_add(delay_frames));
        Self {
            delay_frames,
            padding: end..end.saturating_add(padding_frames),
            declared_frames,
        }
    }

    pub(super) fn find(demuxer: &mut dyn FormatReader, stream: &Stream, edits: &[Edit]) -> Self {
        let track = &stream.track;
        if let (CODEC_ID_MP3, Some(delay), Some(padding)) =
            (stream.codec, track.delay, track.padding)
        {
            // From the LAME tag.
            Self::new(
                delay.into(),
                track.num_frames.filter(|&frames| frames > 0),
                padding.into(),
            )
        } else if let Some((delay, frames)) =
            itunes_gapless(demuxer).filter(|_| stream.codec == CODEC_ID_AAC)
        {
            Self::new(delay, Some(frames), u64::MAX)
        } else if let Some(edit) = edits.iter().find(|edit| edit.track_id == track.id) {
            Self::from_edit(edit, stream)
        } else {
            // The length of a bare MP3 or AAC stream is only estimated.
            let is_stated = !matches!(stream.codec, CODEC_ID_MP3 | CODEC_ID_AAC);
            Self::new(
                0,
                track.num_frames.filter(|&frames| frames > 0 && is_stated),
                0,
            )
        }
    }

    fn from_edit(edit: &Edit, stream: &Stream) -> Self {
        let delay = stream.ticks_to_frames(edit.start_ticks);
        let track_ticks = stream.track.duration.map_or(0, |ticks| ticks.get());
        let to_track_end = stream.ticks_to_frames(track_ticks).saturating_sub(delay);
        let edited = stream.seconds_to_frames(edit.duration_seconds);
        // The edit's length is rounded to the movie's clock; the track's is exact where they agree.
        let agree =
            to_track_end.abs_diff(edited) <= stream.seconds_to_frames(edit.precision_seconds);
        let frames = if agree { to_track_end } else { edited };
        Self::new(delay, (edited > 0).then_some(frames), u64::MAX)
    }
}

/// Delay and length from Apple's `iTunSMPB` tag, whose hexadecimal fields are 0, delay, padding, length.
fn itunes_gapless(demuxer: &mut dyn FormatReader) -> Option<(u64, u64)> {
    let mut metadata = demuxer.metadata();
    let tags = &metadata.skip_to_latest()?.media.tags;
    let text = tags
        .iter()
        .find(|tag| tag.raw.key.ends_with("iTunSMPB"))?
        .raw
        .value
        .to_string();
    let field = |index| u64::from_str_radix(text.split_ascii_whitespace().nth(index)?, 16).ok();
    Some((field(1)?, field(3).filter(|&frames| frames > 0)?))
}
