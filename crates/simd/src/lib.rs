//! Run-time SIMD dispatch and vector maths for garchkit.
