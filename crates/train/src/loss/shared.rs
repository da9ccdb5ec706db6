//! What the terms of the loss have in common.

use crate::data::FRAMES;
use garchkit_estimators::steered::LOOKAHEAD_FRAMES;
use garchkit_simd::{F32s, Simd, exp, ln, prelude::*};

/// The frames that get a gain: the last is only looked ahead to.
pub const SCORED_FRAMES: usize = FRAMES - LOOKAHEAD_FRAMES;

#[inline(always)]
pub(super) fn raise<S: Simd>(base: F32s<S>, exponent: impl SimdInto<F32s<S>, S>) -> F32s<S> {
    exp(ln(base) * exponent.simd_into(base.simd))
}
