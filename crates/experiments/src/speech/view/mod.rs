//! The tables and figures of a speech experiment, from `scores.csv`.

mod captions;
mod figures;
mod scores;
mod tables;

use std::collections::BTreeSet;

use anyhow::Result;
use garchkit_metrics::Metric;
use rayon::prelude::*;

use self::scores::Scores;
use super::config::{Config, Layout};
use super::examples;
use super::grid::Grid;
use super::method::Method;
use super::published::Published;
use super::rows::SCORES_FILE;
use crate::phrases;
use crate::report::Report;
use crate::results::Saved;
use crate::statistics::{Bootstrap, Comparison, Estimate, Sampling, compare};

pub fn draw(config: &Config, saved: &Saved, report: &mut Report) -> Result<()> {
    let summary = Summary::new(config, saved)?;
    let metrics = 0..config.metrics.len();

    report.section("Means");
    match config.report.layout {
        Layout::Combined => report.table("means", &tables::combined(&summary))?,
        Layout::PerMetric => {
            for metric in metrics.clone() {
                let table = tables::of_metric(&summary, metric);
                report.table(config.metrics[metric].column(), &table)?;
            }
        }
    }
    figures::add(&summary, report)?;
    examples::add_players(saved, report)?;
    report.section("Intervals and paired tests");
    for metric in metrics {
        let name = format!("{}-statistics", config.metrics[metric].column());
        report.unprinted_table(&name, &tables::statistics(&summary, metric))?;
    }
    Ok(())
}

/// The statistics of every condition that is shown. Algorithms and metrics go by their numbers.
struct Summary<'a> {
    config: &'a Config,
    /// Without the settings that are averaged over.
    grid: Grid,
    methods: Vec<Method>,
    baseline: Option<usize>,
    utterance_count: usize,
    speaker_count: usize,
    /// By condition and metric.
    comparisons: Vec<Vec<Comparison>>,
    published: Published,
}

impl<'a> Summary<'a> {
    fn new(config: &'a Config, saved: &Saved) -> Result<Self> {
        let settings = &config.report;
        let full_grid = Grid::new(&config.protocol);
        let scores = Scores::read(&saved.path(SCORES_FILE), config, &full_grid)?;
        let grid = full_grid
            .with_short_noise_names()
            .collapsed(&settings.average_over);
        let swept = grid.swept();
        let mut members = vec![Vec::new(); grid.condition_count()];
        for condition in 0..full_grid.condition_count() {
            let place = |shown, &axis| grid.moved(shown, axis, full_grid.position(condition, axis));
            members[swept.iter().fold(0, place)].push(condition);
        }

        let methods = config.methods();
        let baseline = match &settings.baseline {
            Some(id) => methods.iter().position(|method| method.id() == *id),
            None => (methods.len() > 1).then_some(0),
        };
        let bootstrap = Bootstrap {
            resamples: settings.bootstrap_resamples,
            seed: settings.bootstrap_seed,
        };
        let compare_under = |conditions: &Vec<usize>| {
            let compare_by = |metric| {
                let rows = (0..methods.len()).map(|m| scores.averaged(conditions, m, metric));
                compare(
                    &rows.collect::<Vec<_>>(),
                    &scores.speakers,
                    baseline,
                    &bootstrap,
                )
            };
            (0..config.metrics.len()).map(compare_by).collect()
        };
        let comparisons = members.par_iter().map(compare_under).collect();
        let published = match settings.published.filter(|_| config.pairs.is_none()) {
            Some(publication) => Published::new(publication, &grid)?,
            None => Published::default(),
        };
        Ok(Self {
            config,
            grid,
            methods,
            baseline,
            utterance_count: scores.speakers.len(),
            speaker_count: scores.speaker_count,
            comparisons,
            published,
        })
    }

    fn conditions(&self) -> std::ops::Range<usize> {
        0..self.grid.condition_count()
    }

    fn metric(&self, metric: usize) -> Metric {
        self.config.metrics[metric]
    }

    fn samplings(&self, metric: usize) -> BTreeSet<Sampling> {
        phrases::samplings(self.comparisons.iter().map(|by_metric| &by_metric[metric]))
    }

    fn estimate(&self, condition: usize, method: usize, metric: usize) -> Option<Estimate> {
        self.comparisons[condition][metric].means[method]
    }

    fn mean(&self, condition: usize, method: usize, metric: usize) -> Option<f64> {
        self.estimate(condition, method, metric)
            .map(|estimate| estimate.mean)
    }

    fn published(&self, condition: usize, method: usize, metric: usize) -> Option<f64> {
        self.published
            .get(condition, &self.methods[method].id(), self.metric(metric))
    }

    fn has_published(&self, method: usize, metric: usize) -> bool {
        self.conditions()
            .any(|condition| self.published(condition, method, metric).is_some())
    }

    /// The algorithms to which a metric applies.
    fn methods_with(&self, metric: usize) -> Vec<usize> {
        let applies = |&method: &usize| self.methods[method].has(self.metric(metric));
        (0..self.methods.len()).filter(applies).collect()
    }
}
