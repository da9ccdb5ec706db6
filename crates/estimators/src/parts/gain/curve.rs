//! Chebyshev interpolation of a smooth function on the half line.

use std::f64::consts::PI;

use garchkit_simd::{F32s, Simd, prelude::*, splat};

/// The argument that [`compress`] maps to one half.
const MIDPOINT: f64 = 3.0;

/// Maps x in [0, ∞) to t in (0, 1], the variable of every [`Curve`].
#[inline(always)]
pub fn compress<S: Simd>(x: F32s<S>) -> F32s<S> {
    MIDPOINT as f32 / (x + MIDPOINT as f32)
}

/// A function of t as a series of `N` Chebyshev polynomials. It needs no table look-up, so it
/// vectorises on every instruction set.
#[derive(Clone)]
pub struct Curve<const N: usize>([f32; N]);

impl<const N: usize> Curve<N> {
    /// Interpolates `function(x, t)` at the Chebyshev nodes of t.
    pub fn interpolate(function: impl Fn(f64, f64) -> f64) -> Self {
        let angles: [f64; N] = std::array::from_fn(|node| PI * (node as f64 + 0.5) / N as f64);
        let values = angles.map(|angle| {
            let t = 0.5 + 0.5 * angle.cos();
            function(MIDPOINT / t - MIDPOINT, t)
        });
        Self(std::array::from_fn(|degree| {
            let terms = angles.iter().zip(values);
            let sum: f64 = terms
                .map(|(angle, value)| value * (degree as f64 * angle).cos())
                .sum();
            (sum * if degree == 0 { 1.0 } else { 2.0 } / N as f64) as f32
        }))
    }

    /// Several curves at one t, by Clenshaw's recurrence. Run together, they hide its latency.
    #[inline(always)]
    pub fn each_at<S: Simd, const CURVES: usize>(
        curves: [&Self; CURVES],
        t: F32s<S>,
    ) -> [F32s<S>; CURVES] {
        let (twice_z, zero) = (t.mul_add(4.0, -2.0), splat(t.simd, 0.0));
        let (mut next, mut after) = ([zero; CURVES], [zero; CURVES]);
        for (next, curve) in next.iter_mut().zip(curves) {
            *next = splat(t.simd, curve.0[N - 1]);
        }
        for degree in (1..N - 1).rev() {
            for ((next, after), curve) in next.iter_mut().zip(&mut after).zip(curves) {
                (*next, *after) = (twice_z.mul_add(*next, curve.0[degree] - *after), *next);
            }
        }
        for ((next, after), curve) in next.iter_mut().zip(after).zip(curves) {
            *next = (twice_z * 0.5).mul_add(*next, curve.0[0] - after);
        }
        next
    }
}
