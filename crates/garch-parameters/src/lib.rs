//! The parameters and densities of the GARCH model of speech (Cohen 2004, sections 3 and 4).
//!
//! `garchkit_garch_model::spectral` fits them, and re-exports these types. The enhancers only read
//! them, and so do not depend on the solver.
//!
//! ```
//! use garchkit_garch_parameters::Parameters;
//!
//! let parameters = Parameters { lambda_min: 1e-4, mu: vec![0.5], delta: vec![0.25] };
//! assert_eq!(parameters.persistence(), 0.75);
//! ```

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The density of a coefficient's real and imaginary parts, given its variance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prior {
    /// exp(−v²)/√π.
    Gaussian,
    /// Proportional to |v|^(−½)·exp(−√1.5·|v|).
    Gamma,
    /// exp(−2|v|).
    Laplacian,
}

/// The density under which a fit maximises the likelihood: a [`Prior`], or Student's t.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Likelihood {
    /// Equation 13.
    #[default]
    Gaussian,
    /// See [`Prior::Gamma`].
    Gamma,
    /// See [`Prior::Laplacian`].
    Laplacian,
    /// The circular complex t density of unit variance, whose degrees of freedom are fitted too.
    StudentT,
}

impl From<Prior> for Likelihood {
    fn from(prior: Prior) -> Self {
        match prior {
            Prior::Gaussian => Self::Gaussian,
            Prior::Gamma => Self::Gamma,
            Prior::Laplacian => Self::Laplacian,
        }
    }
}

/// The parameters of equation 9, at any order:
/// λ(t) = λmin + Σᵢ μᵢ·|X(t−i)|² + Σⱼ δⱼ·(λ(t−j) − λmin).
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters {
    /// λmin, the least variance of a coefficient that holds speech, in units of |X|².
    pub lambda_min: f64,
    /// μᵢ, the weights of past powers, the latest first.
    pub mu: Vec<f64>,
    /// δⱼ, the weights of past variances, the latest first.
    pub delta: Vec<f64>,
}

impl Parameters {
    /// Σμ + Σδ: the share of a burst of power that outlasts one frame.
    pub fn persistence(&self) -> f64 {
        self.mu.iter().chain(&self.delta).sum()
    }
}

/// A rectangle of the time-frequency plane within which the parameters are constant.
///
/// From one region to the next in time, a bin keeps its past powers and its past excesses λ − λmin.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// The frames that it covers.
    pub frames: Range<usize>,
    /// The frequency bins that it covers.
    pub bins: Range<usize>,
    /// The parameters that predict the variances inside it.
    pub parameters: Parameters,
}
