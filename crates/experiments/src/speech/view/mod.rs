//! The tables and figures of a speech experiment, from `scores.csv`.

mod captions;
mod figures;
mod parameters;
mod scores;
mod summary;
mod tables;

use anyhow::Result;

use self::summary::Summary;
use super::config::{Config, Layout};
use super::examples;
use crate::report::Report;
use crate::results::Saved;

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
    parameters::add(&summary, saved, report)?;
    report.section("Intervals and paired tests");
    for metric in metrics {
        let name = format!("{}-statistics", config.metrics[metric].column());
        report.unprinted_table(&name, &tables::statistics(&summary, metric))?;
    }
    Ok(())
}
