//! The MMSE estimator of the log-spectral amplitude: Ephraim and Malah (1985), equation 20.
//!
//! G = g·exp(½·E₁(v)), with g = ξ/(1 + ξ) and v = gγ.

use std::sync::LazyLock;

use garchkit_garch_parameters::Likelihood;

use super::amplitude::AmplitudeGain;
use crate::{
    about::About,
    parts::contract::{Averaging, GainPart},
};

/// `gaussian-lsa`.
pub static PART: GainPart = GainPart {
    about: About {
        id: "gaussian-lsa",
        label: "Gaussian LSA",
        citation: "Ephraim and Malah (1985)",
    },
    likelihood: Likelihood::Gaussian,
    averaging: Averaging::Logarithmic,
    takes_xi: true,
    settings: &[],
    build: &|_| Ok(Box::new(GAIN.clone())),
};

pub(crate) static GAIN: LazyLock<AmplitudeGain> =
    LazyLock::new(|| AmplitudeGain::new(|v| (0.5 * xsf::exp1(v)).exp()));
