//! The scores that the paper and the slides print.

use anyhow::Result;
use garchkit_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::grid::Grid;
use crate::protocol::Sweeps;

/// The settings that the sources state, or that stand for their use of the clean signal.
const FIXED_SETTINGS: [&str; 18] = [
    "sample_rate_hz",
    "window",
    "frame_samples",
    "overlap",
    "innovation_lags",
    "variance_lags",
    "subbands",
    "segment_ms",
    "fit_likelihood",
    "lambda_min_db",
    "mu",
    "delta",
    "noise",
    "presence",
    "noise_variance",
    "parameters",
    "alpha",
    "xi_min_db",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Publication {
    Paper,
    Slides,
}

impl Publication {
    pub fn name(self) -> &'static str {
        match self {
            Self::Paper => "paper",
            Self::Slides => "slides",
        }
    }

    pub fn citation(self) -> &'static str {
        match self {
            Self::Paper => "Table 1 of Cohen (2004)",
            Self::Slides => "Cohen's WiSSAP 2016 slides",
        }
    }
}

#[derive(Deserialize)]
struct Entry {
    source: Publication,
    snr_db: f64,
    algorithm: String,
    metric: Metric,
    value: f64,
}

/// Published scores, for the conditions of a grid that match the sources' own.
#[derive(Default)]
pub struct Published {
    entries: Vec<Entry>,
    /// By condition; none where a setting departs from the sources.
    snrs_db: Vec<Option<f64>>,
}

impl Published {
    pub fn new(publication: Publication, grid: &Grid) -> Result<Self> {
        let file = include_bytes!("../../published.csv");
        let mut entries: Vec<Entry> = csv::Reader::from_reader(&file[..])
            .deserialize()
            .collect::<Result<_, _>>()?;
        entries.retain(|entry| entry.source == publication);
        let stated = Grid::new(&Sweeps::default());
        let snr_db = |condition| {
            let agrees = |key: &&str| grid.setting(condition, key) == stated.setting(0, key);
            let snr_db = grid.setting(condition, "snr_db").as_f64();
            snr_db.filter(|_| FIXED_SETTINGS.iter().all(agrees))
        };
        Ok(Self {
            entries,
            snrs_db: (0..grid.condition_count()).map(snr_db).collect(),
        })
    }

    pub fn get(&self, condition: usize, algorithm: &str, metric: Metric) -> Option<f64> {
        let snr_db = (*self.snrs_db.get(condition)?)?;
        let matches = |entry: &&Entry| {
            entry.snr_db == snr_db && entry.metric == metric && entry.algorithm == algorithm
        };
        self.entries.iter().find(matches).map(|entry| entry.value)
    }
}
