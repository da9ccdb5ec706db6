//! The algorithms that can be rows of the grid.

use std::str::FromStr;

use garchkit_estimators::{Algorithm, Composition, ParameterSource, Setting};
use garchkit_metrics::Metric;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::external::External;
use super::grid::text;
use crate::protocol::{Axis, Choice, ParameterOrigin, Protocol, Stage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Method {
    /// No processing.
    Noisy,
    /// An algorithm made of parts, told what the protocol says.
    Composed(Composition),
    /// A control: decision-directed estimation with GARCH's fitted λmin as its floor.
    FittedFloor(Composition),
    /// A control: the presence oracle with no estimator.
    OracleMask,
    /// The blind enhancer of `garchkit enhance`, with its own framing.
    Streaming(Algorithm),
    External(External),
}

impl Method {
    /// Its name in TOML files and in `scores.csv`.
    pub fn id(&self) -> String {
        match self {
            Self::Noisy => "noisy".to_owned(),
            Self::Composed(algorithm) => algorithm.to_string(),
            Self::FittedFloor(algorithm) => format!("{algorithm}-fitted-floor"),
            Self::OracleMask => "oracle-mask".to_owned(),
            Self::Streaming(Algorithm::Composed(algorithm)) => format!("blind-{algorithm}"),
            Self::Streaming(algorithm) => algorithm.to_string(),
            Self::External(external) => external.name.clone(),
        }
    }

    /// Its family, if it has one, and its name within that.
    pub fn heading(&self) -> (Option<String>, String) {
        let of_parts = |algorithm: Composition, qualifier: &str| {
            let family = format!("{}{qualifier}", algorithm.speech_variance.about.label);
            (Some(family), algorithm.variant_label())
        };
        match self {
            Self::Noisy => (None, "Noisy".to_owned()),
            Self::Composed(algorithm) => of_parts(*algorithm, ""),
            Self::FittedFloor(algorithm) => of_parts(*algorithm, " (fitted floor)"),
            Self::OracleMask => (None, "Oracle mask".to_owned()),
            Self::Streaming(Algorithm::Composed(algorithm)) => of_parts(*algorithm, " (blind)"),
            Self::Streaming(Algorithm::Named(named)) => (None, named.about.label.to_owned()),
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
        matches!(self, Self::Composed(_) | Self::FittedFloor(_))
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
        let algorithm = match (self, axis.stage) {
            (_, Stage::Signal | Stage::Mixture) => return true,
            (Self::Streaming(_) | Self::External(_), _) => return false,
            (_, Stage::Analysis) => return true,
            (Self::Noisy, _) => return false,
            (Self::OracleMask, _) => {
                return matches!(axis.key, "presence_range_db" | "gain_min_db");
            }
            (Self::Composed(algorithm) | Self::FittedFloor(algorithm), _) => *algorithm,
        };
        let has_fitted_floor = matches!(self, Self::FittedFloor(_));
        let origin = protocol.parameters_of(algorithm);
        let is_fitted = has_fitted_floor || origin == ParameterOrigin::Oracle;
        let source = match origin {
            _ if is_fitted => ParameterSource::Fitted(&[]),
            ParameterOrigin::Blind => ParameterSource::Blind,
            _ => ParameterSource::Stated,
        };
        let uses = |setting| protocol.complete(algorithm).uses(setting, source);
        match (axis.stage, axis.key) {
            (Stage::Presence, _) => is_fitted || uses(Setting::PresenceRange),
            (Stage::Fit, _) => is_fitted,
            (_, "gain_min_db") => uses(Setting::GainFloor),
            (_, "alpha") => uses(Setting::Alpha),
            (_, "xi_min_db") => uses(Setting::XiMin),
            (_, "presence") => algorithm.presence.is_none(),
            (_, "noise_variance") => algorithm.noise.is_none(),
            (_, "parameters") => !has_fitted_floor,
            _ => true,
        }
    }

    /// Where its presence, noise variance and parameters come from.
    pub fn sources(&self, protocol: &Protocol) -> [String; 3] {
        let told = |algorithm, parameters: ParameterOrigin| {
            let Composition {
                presence, noise, ..
            } = protocol.complete(algorithm);
            [
                Choice(presence).id().to_owned(),
                Choice(noise).id().to_owned(),
                text(&json!(parameters)),
            ]
        };
        match self {
            Self::Noisy => ["none"; 3].map(String::from),
            Self::Composed(algorithm) => told(*algorithm, protocol.parameters_of(*algorithm)),
            Self::FittedFloor(algorithm) => told(*algorithm, ParameterOrigin::Oracle),
            Self::OracleMask => ["oracle", "none", "none"].map(String::from),
            Self::Streaming(_) | Self::External(_) => ["blind"; 3].map(String::from),
        }
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        let directed = |it: &Composition| it.speech_variance == Composition::DD_LSA.speech_variance;
        let floored = id
            .strip_suffix("-fitted-floor")
            .and_then(Composition::from_id)
            .filter(directed);
        let blind = id.strip_prefix("blind-").and_then(Composition::from_id);
        let found = ([Self::Noisy, Self::OracleMask]
            .into_iter()
            .find(|method| method.id() == id))
        .or(Composition::from_id(id).map(Self::Composed))
        .or(floored.map(Self::FittedFloor))
        .or(blind.map(|algorithm| Self::Streaming(algorithm.into())));
        if let Some(method) = found {
            return Ok(method);
        }
        id.parse().map(Self::Streaming).map_err(|unknown| {
            format!(
                "{unknown}; also noisy, oracle-mask, blind-ID for any ID made of parts, and \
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
