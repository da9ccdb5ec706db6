//! What the reader of each format does.

use super::timeline::Timeline;
use crate::{Result, Spec, Timecode};
use std::io::Read;

pub(super) type Bytes = Box<dyn Read + Send + Sync>;

/// What every format provides. It reports what it finds, and the [`Timeline`] judges it.
pub(super) trait Decoder: Send {
    /// The format at the start.
    fn spec(&self) -> Spec;
    /// The length, where the header states it exactly.
    fn frame_count(&self) -> Option<u64> {
        None
    }
    fn timecode(&self) -> Timecode {
        Timecode::default()
    }
    /// Tells `timeline` what comes before the next samples, appends them, if any, and returns
    /// their format. Returns `None` at the end.
    fn decode(&mut self, samples: &mut Vec<f32>, timeline: &mut Timeline) -> Result<Option<Spec>>;
}
