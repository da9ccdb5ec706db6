//! The MMSE estimator under the slides' Laplacian prior.
//!
//! Each part x of a coefficient has a density ∝ exp(−2·|x|/√λ).

use std::sync::LazyLock;

use garchkit_garch_parameters::Likelihood;

use super::super_gaussian::SuperGaussian;
use crate::{
    about::About,
    parts::contract::{Averaging, GainPart},
};

/// `laplacian-mmse`.
pub static PART: GainPart = GainPart {
    about: About {
        id: "laplacian-mmse",
        label: "Laplacian MMSE",
        citation: "Martin and Breithaupt (2003)",
    },
    likelihood: Likelihood::Laplacian,
    averaging: Averaging::Linear,
    takes_xi: true,
    settings: &[],
    build: &|_| Ok(Box::new(GAIN.clone())),
};

static GAIN: LazyLock<SuperGaussian> = LazyLock::new(|| SuperGaussian::new(1.0, 4.0));
