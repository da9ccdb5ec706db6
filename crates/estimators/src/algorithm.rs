//! The algorithms and their ids.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    composition::Composition,
    error::Error,
    named::{self, Design, Named, Parts, Request},
    parts::{gain, noise, presence, speech_variance},
    spectral::SpectralEnhancer,
};

/// Anything that an [`Enhancer`](crate::Enhancer) can run. It parses from its id, and prints as it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Algorithm {
    /// A choice of parts, with their tuned recipe.
    Composed(Composition),
    /// One that has a name of its own.
    Named(&'static Named),
}

impl Algorithm {
    /// `steered`, the default.
    pub const STEERED: Self = Self::Named(&named::steered::ALGORITHM);

    /// Every algorithm whose id has no `+`.
    pub fn all() -> impl Iterator<Item = Self> {
        let named = named::ALL.iter().copied().map(Self::Named);
        Composition::all().map(Self::Composed).chain(named)
    }

    /// The ids, in words.
    pub fn choices() -> String {
        let list = |ids: Vec<&str>| ids.join(", ");
        let noises = noise::ALL.iter().filter(|part| !part.is_oracle);
        let presences = presence::ALL.iter().filter(|part| !part.is_oracle);
        format!(
            "{}, or VARIANCE-GAIN[+NOISE][+PRESENCE] such as {} and {}. VARIANCE is one of {}; GAIN of {}; NOISE of {}; \
             PRESENCE of {}",
            list(named::ALL.iter().map(|named| named.about.id).collect()),
            Composition::GARCH_LSA,
            Composition::DD_LSA,
            list(
                speech_variance::ALL
                    .iter()
                    .map(|part| part.about.id)
                    .collect()
            ),
            list(gain::ALL.iter().map(|part| part.about.id).collect()),
            list(noises.map(|part| part.about.id).collect()),
            list(presences.map(|part| part.about.id).collect()),
        )
    }

    fn design(self) -> Design {
        match self {
            Self::Composed(composition) => Design::Parts(Parts::tuned(composition)),
            Self::Named(named) => named.design,
        }
    }

    /// Its parts, if it is made of the four.
    pub fn parts(self) -> Option<Parts> {
        match self.design() {
            Design::Parts(parts) => Some(parts),
            Design::Own(_) => None,
        }
    }

    /// An enhancer that has heard nothing.
    pub fn build(self, request: &Request) -> Result<Box<dyn SpectralEnhancer>, Error> {
        match self.design() {
            Design::Parts(parts) => parts.build(&self.to_string(), request),
            Design::Own(build) => build(request),
        }
    }
}

impl Default for Algorithm {
    fn default() -> Self {
        Self::STEERED
    }
}

impl From<Composition> for Algorithm {
    fn from(composition: Composition) -> Self {
        Self::Composed(composition)
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Composed(composition) => composition.fmt(formatter),
            Self::Named(named) => formatter.pad(named.about.id),
        }
    }
}

/// An id that belongs to no [`Algorithm`]. Its message lists those that do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct UnknownAlgorithm(String);

impl fmt::Display for UnknownAlgorithm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "unknown algorithm `{}`", self.0)?;
        let words: Vec<&str> = self.0.split(['-', '+']).collect();
        let is_amplitude =
            |pair: &[&str]| pair[0] != "gaussian" && matches!(pair[1], "lsa" | "stsa");
        if words.windows(2).skip(1).any(is_amplitude) {
            write!(
                formatter,
                " (lsa and stsa have a closed form only for the gaussian prior)"
            )?;
        }
        write!(formatter, "; the choices are {}", Algorithm::choices())
    }
}

impl FromStr for Algorithm {
    type Err = UnknownAlgorithm;

    fn from_str(id: &str) -> Result<Self, UnknownAlgorithm> {
        let named = named::ALL.iter().find(|named| named.about.id == id);
        (named.copied().map(Self::Named))
            .or_else(|| Composition::from_id(id).map(Self::Composed))
            .ok_or_else(|| UnknownAlgorithm(id.to_owned()))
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
