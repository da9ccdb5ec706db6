//! What an editor syncs a take by: Broadcast WAV's `bext` chunk (EBU Tech 3285), and iXML.

use std::ops::Range;

/// A longer chunk is not kept. Recorders write a few kilobytes.
pub(crate) const MAX_CHUNK_BYTES: u64 = 1 << 24;
/// The fixed part of `bext`, and the places in it of the time reference and the version.
const BEXT_BYTES: usize = 602;
const TIME_REFERENCE: Range<usize> = 338..346;
const VERSION: Range<usize> = 346..348;

/// Where a recording lies on its recorder's clock, with the notes that come with that.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timecode {
    bext: Vec<u8>,
    ixml: Vec<u8>,
}

impl Timecode {
    /// The timecode of a recording that starts `frames` after midnight.
    pub fn from_time_reference(frames: u64) -> Self {
        let mut bext = vec![0; BEXT_BYTES];
        bext[TIME_REFERENCE].copy_from_slice(&frames.to_le_bytes());
        Self {
            bext,
            ixml: Vec::new(),
        }
    }

    /// The frames from midnight to the first sample.
    pub fn time_reference(&self) -> Option<u64> {
        Some(u64::from_le_bytes(
            self.bext.get(TIME_REFERENCE)?.try_into().ok()?,
        ))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.chunks().next().is_none()
    }

    /// Keeps a WAV chunk if it is one of the two.
    pub(crate) fn take_chunk(&mut self, id: &[u8; 4], mut body: Vec<u8>, big_endian: bool) {
        match id {
            _ if body.len() as u64 >= MAX_CHUNK_BYTES => {}
            b"bext" => {
                if big_endian && body.len() >= BEXT_BYTES {
                    // The time reference is two words, the low one first.
                    body[TIME_REFERENCE].chunks_mut(4).for_each(<[u8]>::reverse);
                    body[VERSION].reverse();
                }
                self.bext = body;
            }
            b"iXML" => self.ixml = body,
            _ => {}
        }
    }

    /// Takes from `later` the chunks that it lacks.
    pub(crate) fn complete(&mut self, later: Self) {
        for (own, later) in [(&mut self.bext, later.bext), (&mut self.ixml, later.ixml)] {
            if own.is_empty() {
                *own = later;
            }
        }
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = (&[u8; 4], &[u8])> {
        [(b"bext", &self.bext[..]), (b"iXML", &self.ixml[..])]
            .into_iter()
            .filter(|(_, body)| !body.is_empty())
    }

    /// Names what it holds besides the time reference.
    pub(crate) fn notes(&self) -> impl Iterator<Item = &'static str> {
        let numbers = TIME_REFERENCE.start..VERSION.end;
        let has_notes = (self.bext.iter().enumerate())
            .any(|(index, &byte)| byte != 0 && !numbers.contains(&index));
        [
            (
                has_notes,
                "the text of the `bext` chunk, though its timecode is kept",
            ),
            (!self.ixml.is_empty(), "the iXML chunk"),
        ]
        .into_iter()
        .filter_map(|(is_there, name)| is_there.then_some(name))
    }
}
