//! `fitted-parameters.csv`: a row for each utterance, fit and region.

use anyhow::{Context, Result};
use serde_json::json;

use super::grid::{Grid, text};
use super::record::{FittedRegion, Record};
use crate::protocol::Stage;
use crate::results::Run;
use crate::rows::{Field, Rows, write_csv};

pub const PARAMETERS_FILE: &str = "fitted-parameters.csv";

/// The swept settings that come before the noise, and so tell the fits apart.
pub fn axes_of_fits(grid: &Grid) -> Vec<usize> {
    let precedes_noise = |&axis: &usize| grid.axes()[axis].stage <= Stage::Fit;
    grid.swept().into_iter().filter(precedes_noise).collect()
}

/// Writes nothing if nothing was fitted.
pub fn save(grid: &Grid, records: &[Record], run: &Run) -> Result<()> {
    let regions = || records.iter().flat_map(|record| &record.fitted);
    let Some(mu_count) = regions().map(|region| region.mu.len()).max() else {
        return Ok(());
    };
    let delta_count = regions().fold(1, |most, region| region.delta.len().max(most));
    let table = ParameterRows {
        grid,
        axes: axes_of_fits(grid),
        records,
        lag_counts: [mu_count, delta_count],
    };
    write_csv(&run.path(PARAMETERS_FILE)?, &table)
        .with_context(|| format!("cannot write {PARAMETERS_FILE}"))
}

struct ParameterRows<'a> {
    grid: &'a Grid,
    axes: Vec<usize>,
    records: &'a [Record],
    /// The most weights μ, and the most weights δ, of any fit.
    lag_counts: [usize; 2],
}

impl ParameterRows<'_> {
    fn row<'a>(&self, record: &'a Record, region: &FittedRegion) -> Vec<Field<'a>> {
        let FittedRegion {
            condition,
            frames,
            bins,
            ..
        } = region;
        let mut row = vec![
            Field::of_text(&record.utterance),
            Field::of_text(&record.speaker),
        ];
        row.extend(
            (self.axes.iter())
                .map(|&axis| self.grid.field(axis, self.grid.position(*condition, axis))),
        );
        row.push(Field::of_text(text(&json!(region.likelihood))));
        let edges = [frames.start, frames.end - 1, bins.start, bins.end - 1];
        row.extend(edges.map(|edge| Field::Integer(Some(edge as u64))));
        row.push(Field::Number(Some(region.lambda_min)));
        row.push(Field::rounded(Some(region.lambda_min_db)));
        for (weights, count) in [&region.mu, &region.delta].into_iter().zip(self.lag_counts) {
            row.extend((0..count).map(|lag| Field::rounded(weights.get(lag).copied())));
        }
        row.push(Field::rounded(region.degrees_of_freedom));
        row.push(Field::of_text(region.converged.to_string()));
        row
    }
}

impl Rows for ParameterRows<'_> {
    fn columns(&self) -> Vec<String> {
        let mut names = vec!["utterance", "speaker"];
        names.extend(self.axes.iter().map(|&axis| self.grid.axes()[axis].key));
        names.extend([
            "likelihood",
            "first_frame",
            "last_frame",
            "first_bin",
            "last_bin",
            "lambda_min",
            "lambda_min_over_peak_db",
        ]);
        let mut names: Vec<String> = names.into_iter().map(String::from).collect();
        for (weight, count) in ["mu", "delta"].into_iter().zip(self.lag_counts) {
            names.extend((1..=count).map(|lag| format!("{weight}_{lag}")));
        }
        names.extend(["nu", "converged"].map(String::from));
        names
    }

    fn rows(&self) -> Box<dyn Iterator<Item = Vec<Field<'_>>> + '_> {
        Box::new((self.records.iter()).flat_map(move |record| {
            record
                .fitted
                .iter()
                .map(move |region| self.row(record, region))
        }))
    }
}
