//! Rounding samples to integers.

/// Appends `samples` as integers of `bits` bits, and returns how many saturated.
///
/// There is no dither, so silence stays silent and untouched samples come back exactly.
pub(super) fn quantize(samples: &[f32], bits: usize, integers: &mut Vec<i32>) -> u64 {
    // Adding 1.5·2^52 rounds to the nearest integer and leaves it in the low bits. Unlike
    // `round` and `as`, this vectorises on every instruction set.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let full_scale = (1u64 << (bits - 1)) as f64;
    integers.extend(samples.iter().map(|&sample| {
        let scaled = (f64::from(sample) * full_scale).clamp(-full_scale, full_scale - 1.0);
        (scaled + ROUNDER).to_bits() as i32
    }));
    // Exactly +1 is full scale too, although the largest integer is one step short of it.
    let limit = (1.0 + 0.5 / full_scale) as f32;
    samples.iter().filter(|sample| sample.abs() > limit).count() as u64
}
