//! The MMSE estimator under the slides' Gamma prior.
//!
//! Each part x of a coefficient has a density ∝ |x|^(−½)·exp(−√(1.5/λ)·|x|).

use std::sync::LazyLock;

use garchkit_garch_parameters::Likelihood;

use super::super_gaussian::SuperGaussian;
use crate::{
    about::About,
    parts::contract::{Averaging, GainPart},
};

/// `gamma-mmse`.
pub static PART: GainPart = GainPart {
    about: About {
        id: "gamma-mmse",
        label: "Gamma MMSE",
        citation: "Martin (2002)",
    },
    likelihood: Likelihood::Gamma,
    averaging: Averaging::Linear,
    takes_xi: true,
    settings: &[],
    build: &|_| Ok(Box::new(GAIN.clone())),
};

static GAIN: LazyLock<SuperGaussian> = LazyLock::new(|| SuperGaussian::new(0.5, 1.5));
