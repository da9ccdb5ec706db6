//! How the standard lays out and frames a signal.
//!
//! A buffer holds a margin of zeros, the samples, another margin, and padding. Every length is a
//! multiple of the 4 ms step at which voice activity is measured. Places are signed, since delays
//! are added to them, and divisions truncate towards zero as the standard's do.

use std::{f32::consts::TAU, ops::Range};

/// The margin on each side of the samples, in steps: also the largest delay that is sought.
pub const MARGIN_STEPS: isize = 75;

#[derive(Clone, Copy)]
pub struct Layout {
    /// 8,000 or 16,000.
    pub rate_hz: u32,
    pub sample_count: isize,
}

impl Layout {
    /// Samples in 4 ms.
    pub fn step(self) -> isize {
        self.rate_hz as isize / 250
    }

    pub fn margin(self) -> isize {
        MARGIN_STEPS * self.step()
    }

    /// The samples and both margins.
    pub fn len(self) -> isize {
        self.sample_count + 2 * self.margin()
    }

    /// The whole steps in [`len`](Self::len).
    pub fn steps(self) -> isize {
        self.len() / self.step()
    }

    /// The samples and 320 ms of padding, into which filters ring.
    pub fn padded_count(self) -> isize {
        self.sample_count + 80 * self.step()
    }

    pub fn buffer_len(self) -> isize {
        self.padded_count() + 2 * self.margin()
    }

    /// Where the samples lie in a buffer.
    pub fn samples(self) -> Range<usize> {
        self.margin() as usize..(self.margin() + self.sample_count) as usize
    }

    /// Where the samples and their padding lie in a buffer.
    pub fn padded_samples(self) -> Range<usize> {
        self.margin() as usize..(self.margin() + self.padded_count()) as usize
    }

    /// The frame of the time alignment: 64 ms.
    pub fn alignment_frame_len(self) -> isize {
        16 * self.step()
    }

    /// The frame of the perceptual model: 32 ms.
    pub fn frame_len(self) -> isize {
        8 * self.step()
    }

    pub fn hop(self) -> isize {
        self.frame_len() / 2
    }

    /// Where a frame of the perceptual model starts in a buffer.
    pub fn frame_start(self, frame: usize) -> isize {
        self.margin() + frame as isize * self.hop()
    }
}

/// `len` values from `start`, if they all exist.
pub fn stretch(values: &[f32], start: isize, len: isize) -> Option<&[f32]> {
    values
        .get(usize::try_from(start).ok()?..)?
        .get(..usize::try_from(len).ok()?)
}

/// The periodic Hann window.
pub fn hann(len: isize) -> Vec<f32> {
    (0..len)
        .map(|n| 0.5 - 0.5 * (TAU * n as f32 / len as f32).cos())
        .collect()
}
