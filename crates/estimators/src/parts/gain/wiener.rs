//! The Wiener gain, ξ/(1 + ξ): the MMSE estimator of a Gaussian coefficient.

use garchkit_garch_parameters::Likelihood;
use garchkit_simd::{blocks, dispatch, level, load, store};

use crate::{
    about::About,
    frame::Frame,
    parts::{
        contract::{Averaging, Gain, GainPart},
        equations::wiener_gain,
        estimates::Estimates,
    },
};

/// `gaussian-mmse`.
pub static PART: GainPart = GainPart {
    about: About {
        id: "gaussian-mmse",
        label: "Gaussian MMSE",
        citation: "Lim and Oppenheim (1979)",
    },
    likelihood: Likelihood::Gaussian,
    averaging: Averaging::Linear,
    takes_xi: true,
    settings: &[],
    build: &|_| Ok(Box::new(Wiener)),
};

#[derive(Clone)]
struct Wiener;

impl Gain for Wiener {
    fn estimate(&self, _: &Frame, estimates: &mut Estimates) {
        let Estimates {
            xi,
            gains: [gains, _],
            ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(xi.len()) {
            store(wiener_gain(load(simd, xi, at)), gains, at);
        });
    }
}
