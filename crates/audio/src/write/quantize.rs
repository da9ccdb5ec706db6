//! Rounding samples to integers, and laying those out as bytes.

/// Appends `samples` as integers of `bits` bits, and returns how many saturated.
///
/// There is no dither, so silence stays silent and untouched samples come back exactly.
pub fn quantize(samples: &[f32], bits: usize, integers: &mut Vec<i32>) -> u64 {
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

/// Appends the lowest `width` bytes of each integer, the least significant first.
pub(super) fn pack(integers: &[i32], width: usize, bytes: &mut Vec<u8>) {
    match width {
        1 => append(bytes, integers, |value| [value as u8]),
        2 => append(bytes, integers, |value| (value as i16).to_le_bytes()),
        3 => append(bytes, integers, |value| {
            [0, 8, 16].map(|shift| (value >> shift) as u8)
        }),
        _ => append(bytes, integers, i32::to_le_bytes),
    }
}

pub(super) fn append<T: Copy, const N: usize>(
    bytes: &mut Vec<u8>,
    values: &[T],
    encode: impl Fn(T) -> [u8; N],
) {
    let start = bytes.len();
    bytes.resize(start + N * values.len(), 0);
    let slots = bytes[start..].as_chunks_mut().0;
    fearless_simd::dispatch!(garchkit_simd::level(), _simd => {
        for (slot, &value) in slots.iter_mut().zip(values) {
            *slot = encode(value);
        }
    });
}
