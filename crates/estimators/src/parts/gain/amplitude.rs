//! What the two estimators of a Gaussian coefficient's amplitude have in common.

use garchkit_simd::{F32s, Simd, blocks, dispatch, level, load, prelude::*, store};

use super::curve::{Curve, compress};
use crate::{
    frame::Frame,
    limits::MIN_RATIO,
    parts::{contract::Gain, equations::wiener_gain, estimates::Estimates},
};

/// A gain of the form g·√(1 + R(v)/v), where g is the Wiener gain, v = gγ, and R is smooth and bounded.
#[derive(Clone)]
pub struct AmplitudeGain(Curve<14>);

impl AmplitudeGain {
    pub(super) fn new(gain_over_wiener: impl Fn(f64) -> f64) -> Self {
        Self(Curve::interpolate(|v, _| {
            v * (gain_over_wiener(v).powi(2) - 1.0)
        }))
    }

    /// The gains of sixteen bins.
    #[inline(always)]
    pub fn at<S: Simd>(&self, xi: F32s<S>, gamma: F32s<S>) -> F32s<S> {
        let g = wiener_gain(xi);
        let v = (g * gamma).max(MIN_RATIO);
        let [rest] = Curve::each_at([&self.0], compress(v));
        g * (rest / v + 1.0).sqrt()
    }
}

impl Gain for AmplitudeGain {
    fn estimate(&self, _: &Frame, estimates: &mut Estimates) {
        let Estimates {
            xi,
            gamma,
            gains: [gains, _],
            ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(xi.len()) {
            store(self.at(load(simd, xi, at), load(simd, gamma, at)), gains, at);
        });
    }
}
