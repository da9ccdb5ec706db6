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
mod vector;

use std::sync::LazyLock;
pub use vector::{F32s, LANES, blocks, load, splat, store};

use aligned_vec::{AVec, ConstAlign};
pub use fearless_simd::{Level, Simd, dispatch, prelude};
pub use maths::{exp, ln, sigmoid, tanh};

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
