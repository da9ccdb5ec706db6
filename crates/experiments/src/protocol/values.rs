//! The values of the settings that are not plain numbers.

use std::path::PathBuf;

use anyhow::Result;
use garchkit_audio::{Noise, Recordings};
use garchkit_garch_model::spectral::Likelihood;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::source::Source;

/// How GARCH gets its parameters. Decision-directed estimation has α and ξmin in any case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ParameterOrigin {
    /// Fitted to the clean signal.
    Oracle,
    Blind,
    /// The slides' special case: μ = 1, δ = 0, and ξmin as the floor.
    Stated,
}

/// The noise that is added to the speech.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoiseName {
    White,
    Pink,
    /// A recording, or a folder of them.
    #[serde(untagged)]
    Path(PathBuf),
}

impl NoiseName {
    pub fn load(&self, source: &Source) -> Result<Noise> {
        Ok(match self {
            Self::White => Noise::White,
            Self::Pink => Noise::Pink,
            Self::Path(path) => {
                Noise::Recordings(Recordings::load(source.resolve(path)).map_err(|error| {
                    let choices =
                        "the choices are white, pink, and a recording or a folder of them";
                    source.invalid("protocol.noise", format!("{error}; {choices}"))
                })?)
            }
        })
    }
}

/// The decision-directed estimator's α: `0.98`, or a time constant such as `"792 ms"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum Alpha {
    PerFrame(f64),
    TimeConstantMs(f64),
}

impl Alpha {
    pub fn per_frame(self, hop_ms: f64) -> f64 {
        match self {
            Self::PerFrame(alpha) => alpha,
            Self::TimeConstantMs(time_constant_ms) => (-hop_ms / time_constant_ms).exp(),
        }
    }
}

impl TryFrom<Value> for Alpha {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let per_frame = value.as_f64().filter(|alpha| (0.0..1.0).contains(alpha));
        let time_constant_ms = (value.as_str())
            .and_then(|text| text.strip_suffix("ms")?.trim().parse().ok())
            .filter(|&ms: &f64| ms > 0.0 && ms <= 1e5);
        (per_frame.map(Self::PerFrame)).or(time_constant_ms.map(Self::TimeConstantMs)).ok_or(
            "expected a weight of at least 0 and under 1, or a time constant such as \"792 ms\" \
             (at most 100000 ms)",
        )
    }
}

impl From<Alpha> for Value {
    fn from(alpha: Alpha) -> Self {
        match alpha {
            Alpha::PerFrame(alpha) => alpha.into(),
            Alpha::TimeConstantMs(ms) => format!("{ms} ms").into(),
        }
    }
}

/// The density under which the model's parameters are fitted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FitLikelihood {
    /// The prior of the algorithm that will use them.
    Prior,
    Gaussian,
    Gamma,
    Laplacian,
    StudentT,
}

impl FitLikelihood {
    pub fn for_prior(self, prior: Likelihood) -> Likelihood {
        match self {
            Self::Prior => prior,
            Self::Gaussian => Likelihood::Gaussian,
            Self::Gamma => Likelihood::Gamma,
            Self::Laplacian => Likelihood::Laplacian,
            Self::StudentT => Likelihood::StudentT,
        }
    }
}
