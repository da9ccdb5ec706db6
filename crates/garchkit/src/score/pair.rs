//! Scores one pair of files.

use std::path::Path;

use garchkit_audio::read;
use garchkit_metrics::{Error, Metric, Recording, Scorer};

/// What came of one pair.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// What the pair is called.
    pub name: String,
    scores: Vec<(Metric, f64)>,
    /// What may make the scores other than the user expects.
    pub warnings: Vec<String>,
    /// Why scores that were asked for are missing.
    pub errors: Vec<String>,
}

impl Outcome {
    /// Reads and scores two files.
    pub fn of_files(
        name: String,
        scorer: &Scorer,
        clean: &Path,
        processed: &Path,
    ) -> anyhow::Result<Self> {
        let mut warnings = Vec::new();
        let mut load = |role: &str, path: &Path| -> anyhow::Result<Recording> {
            let audio = read(path)?;
            let flaws = audio.warnings.iter();
            warnings.extend(flaws.map(|warning| format!("in the {role} file, {warning}")));
            Ok(Recording {
                channels: audio.spec.channels,
                rate_hz: audio.spec.sample_rate_hz,
                samples: audio.samples,
            })
        };
        let found = scorer.score(load("clean", clean)?, load("processed", processed)?)?;
        warnings.extend(found.warnings.iter().map(ToString::to_string));

        let (mut scores, mut errors) = (Vec::new(), Vec::new());
        for (metric, value) in found.values {
            match value {
                Ok(score) => scores.push((metric, score)),
                Err(cause @ Error::LengthMismatch { .. }) => errors.push(format!(
                    "no {}: {cause}; --trim scores the part that both hold",
                    metric.key()
                )),
                Err(cause) => errors.push(format!("no {}: {cause}", metric.key())),
            }
        }
        Ok(Self {
            name,
            scores,
            warnings,
            errors,
        })
    }

    pub(super) fn unscored(name: &str, cause: String) -> Self {
        Self {
            name: name.to_owned(),
            scores: Vec::new(),
            warnings: Vec::new(),
            errors: vec![cause],
        }
    }

    /// The score by a metric, if there is one.
    pub fn score(&self, metric: Metric) -> Option<f64> {
        let mut scores = self.scores.iter();
        scores.find_map(|&(own, score)| (own == metric).then_some(score))
    }
}
