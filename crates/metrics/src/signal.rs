//! Samples that have been checked, with their level.

use std::{borrow::Cow, ops::Range};

use crate::{Error, Role, vector};

/// Finite samples at a known rate.
pub(crate) struct Signal<'a> {
    pub samples: Cow<'a, [f32]>,
    pub rate_hz: u32,
    pub role: Role,
    /// The largest magnitude.
    peak: f32,
}

impl<'a> Signal<'a> {
    pub fn new(samples: Cow<'a, [f32]>, rate_hz: u32, role: Role) -> Result<Self, Error> {
        let peak = finite_peak(samples.iter().copied(), role)?;
        Ok(Self {
            samples,
            rate_hz,
            role,
            peak,
        })
    }

    /// Some of the samples, borrowed.
    pub fn part(&self, range: Range<usize>) -> Signal<'_> {
        let samples = &self.samples[range];
        Signal {
            samples: samples.into(),
            peak: match samples.len() == self.samples.len() {
                true => self.peak,
                false => vector::peak(samples.iter().copied()),
            },
            ..*self
        }
    }

    pub fn seconds(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.rate_hz)
    }

    /// Refuses a signal that is shorter than `minimum_seconds`.
    pub fn require_seconds(&self, minimum_seconds: f64) -> Result<(), Error> {
        let seconds = self.seconds();
        if seconds < minimum_seconds {
            return Err(Error::TooShort {
                seconds,
                minimum_seconds,
            });
        }
        Ok(())
    }

    /// Refuses digital silence, with or without an offset.
    pub fn require_sound(&self) -> Result<(), Error> {
        if !self.peak.is_normal() || self.samples.iter().all(|&sample| sample == self.samples[0]) {
            return Err(Error::Silent { role: self.role });
        }
        Ok(())
    }

    /// The factor that brings a signal with sound to full scale, where `f32` can hold its powers.
    pub fn full_scale_gain(&self) -> f32 {
        self.peak.recip()
    }
}

/// The largest magnitude among `values`, or the place of the first that is not finite.
pub(crate) fn finite_peak(
    values: impl Iterator<Item = f32> + Clone,
    role: Role,
) -> Result<f32, Error> {
    let peak = vector::peak(values.clone());
    if peak.is_finite() {
        return Ok(peak);
    }
    let index = values.take_while(|value| value.is_finite()).count();
    Err(Error::NotFinite { role, index })
}
