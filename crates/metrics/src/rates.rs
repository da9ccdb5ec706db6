//! The limits on the sample rate.

use std::ops::RangeInclusive;

/// The sample rates that can be scored. PESQ and STOI convert to their own rates.
pub const SAMPLE_RATES_HZ: RangeInclusive<u32> = 8_000..=384_000;
