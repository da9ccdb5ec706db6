//! `scores.csv` and `scores.parquet`: a row for each utterance, condition and algorithm.

use std::borrow::Cow;

use anyhow::{Context, Result};
use garchkit_output::guard_csv_text;
use serde_json::Value;

use super::config::Config;
use super::design::Design;
use super::grid::text;
use super::record::Record;
use crate::results::Run;

pub const SCORES_FILE: &str = "scores.csv";
/// Far finer than any metric can be trusted.
const SCALE_OF_LAST_DECIMAL: f64 = 1e5;

/// One entry of a row.
pub enum Field<'a> {
    Text(Cow<'a, str>),
    Integer(Option<u64>),
    Number(Option<f64>),
}

impl<'a> Field<'a> {
    /// A setting's value, in the type that holds all `values` of that setting.
    pub fn of_setting(value: &Value, values: &[Value]) -> Self {
        if values.iter().all(Value::is_u64) {
            Self::Integer(value.as_u64())
        } else if values.iter().all(Value::is_number) {
            Self::Number(value.as_f64())
        } else {
            Self::Text(text(value).into())
        }
    }

    fn of_text(text: &'a str) -> Self {
        Self::Text(text.into())
    }

    fn of_score(score: Option<f64>) -> Self {
        // Adding zero turns −0 into 0.
        let rounded = |x: f64| (x * SCALE_OF_LAST_DECIMAL).round() / SCALE_OF_LAST_DECIMAL + 0.0;
        Self::Number(score.map(rounded))
    }

    pub fn to_csv(&self) -> String {
        match self {
            Self::Text(text) => guard_csv_text(text).into_owned(),
            Self::Integer(value) => value.map(|value| value.to_string()).unwrap_or_default(),
            Self::Number(value) => value.map(|value| value.to_string()).unwrap_or_default(),
        }
    }
}

pub fn save(config: &Config, design: &Design, records: &[Record], run: &Run) -> Result<()> {
    let layout = Layout::new(config, design);
    let rows = || records.iter().flat_map(|record| layout.rows(record));
    let write_csv = || -> Result<()> {
        let mut writer = csv::Writer::from_path(run.path(SCORES_FILE)?)?;
        writer.write_record(layout.header())?;
        for row in rows() {
            writer.write_record(row.iter().map(Field::to_csv))?;
        }
        Ok(writer.flush()?)
    };
    write_csv().context("cannot write scores.csv")?;
    #[cfg(feature = "parquet")]
    super::parquet::write(&run.path("scores.parquet")?, &layout.header(), rows())
        .context("cannot write scores.parquet")?;
    Ok(())
}

struct Layout<'a> {
    config: &'a Config,
    design: &'a Design,
    /// The settings that get a column: the noise, the SNR, and all that are swept.
    axes: Vec<usize>,
    /// By condition and algorithm, where presence, noise variance and parameters came from.
    sources: Vec<Vec<[String; 3]>>,
}

impl<'a> Layout<'a> {
    fn new(config: &'a Config, design: &'a Design) -> Self {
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
            config,
            design,
            axes: always.iter().copied().chain(others).collect(),
            sources: sources.collect(),
        }
    }

    fn header(&self) -> Vec<&'static str> {
        let mut header = vec!["utterance", "speaker"];
        header.extend(
            self.axes
                .iter()
                .map(|&axis| self.design.grid.axes()[axis].key),
        );
        header.extend([
            "algorithm",
            "presence_source",
            "noise_source",
            "parameter_source",
        ]);
        header.extend(self.config.metrics.iter().map(|metric| metric.column()));
        header.push("error");
        header
    }

    fn rows(&self, record: &'a Record) -> impl Iterator<Item = Vec<Field<'a>>> {
        let methods = 0..self.design.methods.len();
        (0..self.design.grid.condition_count()).flat_map(move |condition| {
            methods
                .clone()
                .map(move |method| self.row(record, condition, method))
        })
    }

    fn row(&self, record: &'a Record, condition: usize, method: usize) -> Vec<Field<'a>> {
        let grid = &self.design.grid;
        let is_paired = self.config.pairs.is_some();
        let mut row = vec![
            Field::of_text(&record.utterance),
            Field::of_text(&record.speaker),
        ];
        row.extend(self.axes.iter().map(|&axis| match grid.axes()[axis].key {
            "noise" if is_paired => Field::of_text("recorded"),
            "snr_db" if is_paired => Field::of_score(record.recorded_snr_db),
            _ => Field::of_setting(grid.value(condition, axis), &grid.axes()[axis].values),
        }));
        row.push(Field::Text(self.design.methods[method].id().into()));
        row.extend(
            self.sources[condition][method]
                .clone()
                .map(|source| Field::Text(source.into())),
        );
        let (scores, cause) = record.scores(self.design.task(condition, method));
        let metrics = 0..self.config.metrics.len();
        row.extend(metrics.map(|metric| Field::of_score(scores.get(metric).copied().flatten())));
        row.push(Field::of_text(cause.unwrap_or_default()));
        row
    }
}
