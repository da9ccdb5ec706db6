//! Reads `scores.csv` back.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use csv::StringRecord;
use garchkit_output::guard_csv_text;

use crate::speech::config::Config;
use crate::speech::grid::Grid;
use crate::statistics::Numbering;

pub struct Scores {
    /// By utterance, a number for its speaker.
    pub speakers: Vec<usize>,
    pub speaker_count: usize,
    /// By utterance, then by condition, algorithm and metric. NaN marks a missing score.
    values: Vec<Vec<f64>>,
    method_count: usize,
    metric_count: usize,
}

impl Scores {
    pub fn read(path: &Path, config: &Config, grid: &Grid) -> Result<Self> {
        Self::parse(path, config, grid).with_context(|| format!("cannot read {}", path.display()))
    }

    fn parse(path: &Path, config: &Config, grid: &Grid) -> Result<Self> {
        let mut reader = csv::Reader::from_path(path)?;
        let columns = Columns::find(reader.headers()?, config, grid)?;
        let (method_count, metric_count) = (columns.algorithm.texts.len(), config.metrics.len());
        let (mut utterance_numbers, mut speaker_numbers) =
            (Numbering::default(), Numbering::default());
        let (mut speakers, mut values) = (Vec::new(), Vec::new());
        for (row, line) in reader.records().zip(2..) {
            let row = row?;
            let utterance = utterance_numbers.of(&row[columns.utterance]);
            if utterance == speakers.len() {
                speakers.push(speaker_numbers.of(&row[columns.speaker]));
                values.push(vec![
                    f64::NAN;
                    grid.condition_count() * method_count * metric_count
                ]);
            }
            (columns.store(&row, grid, &mut values[utterance]))
                .with_context(|| format!("line {line}"))?;
        }
        ensure!(!values.is_empty(), "it has no rows");
        let speaker_count = speaker_numbers.count();
        Ok(Self {
            speakers,
            speaker_count,
            values,
            method_count,
            metric_count,
        })
    }

    /// Each utterance's score, averaged over these conditions.
    pub fn averaged(&self, conditions: &[usize], method: usize, metric: usize) -> Vec<f64> {
        let place =
            |condition| (condition * self.method_count + method) * self.metric_count + metric;
        let sum = |values: &[f64]| conditions.iter().map(|&c| values[place(c)]).sum::<f64>();
        self.values
            .iter()
            .map(|values| sum(values) / conditions.len() as f64)
            .collect()
    }
}

/// A column whose fields come from a known list.
struct Choice {
    column: usize,
    texts: Vec<String>,
}

impl Choice {
    fn position(&self, row: &StringRecord) -> Result<usize> {
        let field = &row[self.column];
        (self
            .texts
            .iter()
            .position(|text| text == field || guard_csv_text(text) == *field))
        .with_context(|| format!("the manifest's settings have no `{field}`"))
    }
}

struct Columns {
    utterance: usize,
    speaker: usize,
    algorithm: Choice,
    swept: Vec<(usize, Choice)>,
    metrics: Vec<usize>,
}

impl Columns {
    fn find(header: &StringRecord, config: &Config, grid: &Grid) -> Result<Self> {
        let column = |name: &str| {
            (header.iter().position(|field| field == name))
                .with_context(|| format!("it has no column `{name}`"))
        };
        let swept = grid.swept().into_iter().map(|number| {
            let axis = &grid.axes()[number];
            let texts =
                (0..axis.values.len()).map(|position| grid.field(number, position).to_csv());
            Ok((
                number,
                Choice {
                    column: column(axis.key)?,
                    texts: texts.collect(),
                },
            ))
        });
        let ids = config.methods().iter().map(|m| m.id()).collect();
        Ok(Self {
            utterance: column("utterance")?,
            speaker: column("speaker")?,
            algorithm: Choice {
                column: column("algorithm")?,
                texts: ids,
            },
            swept: swept.collect::<Result<_>>()?,
            metrics: config
                .metrics
                .iter()
                .map(|m| column(m.column()))
                .collect::<Result<_>>()?,
        })
    }

    fn store(&self, row: &StringRecord, grid: &Grid, values: &mut [f64]) -> Result<()> {
        let mut condition = 0;
        for (axis, choice) in &self.swept {
            condition = grid.moved(condition, *axis, choice.position(row)?);
        }
        let cell = condition * self.algorithm.texts.len() + self.algorithm.position(row)?;
        for (value, &column) in values[cell * self.metrics.len()..]
            .iter_mut()
            .zip(&self.metrics)
        {
            let field = &row[column];
            if !field.is_empty() {
                *value = (field.parse().ok().filter(|score: &f64| score.is_finite()))
                    .with_context(|| format!("`{field}` is not a score"))?;
            }
        }
        Ok(())
    }
}
