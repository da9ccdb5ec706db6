//! Weighs the gain by the presence of speech, as the slides formulate it:
//!
//! ```text
//! g(X̂) = p·E{g(X) | H₁} + (1 − p)·E{g(X) | H₀}
//! ```
//!
//! g is the criterion's scale, and the estimate under H₀ is Gmin·Y.

use garchkit_simd::{Aligned, Simd, blocks, dispatch, exp, level, ln, load, prelude::*, store};

use crate::{
    limits::MIN_RATIO,
    parts::{Averaging, PresencePart, Setup},
};

#[derive(Clone)]
pub struct Weighting {
    averaging: Averaging,
    ceiling: f32,
    /// g(Gmin).
    absent: Aligned<f32>,
}

impl Weighting {
    pub fn new(averaging: Averaging, presence: &PresencePart, setup: &Setup) -> Self {
        let (mut absent, ceiling) = match presence.tuned_floor {
            Some(floor) => (setup.curves.of(floor), 1.0),
            None => (
                setup.grid.filled(setup.knowledge.settings.gain_floor()),
                f32::INFINITY,
            ),
        };
        if averaging == Averaging::Logarithmic {
            dispatch!(level(), simd => for at in blocks(absent.len()) {
                store(ln(load(simd, &absent, at).max(MIN_RATIO)), &mut absent, at);
            });
        }
        Self {
            averaging,
            ceiling,
            absent,
        }
    }

    pub fn apply(&self, given_speech: &[f32], presence: &[f32], gains: &mut [f32]) {
        dispatch!(level(), simd => self.weigh(simd, given_speech, presence, gains));
    }

    /// Two short loops overlap their iterations better than one long one does.
    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, given_speech: &[f32], presence: &[f32], gains: &mut [f32]) {
        let len = gains.len();
        let (absent, presence, given_speech) =
            (&self.absent[..len], &presence[..len], &given_speech[..len]);
        let logarithmic = self.averaging == Averaging::Logarithmic;
        for at in blocks(len) {
            let present = load(simd, given_speech, at).min(self.ceiling);
            let present = if logarithmic { ln(present) } else { present };
            let presence = load(simd, presence, at);
            store(
                presence.mul_add(present, (1.0 - presence) * load(simd, absent, at)),
                gains,
                at,
            );
        }
        if logarithmic {
            for at in blocks(len) {
                store(exp(load(simd, gains, at)), gains, at);
            }
        }
    }
}
