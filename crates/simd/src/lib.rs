//! Run-time SIMD dispatch, and the vector maths that `fearless_simd` lacks.
//!
//! A kernel is written once, generic over [`Simd`], and [`dispatch!`] runs the best compiled form.
//! Everything that a kernel calls must be `#[inline(always)]`, or it is compiled for the baseline.
//!
//! ```
//! use garchkit_simd::{blocks, dispatch, level, load, padded, sigmoid, store};
//!
//! let mut values = padded(257);
//! dispatch!(level(), simd => for at in blocks(values.len()) {
//!     store(sigmoid(load(simd, &values, at)), &mut values, at);
//! });
//! assert!((values[256] - 0.5).abs() < 1e-6);
//! ```

mod maths;

use std::sync::LazyLock;

use aligned_vec::{AVec, ConstAlign};
pub use fearless_simd::{Level, Simd, dispatch, prelude};
use fearless_simd::{f32x16, prelude::*};
pub use maths::{exp, ln, sigmoid, tanh};

/// The values in one [`F32s`].
pub const LANES: usize = 16;

/// Sixteen floats. The width is the same on every processor, and so is the order of every sum.
pub type F32s<S> = f32x16<S>;

/// A buffer that starts on a cache line.
pub type Aligned<T> = AVec<T, ConstAlign<64>>;

/// The best instruction set of this processor.
///
/// `GARCHKIT_SIMD=avx2` in the environment holds it to AVX2, and `GARCHKIT_SIMD=baseline` to
/// what every processor of the architecture has.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let best = Level::new();
        match std::env::var("GARCHKIT_SIMD").as_deref() {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Ok("avx2") => best.as_avx2().map_or(best, Level::Avx2),
            Ok("baseline") => Level::baseline(),
            _ => best,
        }
    });
    *LEVEL
}

/// An aligned buffer that holds `values`.
pub fn aligned<T>(values: impl IntoIterator<Item = T>) -> Aligned<T> {
    AVec::from_iter(64, values)
}

/// `len` zeros, and as many more as fill the last vector.
pub fn padded(len: usize) -> Aligned<f32> {
    aligned(std::iter::repeat_n(0.0, len.next_multiple_of(LANES)))
}

/// The index at which each whole vector among `len` values starts.
#[inline(always)]
pub fn blocks(len: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..len / LANES).map(|block| block * LANES)
}

/// The vector that starts at `values[at]`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> F32s<S> {
    F32s::from_slice(simd, &values[at..at + LANES])
}

/// Writes a vector from `values[at]` on.
#[inline(always)]
pub fn store<S: Simd>(vector: F32s<S>, values: &mut [f32], at: usize) {
    vector.store_slice(&mut values[at..at + LANES]);
}

/// `value` in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> F32s<S> {
    F32s::splat(simd, value)
}
