//! A user's own tuned numbers for an algorithm.

use std::io::{self, Read};

use crate::{
    error::Error,
    recipe::{Recipe, RecipeError},
    steered::{Weights, WeightsError},
};

/// Why some bytes are not a [`Model`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// They are no network.
    #[error(transparent)]
    Network(#[from] WeightsError),
    /// They start as a recipe does, but are none.
    #[error(transparent)]
    Recipe(#[from] RecipeError),
}

/// What `just train` or `just tune` wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// The weights of `steered`.
    Network(Weights),
    /// The coefficients of an algorithm that is made of parts.
    Recipe(Recipe),
}

impl Model {
    /// No model file is longer, in bytes.
    pub const MAX_FILE_LEN: usize = 16 << 20;

    /// Reads a model file, and no further than a model can reach, however long the file. If it is
    /// no model, the error holds a [`ModelError`].
    pub fn read(file: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        file.take(Self::MAX_FILE_LEN as u64 + 1)
            .read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
    }

    /// Reads the contents of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        Ok(match bytes.trim_ascii_start().first() {
            Some(b'{') => Self::Recipe(Recipe::from_json(bytes)?),
            _ => Self::Network(Weights::from_bytes(bytes)?),
        })
    }

    /// The error for giving this to an algorithm that cannot use it.
    pub fn refusal_by(&self, algorithm: &str) -> Error {
        let made_for = match self {
            Self::Network(_) => "the `steered` algorithm".to_owned(),
            Self::Recipe(recipe) => format!("tuned `{}` algorithms", recipe.speech_variance),
        };
        Error::WrongModel {
            made_for,
            algorithm: algorithm.to_owned(),
        }
    }
}
