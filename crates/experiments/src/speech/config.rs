//! The keys of a speech experiment's TOML file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use garchkit_estimators::Algorithm;
use garchkit_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::external::External;
use super::grid::Grid;
use super::method::Method;
use super::published::Publication;
use super::reach::{Conditions, Reach};
use crate::protocol::{Stage, Sweeps, check_available, check_list};
use crate::source::Source;
use crate::statistics::Bootstrap;

const MAX_CONDITIONS: usize = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub corpus: Option<PathBuf>,
    pub name_prefixes: Vec<String>,
    pub per_speaker: usize,
    pub pairs: Option<Pairs>,
    pub algorithms: Vec<Method>,
    pub metrics: Vec<Metric>,
    pub steered_model: Option<PathBuf>,
    /// By the id of a blind algorithm.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub models: BTreeMap<String, PathBuf>,
    pub protocol: Sweeps,
    pub external: Vec<External>,
    pub audio: Audio,
    pub report: Presentation,
    /// The calling program's algorithms.
    #[serde(skip)]
    pub own: Vec<Method>,
}

impl Default for Config {
    fn default() -> Self {
        let algorithms = ["noisy", "garch-gaussian-lsa", "dd-gaussian-lsa"];
        Self {
            corpus: None,
            name_prefixes: Vec::new(),
            per_speaker: 0,
            pairs: None,
            algorithms: algorithms
                .map(|id| id.parse().expect("a known id"))
                .to_vec(),
            metrics: vec![Metric::SegSnr, Metric::Lsd, Metric::PesqNbRaw],
            steered_model: None,
            models: BTreeMap::new(),
            protocol: Sweeps::default(),
            external: Vec::new(),
            audio: Audio::default(),
            report: Presentation::default(),
            own: Vec::new(),
        }
    }
}

/// The two folders, inside the corpus, of ready-made pairs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pairs {
    pub clean: PathBuf,
    pub noisy: PathBuf,
}

impl Default for Pairs {
    fn default() -> Self {
        Self {
            clean: "clean".into(),
            noisy: "noisy".into(),
        }
    }
}

/// Which signals are kept as WAV files.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Audio {
    pub utterances: usize,
    pub all_conditions: bool,
}

impl Default for Audio {
    fn default() -> Self {
        Self {
            utterances: 1,
            all_conditions: false,
        }
    }
}

/// How the scores are shown. Nothing here bears on them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Presentation {
    pub layout: Layout,
    pub axes: Vec<String>,
    pub average_over: Vec<String>,
    pub baseline: Option<String>,
    pub published: Option<Publication>,
    pub note: String,
    pub bootstrap_resamples: usize,
    pub bootstrap_seed: u64,
}

