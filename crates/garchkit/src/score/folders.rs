//! Scores two folder trees, file by file.

use std::path::Path;

use anyhow::Result;
use garchkit_audio::{Pair, Pairing, pair_folders};
use garchkit_metrics::{Metric, Scorer};
use rayon::prelude::*;

use super::pair::Outcome;
use crate::files::contain_panic;

/// Clean recordings, matched with processed ones by their paths.
pub struct Folders {
    /// The matches, and the files that have none.
    pub pairing: Pairing,
}

impl Folders {
    /// Lists and matches the recordings.
    pub fn open(clean: &Path, processed: &Path) -> Result<Self> {
        Ok(Self {
            pairing: pair_folders(clean, processed)?,
        })
    }

    /// Scores the pairs on rayon's threads, and calls `after_pair` after each. The outcomes are
    /// those of the pairs, in order, and then one for each file that has no counterpart.
    pub fn score(&self, scorer: &Scorer, after_pair: impl Fn() + Sync) -> Vec<Outcome> {
        let Pairing {
            pairs,
            only_clean,
            only_degraded,
        } = &self.pairing;
        let score = |Pair { clean, degraded }: &Pair| {
            let score = || Outcome::of_files(clean.id.clone(), scorer, &clean.path, degraded);
            let outcome = contain_panic(degraded, score).flatten();
            after_pair();
            outcome.unwrap_or_else(|error| Outcome::unscored(&clean.id, format!("{error:#}")))
        };
        let mut outcomes: Vec<Outcome> = pairs.par_iter().map(score).collect();
        let unmatched = only_clean.iter().chain(only_degraded);
        outcomes.extend(
            unmatched.map(|file| Outcome::unscored(&file.id, "it has no counterpart".into())),
        );
        outcomes
    }
}

/// One metric's mean over the files that have a score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    /// The mean, unless no file has a score.
    pub value: Option<f64>,
    /// The files that have one.
    pub count: usize,
    /// The others.
    pub left_out: usize,
}

impl Mean {
    /// The mean of `metric`.
    pub fn of(outcomes: &[Outcome], metric: Metric) -> Self {
        let scores = outcomes.iter().filter_map(|outcome| outcome.score(metric));
        let count = scores.clone().count();
        let value = (count > 0).then(|| scores.sum::<f64>() / count as f64);
        Self {
            value,
            count,
            left_out: outcomes.len() - count,
        }
    }
}
