//! All that the grid found for one utterance.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use garchkit_garch_model::spectral::Likelihood;
use serde::{Deserialize, Serialize};

use super::design::Design;
use crate::protocol::Fitted;
use crate::results::Run;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// The utterance's place in the corpus.
    pub index: usize,
    pub utterance: String,
    pub speaker: String,
    /// The SNR of a ready-made pair.
    pub recorded_snr_db: Option<f64>,
    /// Why the utterance has no outcomes at all.
    pub failure: Option<String>,
    pub warnings: BTreeSet<String>,
    /// By external algorithm, the delays in microseconds that it had in place of the stated one.
    #[serde(default)]
    pub delays_us: BTreeMap<String, BTreeSet<i64>>,
    /// By task.
    pub outcomes: Vec<Outcome>,
    /// In the order of their conditions.
    #[serde(default)]
    pub fitted: Vec<FittedRegion>,
}

/// The parameters that the algorithms were given in one region of the spectrum.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedRegion {
    /// One of the conditions that share the fit.
    pub condition: usize,
    pub likelihood: Likelihood,
    pub frames: Range<usize>,
    pub bins: Range<usize>,
    pub lambda_min: f64,
    /// λmin over the largest |X|² of the speech that was fitted.
    pub lambda_min_db: f64,
    pub mu: Vec<f64>,
    pub delta: Vec<f64>,
    pub degrees_of_freedom: Option<f64>,
    pub converged: bool,
}

impl FittedRegion {
    pub fn all_of(fitted: &Fitted, condition: usize) -> impl Iterator<Item = Self> {
        let regions = fitted.fit.regions.iter().zip(&fitted.fit.outcomes);
        regions.map(move |(region, outcome)| Self {
            condition,
            likelihood: fitted.likelihood,
            frames: region.frames.clone(),
            bins: region.bins.clone(),
            lambda_min: region.parameters.lambda_min,
            lambda_min_db: 10.0 * (region.parameters.lambda_min / fitted.peak_power).log10(),
            mu: region.parameters.mu.clone(),
            delta: region.parameters.delta.clone(),
            degrees_of_freedom: outcome.degrees_of_freedom,
            converged: outcome.converged,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// By metric, with the causes of those that are undefined for these signals.
    Scored(Vec<Option<f64>>, Option<String>),
    Failed(String),
}

impl Record {
    pub fn has_failure(&self) -> bool {
        self.failure.is_some()
            || self
                .outcomes
                .iter()
                .any(|o| matches!(o, Outcome::Failed(_)))
    }

    /// A task's scores, and why any is missing.
    pub fn scores(&self, task: usize) -> (&[Option<f64>], Option<&str>) {
        match self.outcomes.get(task) {
            Some(Outcome::Scored(scores, cause)) => (scores, cause.as_deref()),
            Some(Outcome::Failed(cause)) => (&[], Some(cause)),
            None => (&[], self.failure.as_deref()),
        }
    }

    /// Names the failures and warnings, each once.
    pub fn announce(&self, design: &Design, run: &Run) {
        let utterance = &self.utterance;
        if let Some(cause) = &self.failure {
            run.problem(format!("{utterance}: {cause}"));
        }
        let mut warnings: BTreeSet<&String> = self.warnings.iter().collect();
        for (outcome, task) in self.outcomes.iter().zip(&design.tasks) {
            match outcome {
                Outcome::Failed(cause) => {
                    let algorithm = design.methods[task.method].id();
                    run.problem(format!("{utterance}, {algorithm}: {cause}"));
                }
                Outcome::Scored(_, cause) => warnings.extend(cause),
            }
        }
        for warning in warnings {
            run.warn(format!("{utterance}: {warning}"));
        }
    }
}

/// A sentence for each external algorithm whose delay was not the stated one.
pub fn delay_notes(records: &[Record]) -> impl Iterator<Item = String> {
    let mut by_algorithm: BTreeMap<&String, Vec<&BTreeSet<i64>>> = BTreeMap::new();
    for (name, delays) in records.iter().flat_map(|record| &record.delays_us) {
        by_algorithm.entry(name).or_default().push(delays);
    }
    let phrase = |delay_us: i64| {
        let side = if delay_us < 0 { "early" } else { "late" };
        format!("{} ms {side}", delay_us.abs() as f64 / 1000.0)
    };
    by_algorithm.into_iter().map(move |(name, by_utterance)| {
        let delays = by_utterance.iter().copied().flatten().copied();
        let (least, most) = delays.fold((i64::MAX, i64::MIN), |(a, b), d| (a.min(d), b.max(d)));
        let extent = match least == most {
            true => phrase(least),
            false => format!("from {} to {}", phrase(least), phrase(most)),
        };
        format!(
            "the output of `{name}` is {extent} in {} of {} utterances, which is not its \
             `delay_ms`; the delay is taken out before scoring",
            by_utterance.len(),
            records.len(),
        )
    })
}
