//! The MMSE estimator of the spectral amplitude: Ephraim and Malah (1984), equation 7.
//!
//! G = g·√(π/4v)·exp(−v/2)·((1 + v)·I₀(v/2) + v·I₁(v/2)), with g = ξ/(1 + ξ) and v = gγ.

use std::sync::LazyLock;

use garchkit_garch_parameters::Likelihood;

use super::amplitude::AmplitudeGain;
use crate::{
    about::About,
    parts::contract::{Averaging, GainPart},
};

/// `gaussian-stsa`.
pub static PART: GainPart = GainPart {
    about: About {
        id: "gaussian-stsa",
        label: "Gaussian STSA",
        citation: "Ephraim and Malah (1984)",
    },
    likelihood: Likelihood::Gaussian,
    averaging: Averaging::Linear,
    takes_xi: true,
    settings: &[],
    build: &|_| Ok(Box::new(GAIN.clone())),
};

static GAIN: LazyLock<AmplitudeGain> = LazyLock::new(|| {
    AmplitudeGain::new(|v| {
        let bessels = (1.0 + v) * xsf::bessel_i0e(v / 2.0) + v * xsf::bessel_i1e(v / 2.0);
        (std::f64::consts::PI / (4.0 * v)).sqrt() * bessels
    })
});
