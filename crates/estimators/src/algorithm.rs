//! The algorithms and their names.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Prior;

/// How the speech variance λ is estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VarianceEstimator {
    /// The slides' update and propagation steps.
    Garch,
    /// Ephraim and Malah's (1984) decision-directed rule.
    DecisionDirected,
}

/// The quantity whose mean squared error is minimised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Criterion {
    /// The complex coefficient.
    Mmse,
    /// The log-spectral amplitude.
    Lsa,
    /// The spectral amplitude.
    Stsa,
}

/// An algorithm of the slides: a variance estimator, a prior and a fidelity criterion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Classical {
    variance: VarianceEstimator,
    prior: Prior,
    criterion: Criterion,
}

impl Classical {
    /// `garch-gaussian-lsa`, the paper's method.
    pub const GARCH_LSA: Self = Self::gaussian(VarianceEstimator::Garch, Criterion::Lsa);
    /// `dd-gaussian-lsa`, the paper's baseline.
    pub const DD_LSA: Self = Self::gaussian(VarianceEstimator::DecisionDirected, Criterion::Lsa);

    const fn gaussian(variance: VarianceEstimator, criterion: Criterion) -> Self {
        Self {
            variance,
            prior: Prior::Gaussian,
            criterion,
        }
    }

    /// The slides' eight algorithms, and the two for the spectral amplitude.
    pub fn all() -> impl Iterator<Item = Self> {
        use {Criterion::*, Prior::*};
        let solvable = [
            (Gaussian, Mmse),
            (Gaussian, Lsa),
            (Gaussian, Stsa),
            (Gamma, Mmse),
            (Laplacian, Mmse),
        ];
        [
            VarianceEstimator::Garch,
            VarianceEstimator::DecisionDirected,
        ]
        .into_iter()
        .flat_map(move |variance| {
            solvable.map(|(prior, criterion)| Self {
                variance,
                prior,
                criterion,
            })
        })
    }

    /// How it estimates the speech variance.
    pub fn variance(self) -> VarianceEstimator {
        self.variance
    }

    /// The density that it assumes for speech coefficients.
    pub fn prior(self) -> Prior {
        self.prior
    }

    /// What it minimises the error of.
    pub fn criterion(self) -> Criterion {
        self.criterion
    }
}

impl fmt::Display for Classical {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variance = match self.variance {
            VarianceEstimator::Garch => "garch",
            VarianceEstimator::DecisionDirected => "dd",
        };
        let prior = match self.prior {
            Prior::Gaussian => "gaussian",
            Prior::Gamma => "gamma",
            Prior::Laplacian => "laplacian",
        };
        let criterion = match self.criterion {
            Criterion::Mmse => "mmse",
            Criterion::Lsa => "lsa",
            Criterion::Stsa => "stsa",
        };
        formatter.pad(&format!("{variance}-{prior}-{criterion}"))
    }
}

/// Anything that an [`Enhancer`](crate::Enhancer) can run. It parses from its id, and prints as it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Algorithm {
    /// One of the slides' algorithms.
    Classical(Classical),
    /// `steered`: GARCH whose parameters a small network sets for each band and frame.
    #[default]
    Steered,
}

impl Algorithm {
    /// Every algorithm.
    pub fn all() -> impl Iterator<Item = Self> {
        Classical::all().map(Self::Classical).chain([Self::Steered])
    }

    /// Its parts, if it is one of the slides' algorithms.
    pub fn classical(self) -> Option<Classical> {
        match self {
            Self::Classical(classical) => Some(classical),
            Self::Steered => None,
        }
    }
}

impl From<Classical> for Algorithm {
    fn from(classical: Classical) -> Self {
        Self::Classical(classical)
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Classical(classical) => classical.fmt(formatter),
            Self::Steered => formatter.pad("steered"),
        }
    }
}

/// An id that belongs to no [`Algorithm`]. Its message lists those that do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct UnknownAlgorithm(String);

impl fmt::Display for UnknownAlgorithm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "unknown algorithm `{}`", self.0)?;
        let parts: Vec<&str> = self.0.split('-').collect();
        if let [_, "gamma" | "laplacian", "lsa" | "stsa"] = parts[..] {
            write!(
                formatter,
                " (lsa and stsa have a closed form only for the gaussian prior)"
            )?;
        }
        let choices: Vec<String> = Algorithm::all().map(String::from).collect();
        write!(formatter, "; the choices are {}", choices.join(", "))
    }
}

impl FromStr for Algorithm {
    type Err = UnknownAlgorithm;

    fn from_str(id: &str) -> Result<Self, UnknownAlgorithm> {
        let found = Self::all().find(|algorithm| algorithm.to_string() == id);
        found.ok_or_else(|| UnknownAlgorithm(id.to_owned()))
    }
}

impl TryFrom<String> for Algorithm {
    type Error = UnknownAlgorithm;

    fn try_from(id: String) -> Result<Self, UnknownAlgorithm> {
        id.parse()
    }
}

impl From<Algorithm> for String {
    fn from(algorithm: Algorithm) -> Self {
        algorithm.to_string()
    }
}
