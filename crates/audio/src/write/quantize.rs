//! Rounding samples to integers.

/// Appends `samples` as integers of `bits` bits, and returns how many saturated.
///
/// There is no dither, so silence stays silent and untouched samples come back exactly.
pub(super) fn quantize(samples: &[f32], bits: usize, integers: &mut Vec<i32>) -> u64 {
    let start = integers.len();
    integers.resize(start + samples.len(), 0);
    fearless_simd::dispatch!(garchkit_simd::level(), _simd => round(samples, bits, &mut integers[start..]))
}

#[inline(always)]
fn round(samples: &[f32], bits: usize, integers: &mut [i32]) -> u64 {
    // Adding 1.5·2^52 rounds to the nearest integer and leaves it in the low bits. Unlike a
    // cast, this vectorises.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let full_scale = (1u64 << (bits - 1)) as f64;
    // Exactly +1 is full scale too, although the largest integer is one step short of it.
    let limit = full_scale + 0.5;
    let mut saturated = 0;
    for (integer, &sample) in integers.iter_mut().zip(samples) {
        let scaled = f64::from(sample) * full_scale;
        *integer = (scaled.clamp(-full_scale, full_scale - 1.0) + ROUNDER).to_bits() as i32;
        saturated += u64::from(scaled.abs() > limit);
    }
    saturated
}
