//! All that the grid found for one utterance.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::design::Design;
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
    /// By task.
    pub outcomes: Vec<Outcome>,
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
