//! The means, intervals and tests that the tables and figures show.

use std::collections::BTreeSet;

use anyhow::Result;
use garchkit_metrics::Metric;
use rayon::prelude::*;

use super::scores::Scores;
use crate::phrases;
use crate::results::Saved;
use crate::speech::config::Config;
use crate::speech::grid::Grid;
use crate::speech::method::Method;
use crate::speech::published::Published;
use crate::speech::rows::SCORES_FILE;
use crate::statistics::{Bootstrap, Comparison, Estimate, Sampling, compare};

/// The statistics of every condition that is shown. Algorithms and metrics go by their numbers.
pub struct Summary<'a> {
    pub config: &'a Config,
    /// Without the settings that are averaged over.
    pub grid: Grid,
    pub methods: Vec<Method>,
    pub baseline: Option<usize>,
    pub utterance_count: usize,
    pub speaker_count: usize,
    /// By condition and metric.
    pub comparisons: Vec<Vec<Comparison>>,
    published: Published,
}

impl<'a> Summary<'a> {
    pub fn new(config: &'a Config, saved: &Saved) -> Result<Self> {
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

    pub fn conditions(&self) -> std::ops::Range<usize> {
        0..self.grid.condition_count()
    }

    pub fn metric(&self, metric: usize) -> Metric {
        self.config.metrics[metric]
    }

    pub fn samplings(&self, metric: usize) -> BTreeSet<Sampling> {
        phrases::samplings(self.comparisons.iter().map(|by_metric| &by_metric[metric]))
    }

    pub fn estimate(&self, condition: usize, method: usize, metric: usize) -> Option<Estimate> {
        self.comparisons[condition][metric].means[method]
    }

    pub fn mean(&self, condition: usize, method: usize, metric: usize) -> Option<f64> {
        self.estimate(condition, method, metric)
            .map(|estimate| estimate.mean)
    }

    pub fn published(&self, condition: usize, method: usize, metric: usize) -> Option<f64> {
        self.published
            .get(condition, &self.methods[method].id(), self.metric(metric))
    }

    pub fn has_published(&self, method: usize, metric: usize) -> bool {
        self.conditions()
            .any(|condition| self.published(condition, method, metric).is_some())
    }

    /// The algorithms to which a metric applies.
    pub fn methods_with(&self, metric: usize) -> Vec<usize> {
        let applies = |&method: &usize| self.methods[method].has(self.metric(metric));
        (0..self.methods.len()).filter(applies).collect()
    }
}
