//! Algorithms that the calling program brings, and that no TOML file can name.

use garchkit_estimators::Composition;
use serde::{Deserialize, Serialize};

/// A manifest keeps its names, so that any program can redraw its scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnAlgorithm {
    pub id: String,
    pub family: String,
    pub variant: String,
    /// None once it has been read from a manifest.
    #[serde(skip)]
    pub composition: Option<Composition>,
}

impl From<Composition> for OwnAlgorithm {
    fn from(composition: Composition) -> Self {
        Self {
            id: composition.to_string(),
            family: composition.speech_variance.about.label.to_owned(),
            variant: composition.variant_label(),
            composition: Some(composition),
        }
    }
}
