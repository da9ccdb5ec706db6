//! The one check on what every decoder delivers: one format, no jump in time, and the length that
//! was declared.
//!
//! A recording is a series of *parts*: one as a rule, and several for joined files or an edit list.
//! Each has a clock, in frames, that reads 0 at its first sample that is not the encoder's.

use std::ops::Range;

use crate::{Error, Result, Spec, Warning};

/// A longer silence is taken for a damaged timestamp.
const MAX_SILENCE_SECONDS: f64 = 3600.0;
const SILENCE_BLOCK_FRAMES: u64 = 4096;
const MAX_LISTED_FLAWS: usize = 20;
/// The padding of a part that drops everything past its length.
pub(super) const ALL_THAT_FOLLOWS: u64 = u64::MAX;

pub(super) struct Timeline {
    spec: Spec,
    /// Frames of the recording so far, with those that are still owed.
    position: u64,
    /// Silence, and then samples, that the reader has yet to be given.
    owed_silence_frames: u64,
    held: Vec<f32>,
    has_sound: bool,
    part: Part,
    warnings: Vec<Warning>,
    unlisted_flaws: u64,
    /// Where the latest hole ends.
    hole_end: Option<u64>,
}

#[derive(Default)]
struct Part {
    /// The time of the next frame.
    clock: i64,
    /// The encoder's padding, which starts at the declared length.
    padding: Option<Range<i64>>,
    is_cut: bool,
}

impl Part {
    /// Moves the clock on, and returns which of those frames to drop: the delay, then the padding.
    fn advance(&mut self, frames: u64) -> [Range<u64>; 2] {
        let start = self.clock;
        self.clock = start.saturating_add_unsigned(frames);
        let offset = |time: i64| time.clamp(start, self.clock).abs_diff(start);
        let padding = self.padding.clone().unwrap_or(0..0);
        [0..offset(0), offset(padding.start)..offset(padding.end)]
    }
}

impl Timeline {
    pub(super) fn new(spec: Spec) -> Self {
        Self {
            spec,
            position: 0,
            owed_silence_frames: 0,
            held: Vec::new(),
            has_sound: false,
            part: Part::default(),
            warnings: Vec::new(),
            unlisted_flaws: 0,
            hole_end: None,
        }
    }

    pub(super) fn spec(&self) -> Spec {
        self.spec
    }

    pub(super) fn clock(&self) -> i64 {
        self.part.clock
    }

    /// Ends a part and starts the next, whose first decoded frame has the time `clock`.
    pub(super) fn begin(&mut self, clock: i64, declared_frames: Option<u64>, padding_frames: u64) {
        self.end_part();
        self.part.clock = clock;
        if let Some(frames) = declared_frames {
            self.declare(0i64.saturating_add_unsigned(frames), padding_frames);
        }
    }

    /// Says at what time the part ends, and how much padding follows. Any more is kept.
    pub(super) fn declare(&mut self, end: i64, padding_frames: u64) {
        let end = end.max(0);
        self.part.padding = Some(end..end.saturating_add_unsigned(padding_frames));
    }

    /// Says that the part stops in the middle of something.
    pub(super) fn cut(&mut self) {
        self.part.is_cut = true;
    }

    /// Adds silence that belongs to the recording, as when the picture starts first.
    pub(super) fn pause(&mut self, frames: u64) -> Result<()> {
        let seconds = self
            .spec
            .seconds(frames.saturating_add(self.owed_silence_frames));
        if seconds > MAX_SILENCE_SECONDS {
            return Err(Error::malformed(format!(
                "its timestamps jump by {seconds:.0} s at {:.3} s; the limit is {MAX_SILENCE_SECONDS} s",
                self.spec.seconds(self.position - self.owed_silence_frames)
            )));
        }
        self.position += frames;
        self.owed_silence_frames += frames;
        self.spec.check_length(self.position)
    }

    /// Adds silence in place of frames that are lost.
    pub(super) fn lose(&mut self, frames: u64) -> Result<()> {
        self.add_hole(frames, false)
    }

    /// The same, where their number can only be estimated.
    pub(super) fn lose_about(&mut self, frames: u64) -> Result<()> {
        self.add_hole(frames, true)
    }

