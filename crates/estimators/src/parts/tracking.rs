//! Which frames a noise tracker hears.

use super::contract::NoiseVariance;
use crate::frame::Frame;

/// Keeps from a tracker the frames that say nothing about the noise: digital silence, and those that
/// overlap it.
#[derive(Clone)]
pub struct NoiseTracking {
    tracker: Box<dyn NoiseVariance>,
    has_heard_whole_frame: bool,
}

impl NoiseTracking {
    /// Takes a tracker that has heard nothing.
    pub fn new(tracker: Box<dyn NoiseVariance>) -> Self {
        Self {
            tracker,
            has_heard_whole_frame: false,
        }
    }

    /// Hears `frame`, and returns σ² for it.
    pub fn track(&mut self, frame: &Frame) -> &[f32] {
        let is_passed_over = frame.silent || (frame.partly_silent && self.has_heard_whole_frame);
        if !is_passed_over {
            // A partly silent first frame serves only until a whole one replaces it.
            if !self.has_heard_whole_frame {
                self.tracker.reset();
            }
            self.tracker.track(frame);
            self.has_heard_whole_frame |= !frame.partly_silent;
        }
        self.tracker.variance(frame)
    }

    /// Takes a known variance, and tracks on from there.
    pub fn start_from(&mut self, variance: &[f32]) {
        self.tracker.start_from(variance);
        self.has_heard_whole_frame = true;
    }

    /// Forgets all that it has heard.
    pub fn reset(&mut self) {
        self.tracker.reset();
        self.has_heard_whole_frame = false;
    }
}
