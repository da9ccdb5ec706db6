//! Scores every method on images that it has not learned from.

use anyhow::{Context, Result};
use garchkit_anomaly::{Detector, Example, Method, Options, Outcome, Raster, Roc};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::statistics::{Data, OrderStatistics};

use super::config::Config;
use crate::events::Progress;

/// The settings of `--false-alarms` that are put to the test, in false alarms a megapixel.
pub const ASKED_RATES: [f64; 3] = [1.0, 3.0, 10.0];

/// The images to learn from and the images to score, by index.
pub struct Split {
    pub name: String,
    pub learned: Vec<usize>,
    pub scored: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct SetResult {
    pub name: String,
    /// How the images were divided, as a sentence.
    pub protocol: String,
    pub false_alarms_per_image: Vec<f64>,
    pub rows: Vec<Row>,
}

/// One method's results on one set.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub method: Method,
    pub has_examples: bool,
    /// At each of the set's false-alarm rates.
    pub detection_rates: Vec<Rate>,
    /// False alarms an image, and the detection rate there.
    pub curve: Vec<(f64, f64)>,
    /// False alarms a megapixel at the thresholds for [`ASKED_RATES`].
    pub observed_rates: [f64; 3],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Rate {
    pub value: f64,
    /// 95%, by a bootstrap over images.
    pub interval: (f64, f64),
}

/// Some labelled images, and how they are divided.
pub struct Set<'a, R> {
    pub name: &'a str,
    pub division: String,
    pub examples: &'a [Example<R>],
    pub splits: &'a [Split],
}

/// The outcomes of one method, gathered over the splits.
#[derive(Default)]
struct Tally {
    outcomes: Vec<Outcome>,
    false_alarms: [usize; 3],
    megapixels: f64,
}

impl<R: Raster> Set<'_, R> {
    /// Advances `progress` once for each method and split.
    pub fn evaluate(&self, config: &Config, progress: &Progress) -> Result<SetResult> {
        let (mut rows, mut blind_rows) = (Vec::new(), Vec::new());
        for &method in &config.methods {
            let options = config.options(method);
            let (mut taught, mut blind) = (Tally::default(), Tally::default());
            for split in self.splits {
                let detector = self.learn(split, &options)?;
                self.score(&detector, split, config.pad_px, &mut taught)?;
                if config.without_examples {
                    let target_size_px = Some(detector.summary().target_size_px);
                    let detector = Detector::new(&Options {
                        target_size_px,
                        ..options
                    })?;
                    self.score(&detector, split, config.pad_px, &mut blind)?;
                }
                progress.advance(1);
            }
            rows.push(taught.into_row(method, true, config));
            blind_rows.extend(
                config
                    .without_examples
                    .then(|| blind.into_row(method, false, config)),
            );
        }
        rows.append(&mut blind_rows);

        let scored = || self.splits.iter().flat_map(|split| &split.scored);
        let targets = scored().flat_map(|&index| &self.examples[index].targets);
        Ok(SetResult {
            name: self.name.into(),
            protocol: format!(
                "{} images with {} targets; {}. A hit lies within {} pixels of a target's box.",
                scored().count(),
                targets.filter(|target| !target.is_ignored).count(),
                self.division,
                config.pad_px
            ),
            false_alarms_per_image: config.false_alarms_per_image.clone(),
            rows,
        })
    }

    pub fn learn(&self, split: &Split, options: &Options) -> Result<Detector> {
        let borrow = |&index: &usize| Example {
            image: &self.examples[index].image,
            targets: self.examples[index].targets.clone(),
        };
        let examples: Vec<_> = split.learned.iter().map(borrow).collect();
        Detector::learn(&examples, options)
            .with_context(|| format!("learning without {}", split.name))
    }

    fn score(
        &self,
        detector: &Detector,
        split: &Split,
        pad_px: f64,
        tally: &mut Tally,
    ) -> Result<()> {
        let score_image = |&index: &usize| {
            let Example { image, targets } = &self.examples[index];
            Ok(Outcome::new(&detector.detect(image)?, targets, pad_px))
        };
        let outcomes: Vec<Outcome> = split
            .scored
            .par_iter()
            .map(score_image)
            .collect::<Result<_>>()?;
        for (count, rate) in tally.false_alarms.iter_mut().zip(ASKED_RATES) {
            let threshold = detector.threshold(rate);
            let scores = outcomes.iter().flat_map(|outcome| &outcome.false_scores);
            *count += scores.filter(|&&score| score > threshold).count();
        }
        for &index in &split.scored {
            let (rows, columns) = self.examples[index].image.size();
            tally.megapixels += (rows * columns) as f64 / 1e6;
        }
        tally.outcomes.extend(outcomes);
        Ok(())
    }
}

impl Tally {
    fn into_row(self, method: Method, has_examples: bool, config: &Config) -> Row {
        let roc = Roc::new(&self.outcomes);
        let replicates = resample(&self.outcomes, config);
        let rate = |(index, &false_alarms): (usize, &f64)| {
            // A resample without a target has no detection rate.
            let rates = replicates
                .iter()
                .map(|rates| rates[index])
                .filter(|rate| rate.is_finite());
            let mut rates = Data::new(rates.collect::<Vec<_>>());
            Rate {
                value: roc.detection_rate(false_alarms),
                interval: (rates.quantile(0.025), rates.quantile(0.975)),
            }
        };
        Row {
            method,
            has_examples,
            detection_rates: config
                .false_alarms_per_image
                .iter()
                .enumerate()
                .map(rate)
                .collect(),
            curve: (-17..=10)
                .map(|tenths| 10_f64.powf(f64::from(tenths) / 10.0))
                .map(|false_alarms| (false_alarms, roc.detection_rate(false_alarms)))
                .collect(),
            observed_rates: self
                .false_alarms
                .map(|count| count as f64 / self.megapixels),
        }
    }
}

/// The detection rates of each bootstrap resample of the images.
fn resample(outcomes: &[Outcome], config: &Config) -> Vec<Vec<f64>> {
    // A false peak below every hit can change no rate; most are, and sorting them rules the time.
    let hits = outcomes
        .iter()
        .flat_map(|outcome| outcome.target_scores.iter().flatten());
    let weakest_hit = hits.copied().fold(f64::INFINITY, f64::min);
    let mut outcomes = outcomes.to_vec();
    for outcome in &mut outcomes {
        outcome.false_scores.retain(|&score| score >= weakest_hit);
    }
    let replicate = |index: usize| {
        let mut rng = ChaCha8Rng::seed_from_u64(config.seed);
        rng.set_stream(index as u64);
        let roc =
            Roc::new((0..outcomes.len()).map(|_| &outcomes[rng.random_range(0..outcomes.len())]));
        config
            .false_alarms_per_image
            .iter()
            .map(|&rate| roc.detection_rate(rate))
            .collect()
    };
    (0..config.bootstrap_resamples)
        .into_par_iter()
        .map(replicate)
        .collect()
}
