//! Elementary functions of vectors, each good to a few units in the last place.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::{i32x16, prelude::*};

use crate::{F32s, splat};

const MANTISSA_BITS: u32 = 23;

/// Horner's rule, with the constant term first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: F32s<S>, coefficients: [f32; N]) -> F32s<S> {
    let mut sum = splat(x.simd, coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}

/// eˣ. The argument is clamped to ±80, so the result is never infinite or denormal.
#[inline(always)]
pub fn exp<S: Simd>(x: F32s<S>) -> F32s<S> {
    // Adding 1.5·2²³ rounds to an integer, and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // ln 2 in two parts, the first of which multiplies a small integer exactly.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
    const TAYLOR: [f32; 7] = [
        1.0,
        1.0,
        0.5,
        1.0 / 6.0,
        1.0 / 24.0,
        1.0 / 120.0,
        1.0 / 720.0,
    ];

    let x = x.max(-80.0).min(80.0);
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let octaves = rounded - ROUNDER;
    let rest = octaves.mul_add(-LN_2_LOW, octaves.mul_add(-LN_2_HIGH, x));
    F32s::from_bits(polynomial(rest, TAYLOR).to_bits() + (rounded.to_bits() << MANTISSA_BITS))
}

/// The natural logarithm of a positive, normal number. Zero gives about −88.
#[inline(always)]
pub fn ln<S: Simd>(x: F32s<S>) -> F32s<S> {
    // x = 2^octaves·m with √½ ≤ m < √2, and ln m = 2·artanh((m − 1)/(m + 1)).
    const ARTANH: [f32; 4] = [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0];

    let bits: i32x16<S> = x.to_bits().cast_signed();
    let octaves = (bits - FRAC_1_SQRT_2.to_bits().cast_signed()) >> MANTISSA_BITS;
    let mantissa = F32s::from_bits((bits - (octaves << MANTISSA_BITS)).cast_unsigned());
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let octaves: F32s<S> = octaves.to_float();
    octaves.mul_add(LN_2, ratio * polynomial(ratio * ratio, ARTANH))
}

/// 1/(1 + e⁻ˣ).
#[inline(always)]
pub fn sigmoid<S: Simd>(x: F32s<S>) -> F32s<S> {
    1.0 / (exp(-x) + 1.0)
}

/// The hyperbolic tangent. Its error is absolute, not relative, near zero.
#[inline(always)]
pub fn tanh<S: Simd>(x: F32s<S>) -> F32s<S> {
    sigmoid(x + x).mul_add(2.0, -1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Level, dispatch, level};

    #[test]
    fn every_level_matches_the_standard_library() {
        for level in [level(), Level::baseline()] {
            for step in -7_900..=7_900 {
                let x = step as f32 / 100.0;
                let positive = x.exp();
                let ours = dispatch!(level, simd => {
                    let (x, positive) = (splat(simd, x), splat(simd, positive));
                    [exp(x)[0], ln(positive)[0], sigmoid(x)[0], tanh(x)[0]].map(f64::from)
                });
                let (x, logarithm) = (f64::from(x), f64::from(positive).ln());
                // Four units in the last place of an f32.
                let tolerance = 4.8e-7;
                assert!((ours[0] / x.exp() - 1.0).abs() < tolerance, "exp {x}");
                assert!(
                    (ours[1] - logarithm).abs() < tolerance * x.abs().max(0.1),
                    "ln {x}"
                );
                assert!(
                    (ours[2] * (1.0 + (-x).exp()) - 1.0).abs() < tolerance,
                    "sigmoid {x}"
                );
                assert!((ours[3] - x.tanh()).abs() < tolerance, "tanh {x}");
            }
        }
    }

    #[test]
    fn extreme_arguments_give_normal_results() {
        for x in [f32::NEG_INFINITY, -1e30, 1e30, f32::INFINITY] {
            assert!(dispatch!(level(), simd => exp(splat(simd, x))[0]).is_normal());
        }
        assert!(dispatch!(level(), simd => ln(splat(simd, 0.0))[0]) < -87.0);
    }
}
