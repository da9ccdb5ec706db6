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

    /// Clenshaw's recurrence.
    #[inline(always)]
    pub fn at<S: Simd>(&self, t: F32s<S>) -> F32s<S> {
        let twice_z = t.mul_add(4.0, -2.0);
        let (mut next, mut after) = (splat(t.simd, self.0[N - 1]), splat(t.simd, 0.0));
        for degree in (1..N - 1).rev() {
            (next, after) = (twice_z.mul_add(next, self.0[degree] - after), next);
        }
        (twice_z * 0.5).mul_add(next, self.0[0] - after)
    }
}