impl Default for Presentation {
    fn default() -> Self {
        Self {
            layout: Layout::PerMetric,
            axes: Vec::new(),
            average_over: Vec::new(),
            baseline: None,
            published: None,
            note: String::new(),
            bootstrap_resamples: 2000,
            bootstrap_seed: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// A table for each metric, as in the slides.
    PerMetric,
    /// One table with the metrics under each algorithm, as in the paper.
    Combined,
}

impl Config {
    /// The built-in algorithms, the calling program's, then the external ones.
    pub fn methods(&self) -> Vec<Method> {
        let external = self.external.iter().cloned().map(Method::External);
        self.algorithms
            .iter()
            .chain(&self.own)
            .cloned()
            .chain(external)
            .collect()
    }

    /// The key, the algorithm's id and the path of each model file that is named.
    pub fn model_files(&self) -> impl Iterator<Item = (String, &str, &PathBuf)> {
        let steered =
            (self.steered_model.iter()).map(|path| ("steered_model".to_owned(), "steered", path));
        steered.chain(
            (self.models.iter()).map(|(id, path)| (format!("models.{id}"), id.as_str(), path)),
        )
    }

    pub fn validate(&self, source: &Source) -> Result<()> {
        (check_list(&self.metrics).and(check_available(&self.metrics)))
            .map_err(|cause| source.invalid("metrics", cause))?;
        if !self.algorithms.is_empty() || self.methods().is_empty() {
            check_list(&self.algorithms).map_err(|cause| source.invalid("algorithms", cause))?;
        }
        for (index, external) in self.external.iter().enumerate() {
            external.validate(source, index)?;
            let is_repeated = self.external[..index]
                .iter()
                .any(|e| e.name == external.name);
            // Files that compare an outside `wiener` must outlive a built-in one of that name.
            let is_taken = external.name.parse().is_ok_and(|method| {
                !matches!(method, Method::Streaming(Algorithm::Named(_)))
                    || self.algorithms.contains(&method)
            });
            if is_repeated || is_taken {
                let key = format!("external.{index}.name");
                return Err(source.invalid(&key, "another algorithm has this name"));
            }
        }
        self.validate_protocol(source)?;
        self.validate_sweeps(source)?;
        self.validate_presentation(source)
    }

    fn validate_protocol(&self, source: &Source) -> Result<()> {
        let grid = Grid::new(&self.protocol);
        let count = grid.condition_count();
        if count > MAX_CONDITIONS {
            let cause = format!("the lists make {count} conditions; the limit is {MAX_CONDITIONS}");
            return Err(source.invalid("protocol", cause));
        }
        let framing_run = grid.run_length(Stage::Fit);
        for condition in 0..count {
            let protocol = self.protocol.at(grid.positions(condition));
            match condition % framing_run {
                0 => protocol.validate(source)?,
                _ => protocol.validate_ranges(source)?,
            }
        }
        let defaults = Sweeps::default().axes();
        let mut axes = grid.axes().iter().zip(&defaults);
        let mixes =
            axes.find(|(a, default)| a.stage == Stage::Mixture && a.values != default.values);
        match mixes {
            Some((axis, _)) if self.pairs.is_some() => Err(source.invalid(
                &format!("protocol.{}", axis.key),
                "ready-made pairs hold their noise already; remove this key or `pairs`",
            )),
            _ => Ok(()),
        }
    }

    /// Refuses a sweep that would draw nothing but flat lines.
    fn validate_sweeps(&self, source: &Source) -> Result<()> {
        let (conditions, methods) = (Conditions::new(&self.protocol), self.methods());
        for axis in self.protocol.axes().iter().filter(|a| a.values.len() > 1) {
            let ignores = |method| conditions.reach(axis, method, &self.metrics) == Reach::None;
            if methods.iter().all(ignores) {
                return Err(source.invalid(
                    &format!("protocol.{}", axis.key),
                    "no algorithm or metric of this experiment uses this setting, so every value \
                     would give the same scores; give one value, or add one that uses it",
                ));
            }
        }
        Ok(())
    }

    pub fn validate_presentation(&self, source: &Source) -> Result<()> {
        let report = &self.report;
        let check = |key: &str, chosen: &[String], what: &str, choices: Vec<String>| {
            let Some(wrong) = chosen.iter().find(|name| !choices.contains(name)) else {
                return Ok(());
            };
            let choices = match choices.is_empty() {
                true => "there is none".to_owned(),
                false => format!("the choices are {}", choices.join(", ")),
            };
            Err(source.invalid(key, format!("`{wrong}` is not {what}; {choices}")))
        };
        let swept_keys = |grid: &Grid| {
            grid.swept()
                .iter()
                .map(|&a| grid.axes()[a].key.to_owned())
                .collect()
        };
        let grid = Grid::new(&self.protocol);
        check(
            "report.average_over",
            &report.average_over,
            "a swept setting",
            swept_keys(&grid),
        )?;
        let shown = grid.collapsed(&report.average_over);
        check(
            "report.axes",
            &report.axes,
            "a swept setting",
            swept_keys(&shown),
        )?;
        let ids = self.methods().iter().map(Method::id).collect();
        check(
            "report.baseline",
            report.baseline.as_slice(),
            "among the algorithms",
            ids,
        )?;
        source.check_range(
            "report.bootstrap_resamples",
            report.bootstrap_resamples,
            Bootstrap::RESAMPLE_LIMITS,
        )
    }
}
