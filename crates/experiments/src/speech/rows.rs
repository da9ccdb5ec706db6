//! `scores.csv` and `scores.parquet`: a row for each utterance, condition and algorithm.

use anyhow::{Context, Result};
use garchkit_metrics::Metric;

use super::config::Config;
use super::design::Design;
use super::record::Record;
use crate::results::Run;
use crate::rows::{Field, Rows, write_csv};

pub const SCORES_FILE: &str = "scores.csv";

/// Writes the scores, and hands them to the caller.
pub fn save(config: &Config, design: Design, records: Vec<Record>, run: &Run) -> Result<()> {
    let scores = ScoreRows::new(config, design, records);
    write_csv(&run.path(SCORES_FILE)?, &scores).context("cannot write scores.csv")?;
    #[cfg(feature = "parquet")]
    crate::parquet::write(&run.path("scores.parquet")?, &scores)
        .context("cannot write scores.parquet")?;
    run.return_scores(scores);
    Ok(())
}

struct ScoreRows {
    design: Design,
    records: Vec<Record>,
    metrics: Vec<Metric>,
    is_paired: bool,
    /// The settings that get a column: the noise, the SNR, and all that are swept.
    axes: Vec<usize>,
    /// By condition and algorithm, where presence, noise variance and parameters came from.
    sources: Vec<Vec<[String; 3]>>,
}

impl ScoreRows {
    fn new(config: &Config, design: Design, records: Vec<Record>) -> Self {
        let grid = &design.grid;
        let always: Vec<usize> = ["noise", "snr_db"]
            .iter()
            .flat_map(|k| grid.find(k))
            .collect();
        let others = grid
            .swept()
            .into_iter()
            .filter(|axis| !always.contains(axis));
        let sources = (0..grid.condition_count()).map(|condition| {
            let protocol = config.protocol.at(grid.positions(condition));
            design
                .methods
                .iter()
                .map(|method| method.sources(&protocol))
                .collect()
        });
        Self {
            metrics: config.metrics.clone(),
            is_paired: config.pairs.is_some(),
            axes: always.iter().copied().chain(others).collect(),
            sources: sources.collect(),
            design,
            records,
        }
    }

    fn row<'a>(&'a self, record: &'a Record, condition: usize, method: usize) -> Vec<Field<'a>> {
        let grid = &self.design.grid;
        let mut row = vec![
            Field::of_text(&record.utterance),
            Field::of_text(&record.speaker),
        ];
        row.extend(self.axes.iter().map(|&axis| match grid.axes()[axis].key {
            "noise" if self.is_paired => Field::of_text("recorded"),
            "snr_db" if self.is_paired => Field::rounded(record.recorded_snr_db),
            _ => grid.field(axis, grid.position(condition, axis)),
        }));
        row.push(Field::of_text(self.design.methods[method].id()));
        row.extend(self.sources[condition][method].iter().map(Field::of_text));
        let (scores, cause) = record.scores(self.design.task(condition, method));
        let metrics = 0..self.metrics.len();
        row.extend(metrics.map(|metric| Field::rounded(scores.get(metric).copied().flatten())));
        row.push(Field::of_text(cause.unwrap_or_default()));
        row
    }
}

impl Rows for ScoreRows {
    fn columns(&self) -> Vec<String> {
        let mut names = vec!["utterance", "speaker"];
        names.extend(
            self.axes
                .iter()
                .map(|&axis| self.design.grid.axes()[axis].key),
        );
        names.extend([
            "algorithm",
            "presence_source",
            "noise_source",
            "parameter_source",
        ]);
        names.extend(self.metrics.iter().map(|metric| metric.column()));
        names.push("error");
        names.into_iter().map(String::from).collect()
    }

    fn rows(&self) -> Box<dyn Iterator<Item = Vec<Field<'_>>> + '_> {
        let method_count = self.design.methods.len();
        let cell_count = self.design.grid.condition_count() * method_count;
        Box::new(self.records.iter().flat_map(move |record| {
            (0..cell_count)
                .map(move |cell| self.row(record, cell / method_count, cell % method_count))
        }))
    }
}
