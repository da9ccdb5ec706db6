//! Takes up the parameters of each fitted region when its first frame comes.

use garchkit_garch_parameters::Region;

use crate::{frame::Frame, knowledge::ParameterSource};

#[derive(Clone)]
pub struct Schedule {
    /// In the order of their first frames.
    regions: Vec<Region>,
    entered: usize,
}

impl Schedule {
    /// It is empty unless the parameters are fitted.
    pub fn new(source: ParameterSource) -> Self {
        let mut regions = match source {
            ParameterSource::Fitted(regions) => regions.to_vec(),
            ParameterSource::Blind | ParameterSource::Stated => Vec::new(),
        };
        regions.sort_by_key(|region| region.frames.start);
        Self {
            regions,
            entered: 0,
        }
    }

    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The regions that have begun since the last call.
    pub fn enter(&mut self, frame: &Frame) -> &[Region] {
        let waiting = &self.regions[self.entered..];
        let count = waiting.partition_point(|region| region.frames.start <= frame.index);
        self.entered += count;
        &waiting[..count]
    }

    pub fn reset(&mut self) {
        self.entered = 0;
    }
}
