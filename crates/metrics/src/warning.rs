//! What was done to a pair of signals so that they could be compared.

use std::fmt;

use crate::{MAX_DELAY_SECONDS, Metric};

/// Something that a reader of the scores should be told.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Warning {
    /// The processed signal lags by `samples`, or leads if they are negative.
    Delay { samples: isize, rate_hz: u32 },
    /// No delay could be found, nor are the signals evidently in step.
    NoMatch,
    /// The lengths differ, and the signals were compared where they overlap.
    Lengths { clean: usize, processed: usize },
    /// The recording with the higher rate was converted to the lower.
    Rates { clean_hz: u32, processed_hz: u32 },
    /// A channel, counted from 0, has no sound in the clean recording.
    SilentChannel { index: usize },
    /// A standard metric needs a higher sample rate, or a constant delay.
    MetricLeftOut { metric: Metric, cause: crate::Error },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Delay { samples, rate_hz } => write!(
                f,
                "the processed signal is {} samples {} at {rate_hz} Hz ({:.1} ms); the delay is \
                 taken out before scoring",
                samples.abs(),
                if samples > 0 { "late" } else { "early" },
                1000.0 * samples.abs() as f64 / f64::from(rate_hz),
            ),
            Self::NoMatch => write!(
                f,
                "the signals match at no delay up to {MAX_DELAY_SECONDS} s, and are taken to be \
                 in step"
            ),
            Self::Lengths { clean, processed } => write!(
                f,
                "the lengths differ: the clean signal has {clean} samples and the processed one \
                 {processed}; every metric but PESQ takes only the part that both hold"
            ),
            Self::Rates {
                clean_hz,
                processed_hz,
            } => write!(
                f,
                "the clean signal is at {clean_hz} Hz and the processed one at {processed_hz} Hz; \
                 they are compared at {} Hz",
                clean_hz.min(processed_hz)
            ),
            Self::SilentChannel { index } => write!(
                f,
                "channel {} is left out: it is silent in the clean signal",
                index + 1
            ),
            Self::MetricLeftOut { metric, ref cause } => write!(f, "no {}: {cause}", metric.key()),
        }
    }
}
