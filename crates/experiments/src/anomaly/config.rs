//! The TOML file of a detection experiment.

use std::path::PathBuf;

use anyhow::Result;
use garchkit_anomaly::{Intensity, Method, Options};
use serde::{Deserialize, Serialize};

use crate::source::Source;
use crate::statistics::Bootstrap;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Config {
    pub(super) corpus: Option<PathBuf>,
    pub(super) simulation: Option<Simulation>,
    /// Not the same when absent as when empty: see `folder::Plan::new`.
    pub(super) ignore_classes: Option<Vec<u32>>,
    pub(super) methods: Vec<Method>,
    pub(super) without_examples: bool,
    pub(super) target_size_px: Option<f64>,
    pub(super) intensity: Option<Intensity>,
    pub(super) false_alarms_per_image: Vec<f64>,
    pub(super) pad_px: f64,
    pub(super) folds: usize,
    pub(super) group_column: Option<String>,
    pub(super) bootstrap_resamples: usize,
    pub(super) seed: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            corpus: None,
            simulation: None,
            ignore_classes: None,
            methods: Method::ALL.to_vec(),
            without_examples: true,
            target_size_px: None,
            intensity: None,
            false_alarms_per_image: vec![0.1, 0.5, 2.0],
            pad_px: 8.0,
            folds: 3,
            group_column: None,
            bootstrap_resamples: 1000,
            seed: 0,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Simulation {
    pub fields: usize,
    pub example_fields: usize,
    pub side_px: usize,
    pub clutter: Vec<Clutter>,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            fields: 60,
            example_fields: 20,
            side_px: 128,
            clutter: Vec::new(),
        }
    }
}

/// A GARCH field with the same `arch` and `garch` for the neighbours to the left and above.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Clutter {
    pub name: String,
    pub omega: f64,
    pub arch: f64,
    pub garch: f64,
    pub target_norm: f64,
}

impl Config {
    pub(super) fn options(&self, method: Method) -> Options {
        Options {
            method,
            target_size_px: self.target_size_px,
            intensity: self.intensity,
            false_alarms_per_megapixel: None,
            ..Options::default()
        }
    }

    pub(super) fn validate(&self, source: &Source) -> Result<()> {
        for (key, len) in [
            ("methods", self.methods.len()),
            ("false_alarms_per_image", self.false_alarms_per_image.len()),
        ] {
            if len == 0 {
                return Err(source.invalid(key, "the list is empty"));
            }
        }
        if self.simulation.is_some() && self.ignore_classes.is_some() {
            return Err(source.invalid("ignore_classes", "a simulation has no classes"));
        }
        for &rate in &self.false_alarms_per_image {
            source.check_range("false_alarms_per_image", rate, 0.0..=1000.0)?;
        }
        source.check_range("pad_px", self.pad_px, 0.0..=1000.0)?;
        source.check_range("folds", self.folds, 2..=1000)?;
        source.check_range(
            "bootstrap_resamples",
            self.bootstrap_resamples,
            Bootstrap::RESAMPLE_LIMITS,
        )?;
        let options = self.options(Method::Default);
        options
            .validate()
            .map_err(|error| source.invalid("target_size_px", error))
    }
}
