//! The algorithms that can be rows of the grid.

use std::str::FromStr;

use garchkit_estimators::{Algorithm, Composition, ParameterSource, Setting};
use garchkit_garch_model::spectral::Likelihood;
use garchkit_metrics::Metric;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::external::External;
use super::grid::text;
use crate::own::OwnAlgorithm;
use crate::protocol::{Choice, ParameterOrigin, Protocol, Role};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Method {
    /// No processing.
    Noisy,
    /// An algorithm made of parts, told what the protocol says.
    Composed(Composition),
    /// Such an algorithm of another program, of which only the names and the scores are at hand.
    Recorded(OwnAlgorithm),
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
            Self::Recorded(own) => own.id.clone(),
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
            Self::Recorded(own) => (Some(own.family.clone()), own.variant.clone()),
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
        matches!(
            self,
            Self::Composed(_) | Self::Recorded(_) | Self::FittedFloor(_)
        )
    }

    /// Whether it sees the noisy waveform and nothing else.
    pub fn takes_waveform(&self) -> bool {
        matches!(self, Self::Streaming(_) | Self::External(_))
    }

    pub fn has(&self, metric: Metric) -> bool {
        !(metric.needs_coefficients() && self.takes_waveform())
    }

    /// Its parts, if the protocol runs it from those.
    pub fn composition(&self) -> Option<Composition> {
        match *self {
            Self::Composed(algorithm) | Self::FittedFloor(algorithm) => Some(algorithm),
            Self::Noisy
            | Self::Recorded(_)
            | Self::OracleMask
            | Self::Streaming(_)
            | Self::External(_) => None,
        }
    }

    /// The density under which a protocol fits the model for it, if it does.
    pub fn fitted_under(&self, protocol: &Protocol) -> Option<Likelihood> {
        let algorithm = self.composition()?;
        let is_fitted = matches!(self, Self::FittedFloor(_))
            || protocol.parameters_of(algorithm) == ParameterOrigin::Oracle;
        is_fitted.then(|| protocol.fit_likelihood.for_prior(algorithm.gain.likelihood))
    }

    /// Whether a setting with this role can change its scores under a protocol.
    pub fn uses(&self, role: Role, protocol: &Protocol) -> bool {
        let is_scored_by = matches!(role, Role::Input | Role::Metric(_));
        let is_framed_by = is_scored_by || role == Role::Framing;
        match *self {
            Self::Streaming(_) | Self::External(_) => is_scored_by,
            Self::Noisy => is_framed_by,
            Self::OracleMask => {
                is_framed_by
                    || matches!(
                        role,
                        Role::Part(Setting::PresenceRange | Setting::GainFloor)
                    )
            }
            // Without its parts, no caption may say that it ignores a setting.
            Self::Recorded(_) => true,
            Self::Composed(algorithm) | Self::FittedFloor(algorithm) => {
                self.parts_use(algorithm, role, protocol)
            }
        }
    }

    fn parts_use(&self, algorithm: Composition, role: Role, protocol: &Protocol) -> bool {
        let likelihood = self.fitted_under(protocol);
        let source = match (likelihood, protocol.parameters_of(algorithm)) {
            (Some(_), _) => ParameterSource::Fitted(&[]),
            (None, ParameterOrigin::Blind) => ParameterSource::Blind,
            (None, ParameterOrigin::Oracle | ParameterOrigin::Stated) => ParameterSource::Stated,
        };
        let is_read_by_fit = |setting| match setting {
            Setting::PresenceRange => likelihood.is_some(),
            Setting::DegreesOfFreedom => likelihood == Some(Likelihood::StudentT),
            Setting::Alpha | Setting::XiMin | Setting::GainFloor => false,
        };
        match role {
            Role::Input | Role::Metric(_) | Role::Framing => true,
            Role::Fit => likelihood.is_some(),
            Role::Part(setting) => {
                is_read_by_fit(setting) || protocol.complete(algorithm).uses(setting, source)
            }
            Role::PresenceChoice => algorithm.presence.is_none(),
            Role::NoiseChoice => algorithm.noise.is_none(),
            Role::ParameterChoice => !matches!(self, Self::FittedFloor(_)),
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
            Self::Recorded(_) => ["unknown"; 3].map(String::from),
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
