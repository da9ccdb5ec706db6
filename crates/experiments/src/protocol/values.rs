//! The values of the settings that are not plain numbers.

use garchkit_garch_model::spectral::Likelihood;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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

/// The speech that shares one set of fitted parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FitScope {
    Utterance,
    /// All of a speaker's utterances, in one likelihood: the paper's section 5.
    Speaker,
}

/// A parameter of the model: a number, or `"fitted"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub struct Fixable(pub Option<f64>);

impl Fixable {
    pub const FITTED: Self = Self(None);
}

impl TryFrom<Value> for Fixable {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value.as_f64() {
            None if value != "fitted" => Err("expected a number or \"fitted\""),
            number => Ok(Self(number)),
        }
    }
}

impl From<Fixable> for Value {
    fn from(Fixable(number): Fixable) -> Self {
        number.map_or("fitted".into(), Self::from)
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
