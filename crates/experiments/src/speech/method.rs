//! The algorithms that can be rows of the grid.

use std::str::FromStr;

use garchkit_estimators::{Algorithm, Classical, Criterion, Prior, VarianceEstimator};
use garchkit_metrics::Metric;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::external::External;
use super::grid::text;
use crate::protocol::{Axis, ParameterOrigin, PresenceOrigin, Protocol, Stage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Method {
    /// No processing.
    Noisy,
    /// An algorithm of the slides, told what the protocol says.
    Classical(Classical),
    /// A control: decision-directed estimation with GARCH's fitted λmin as its floor.
    FittedFloor(Classical),
    /// A control: the presence oracle with no estimator.
    OracleMask,
    /// The blind enhancer of `garchkit enhance`, with its own framing.
    Streaming(Algorithm),
    External(External),
}

impl Method {
    /// Those whose ids the estimators would not know, or would take for the streaming enhancer.
    fn built_in() -> impl Iterator<Item = Self> {
        let directed = Classical::all().filter(|algorithm| !is_garch(*algorithm));
        [Self::Noisy, Self::OracleMask]
            .into_iter()
            .chain(Classical::all().map(Self::Classical))
            .chain(directed.map(Self::FittedFloor))
            .chain(Classical::all().map(|algorithm| Self::Streaming(algorithm.into())))
    }

    /// Its name in TOML files and in `scores.csv`.
    pub fn id(&self) -> String {
        match self {
            Self::Noisy => "noisy".to_owned(),
            Self::Classical(algorithm) => algorithm.to_string(),
            Self::FittedFloor(algorithm) => format!("{algorithm}-fitted-floor"),
            Self::OracleMask => "oracle-mask".to_owned(),
            Self::Streaming(Algorithm::Classical(algorithm)) => format!("blind-{algorithm}"),
            Self::Streaming(algorithm) => algorithm.to_string(),
            Self::External(external) => external.name.clone(),
        }
    }

    /// Its family, if it has one, and its name within that.
    pub fn heading(&self) -> (Option<&'static str>, String) {
        let of_classical = |algorithm: Classical, [garch, directed]: [&'static str; 2]| {
            let prior = match algorithm.prior() {
                Prior::Gaussian => "Gaussian",
                Prior::Gamma => "Gamma",
                Prior::Laplacian => "Laplacian",
            };
            let criterion = match algorithm.criterion() {
                Criterion::Mmse => "MMSE",
                Criterion::Lsa => "LSA",
                Criterion::Stsa => "STSA",
            };
            let family = if is_garch(algorithm) { garch } else { directed };
            (Some(family), format!("{prior} {criterion}"))
        };
        match self {
            Self::Noisy => (None, "Noisy".to_owned()),
            Self::Classical(algorithm) => of_classical(*algorithm, ["GARCH", "Decision-directed"]),
            Self::FittedFloor(algorithm) => of_classical(*algorithm, ["DD with fitted floor"; 2]),
            Self::OracleMask => (None, "Oracle mask".to_owned()),
            Self::Streaming(Algorithm::Classical(algorithm)) => {
                of_classical(*algorithm, ["Blind GARCH", "Blind DD"])
            }
            Self::Streaming(_) => (None, "Steered GARCH".to_owned()),
            Self::External(external) => (None, external.name.clone()),
        }
    }

    /// Its name in tables and figures.
    pub fn label(&self) -> String {
        match self.heading() {
            (Some(family), name) => format!("{family}, {name}"),
            (None, name) => name,
        }
    }

    /// Whether the protocol's settings say what it is told.
    pub fn follows_protocol(&self) -> bool {
        matches!(self, Self::Classical(_) | Self::FittedFloor(_))
    }

    /// Whether it sees the noisy waveform and nothing else.
    pub fn takes_waveform(&self) -> bool {
        matches!(self, Self::Streaming(_) | Self::External(_))
    }

    pub fn has(&self, metric: Metric) -> bool {
        !(metric.needs_coefficients() && self.takes_waveform())
    }

    /// Whether a setting can change its output under a protocol.
    pub fn uses(&self, axis: &Axis, protocol: &Protocol) -> bool {
        let classical = match (self, axis.stage) {
            (_, Stage::Signal | Stage::Mixture) => return true,
            (Self::Streaming(_) | Self::External(_), _) => return false,
            (_, Stage::Analysis) => return true,
            (Self::Noisy, _) => return false,
            (Self::OracleMask, _) => {
                return matches!(axis.key, "presence_range_db" | "gain_min_db");
            }
            (Self::Classical(algorithm) | Self::FittedFloor(algorithm), _) => *algorithm,
        };
        let has_fitted_floor = matches!(self, Self::FittedFloor(_));
        let parameters = protocol.parameters_of(classical);
        let is_fitted = has_fitted_floor || parameters == ParameterOrigin::Oracle;
        let knows_presence = protocol.presence == PresenceOrigin::Oracle;
        match (axis.stage, axis.key) {
            (Stage::Presence, _) => knows_presence || is_fitted,
            (Stage::Fit, _) => is_fitted,
            (_, "gain_min_db") => knows_presence,
            (_, "alpha") => !is_garch(classical),
            (_, "xi_min_db") if is_garch(classical) => parameters == ParameterOrigin::Stated,
            (_, "xi_min_db" | "parameters") => !has_fitted_floor,
            _ => true,
        }
    }

    /// Where its presence, noise variance and parameters come from.
    pub fn sources(&self, protocol: &Protocol) -> [String; 3] {
        let told = |parameters: ParameterOrigin| {
            [
                json!(protocol.presence),
                json!(protocol.noise_variance),
                json!(parameters),
            ]
            .map(|origin| text(&origin))
        };
        match self {
            Self::Noisy => ["none"; 3].map(String::from),
            Self::Classical(algorithm) => told(protocol.parameters_of(*algorithm)),
            Self::FittedFloor(_) => told(ParameterOrigin::Oracle),
            Self::OracleMask => ["oracle", "none", "none"].map(String::from),
            Self::Streaming(_) | Self::External(_) => ["blind"; 3].map(String::from),
        }
    }
}

fn is_garch(algorithm: Classical) -> bool {
    algorithm.variance() == VarianceEstimator::Garch
}

impl FromStr for Method {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        if let Some(method) = Self::built_in().find(|method| method.id() == id) {
            return Ok(method);
        }
        id.parse().map(Self::Streaming).map_err(|unknown| {
            format!(
                "{unknown}; also noisy, oracle-mask, blind-ID for any garch or dd ID, and \
                 ID-fitted-floor for any dd ID"
            )
        })
    }
}

impl TryFrom<String> for Method {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        id.parse()
    }
}

impl From<Method> for String {
    fn from(method: Method) -> Self {
        method.id()
    }
}
