//! The keys of a comparison between models.

use std::path::PathBuf;

use garchkit_garch_model::spectral::FitSettings;
use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use crate::protocol::Protocol;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub corpus: Option<PathBuf>,
    pub training_utterances: usize,
    pub bootstrap_resamples: usize,
    pub bootstrap_seed: u64,
    pub protocol: Protocol,
    pub models: Vec<Candidate>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            corpus: None,
            training_utterances: 32,
            bootstrap_resamples: 2000,
            bootstrap_seed: 0,
            protocol: Protocol::default(),
            models: Vec::new(),
        }
    }
}

impl Config {
    pub fn fit_settings(&self) -> Vec<FitSettings> {
        self.models
            .iter()
            .map(|model| model.fit_settings(&self.protocol))
            .collect()
    }
}
