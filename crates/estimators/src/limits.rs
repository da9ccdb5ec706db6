//! The bounds on input, and on the numbers that the estimators work with.

use std::ops::RangeInclusive;

/// The sample rates that can be enhanced. The algorithms are made for 8 to 192 kHz.
pub const RATES_HZ: RangeInclusive<u32> = 1_000..=768_000;
/// The most channels that can be enhanced together.
pub const MAX_CHANNELS: usize = 64;
/// The least power or variance. Products with it are still normal numbers.
pub const MIN_POWER: f32 = 1e-30;
/// The least ξ, and the least ξγ/(1 + ξ), that a formula is given: several are infinite at zero.
pub const MIN_RATIO: f32 = 1e-12;
/// The greatest ξ or γ. It keeps every product finite.
pub const MAX_RATIO: f32 = 1e15;
