//! Decides which samples of two signals are compared with each other.

use std::ops::Range;

use crate::{Error, Warning, lag, signal::Signal, vector::energy};

/// A shorter processed signal may lack this share of the clean one's energy: a closing pause.
const NEGLIGIBLE_ENERGY: f64 = 1e-3;

/// How signals that are out of step, or of different lengths, are compared. It has no bearing on
/// PESQ, which takes both whole and aligns them itself.
///
/// By default a delay of up to [`MAX_DELAY_SECONDS`](crate::MAX_DELAY_SECONDS) either way is taken
/// out, and the part that both signals hold is scored. Different lengths are refused if the signals
/// do not match, or if the processed one stops before the speech does. So is a delay that changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Alignment {
    /// Seek no delay, so that one counts as distortion.
    pub keep_delay: bool,
    /// Never refuse different lengths.
    pub trim: bool,
}

/// How two signals lie against each other.
pub(crate) struct Placement {
    pub lag: isize,
    /// The places in the clean and the processed signal that are compared.
    pub parts: Result<[Range<usize>; 2], Error>,
    pub warnings: Vec<Warning>,
}

impl Alignment {
    pub(crate) fn place(self, clean: &Signal, processed: &Signal) -> Placement {
        let found = match self.keep_delay {
            true => None,
            false => lag::find(clean, processed),
        };
        let lag = found.unwrap_or(0);
        if let Some(other) = found.and_then(|lag| lag::find_other(clean, processed, lag)) {
            let in_ms = |lag: isize| 1000.0 * lag as f64 / f64::from(clean.rate_hz);
            let delays_ms = [lag.min(other), lag.max(other)].map(in_ms);
            return Placement {
                lag: 0,
                parts: Err(Error::VaryingDelay { delays_ms }),
                warnings: Vec::new(),
            };
        }
        let (clean_len, processed_len) = (clean.samples.len(), processed.samples.len());
        let parts = lag::overlap(clean_len, processed_len, lag);

        // A delay pushes as many samples out of a signal of fixed length; that is no cut.
        let is_cut = parts[0].len() + lag.unsigned_abs() < clean_len;
        let lacks_speech = is_cut
            && energy(&clean.samples[parts[0].end..]) > NEGLIGIBLE_ENERGY * energy(&clean.samples);
        let is_accepted =
            clean_len == processed_len || self.trim || (found.is_some() && !lacks_speech);

        let mut warnings = Vec::new();
        let have_sound = || clean.require_sound().and(processed.require_sound()).is_ok();
        if lag != 0 {
            warnings.push(Warning::Delay {
                samples: lag,
                rate_hz: clean.rate_hz,
            });
        } else if found.is_none() && is_accepted && !self.keep_delay && have_sound() {
            warnings.push(Warning::NoMatch);
        }
        if clean_len != processed_len && is_accepted && !self.trim {
            warnings.push(Warning::Lengths {
                clean: clean_len,
                processed: processed_len,
            });
        }
        Placement {
            lag,
            parts: is_accepted.then_some(parts).ok_or(Error::LengthMismatch {
                clean: clean_len,
                processed: processed_len,
            }),
            warnings,
        }
    }
}