    fn add_hole(&mut self, frames: u64, is_estimate: bool) -> Result<()> {
        let dropped = self
            .part
            .advance(frames)
            .map(|range| range.end - range.start);
        let (start, frames) = (self.position, frames - dropped[0] - dropped[1]);
        if frames == 0 {
            return Ok(());
        }
        self.pause(frames)?;
        let end = self.spec.seconds(self.position);
        if self.hole_end.replace(self.position) != Some(start) {
            let start_seconds = self.spec.seconds(start);
            self.warn(Warning::Hole {
                start_seconds,
                end_seconds: end,
                is_estimated: is_estimate,
            });
        } else if self.unlisted_flaws == 0
            && let Some(Warning::Hole {
                end_seconds,
                is_estimated,
                ..
            }) =
                (self.warnings.iter_mut()).rfind(|warning| matches!(warning, Warning::Hole { .. }))
        {
            *end_seconds = end;
            *is_estimated |= is_estimate;
        }
        Ok(())
    }

    /// Says that the next frame has the time `clock`. Audio that overlaps is kept.
    pub(super) fn resume_at(&mut self, clock: i64) -> Result<()> {
        self.lose(clock.saturating_sub(self.part.clock).max(0) as u64)
    }

    /// Notes bytes, if any, that were not read and for which no silence stands.
    pub(super) fn pass_over(&mut self, bytes: u64) {
        if bytes > 0 {
            let seconds = self.spec.seconds(self.position);
            self.warn(Warning::PassedOver { bytes, seconds });
        }
    }

    pub(super) fn warn(&mut self, warning: Warning) {
        match self.warnings.len() < MAX_LISTED_FLAWS {
            true => self.warnings.push(warning),
            false => self.unlisted_flaws += 1,
        }
    }

    /// Checks and trims what a decoder appended from `start` on. If silence must come first, it
    /// is taken away until [`Self::release`].
    pub(super) fn admit(&mut self, spec: Spec, samples: &mut Vec<f32>, start: usize) -> Result<()> {
        if spec != self.spec {
            samples.truncate(start);
            let seconds = self.spec.seconds(self.position);
            return Err(Error::FormatChange {
                from: self.spec,
                to: spec,
                seconds,
            });
        }
        let frames = (samples.len() - start) / spec.channels;
        self.has_sound |= frames > 0;
        let index = |frame: u64| start + frame as usize * spec.channels;
        for dropped in self.part.advance(frames as u64).into_iter().rev() {
            samples.drain(index(dropped.start)..index(dropped.end));
        }
        spec.check_finite(&samples[start..], self.position)?;
        self.position += ((samples.len() - start) / spec.channels) as u64;
        if self.owed_silence_frames > 0 {
            self.held.extend(samples.drain(start..));
        }
        Ok(())
    }

    /// Appends the next block that is owed, and says whether there was one.
    pub(super) fn release(&mut self, samples: &mut Vec<f32>) -> bool {
        let (start, frames) = (
            samples.len(),
            self.owed_silence_frames.min(SILENCE_BLOCK_FRAMES),
        );
        self.owed_silence_frames -= frames;
        match frames {
            0 => samples.append(&mut self.held),
            _ => samples.resize(start + frames as usize * self.spec.channels, 0.0),
        }
        samples.len() > start
    }

    pub(super) fn finish(&mut self) -> Result<()> {
        self.end_part();
        match self.hole_end.is_some() && !self.has_sound {
            true => Err(Error::malformed("none of its packets can be decoded")),
            false => Ok(()),
        }
    }

    fn end_part(&mut self) {
        let Part {
            clock,
            padding,
            is_cut,
        } = std::mem::take(&mut self.part);
        let (clock, frames) = (clock.max(0), self.position);
        let seconds = self.spec.seconds(frames);
        self.warn_if(match padding {
            Some(padding) if clock < padding.start => {
                let declared_frames = Some(frames + clock.abs_diff(padding.start));
                Some(Warning::CutShort {
                    frames,
                    seconds,
                    declared_frames,
                })
            }
            Some(padding) if clock > padding.end => {
                let declared_frames = frames.saturating_sub(clock.abs_diff(padding.end));
                Some(Warning::RunsOn {
                    frames,
                    declared_frames,
                })
            }
            _ => is_cut.then_some(Warning::CutShort {
                frames,
                seconds,
                declared_frames: None,
            }),
        });
    }

    pub(super) fn warn_if(&mut self, warning: Option<Warning>) {
        warning.into_iter().for_each(|warning| self.warn(warning));
    }

    pub(super) fn warnings(&self) -> Vec<Warning> {
        let more = (self.unlisted_flaws > 0).then_some(Warning::MoreFlaws(self.unlisted_flaws));
        self.warnings.iter().cloned().chain(more).collect()
    }
}
