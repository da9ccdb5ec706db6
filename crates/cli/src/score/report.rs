//! Scores as a table, CSV or JSON.

use garchkit::metrics::Metric;
use garchkit::output::{Cell, Table};
use garchkit::score::{Mean, Outcome};
use serde_json::{Map, Value, json};

/// Raised when a key of the JSON changes its meaning or goes.
const JSON_VERSION: u32 = 1;
const CSV_DECIMALS: usize = 6;

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Csv,
    Json,
}

pub fn of_file(metrics: &[Metric], outcome: &Outcome, format: Format) -> String {
    match format {
        Format::Text => {
            let mut table = Table::new(["Metric", "Key", "Score"]);
            for &metric in metrics {
                table.push_row(metric_row(metric, outcome.score(metric)));
            }
            table.to_text()
        }
        Format::Csv => of_folder(metrics, std::slice::from_ref(outcome), format),
        Format::Json => {
            let mut object = scores_by_key(metrics, outcome);
            object.insert("version".into(), JSON_VERSION.into());
            format!("{:#}", Value::Object(object))
        }
    }
}

pub fn of_folder(metrics: &[Metric], outcomes: &[Outcome], format: Format) -> String {
    let means: Vec<Mean> = metrics
        .iter()
        .map(|&metric| Mean::of(outcomes, metric))
        .collect();
    match format {
        Format::Text => {
            let mut summary = Table::new(["Metric", "Key", "Mean", "Files", "Left out"]);
            for (&metric, mean) in metrics.iter().zip(&means) {
                let counts = [mean.count, mean.left_out].map(Cell::numeric);
                summary.push_row(metric_row(metric, mean.value).into_iter().chain(counts));
            }
            let files = file_table(metrics, outcomes, Metric::decimals);
            format!("{}\n{}", files.to_text(), summary.to_text())
        }
        Format::Csv => file_table(metrics, outcomes, |_| CSV_DECIMALS).to_csv(),
        Format::Json => {
            let file = |outcome: &Outcome| {
                let mut object = Map::from_iter([("file".to_owned(), json!(outcome.name))]);
                object.extend(scores_by_key(metrics, outcome));
                object.insert("errors".into(), json!(outcome.errors));
                object.insert("warnings".into(), json!(outcome.warnings));
                object
            };
            let report = json!({
                "version": JSON_VERSION,
                "mean": by_key(metrics, means.iter().map(|mean| mean.value)),
                "count": by_key(metrics, means.iter().map(|mean| mean.count)),
                "left_out": by_key(metrics, means.iter().map(|mean| mean.left_out)),
                "files": outcomes.iter().map(file).collect::<Vec<_>>(),
            });
            format!("{report:#}")
        }
    }
}

fn by_key(
    metrics: &[Metric],
    values: impl Iterator<Item = impl Into<Value>>,
) -> Map<String, Value> {
    metrics
        .iter()
        .zip(values)
        .map(|(metric, value)| (metric.key().to_owned(), value.into()))
        .collect()
}

fn scores_by_key(metrics: &[Metric], outcome: &Outcome) -> Map<String, Value> {
    by_key(metrics, metrics.iter().map(|&metric| outcome.score(metric)))
}

fn score_cell(score: Option<f64>, decimals: usize) -> Cell {
    score.map_or_else(Cell::empty, |score| Cell::number(score, decimals))
}

fn metric_row(metric: Metric, score: Option<f64>) -> [Cell; 3] {
    [
        Cell::text(metric.label_with_unit()),
        Cell::text(metric.key()),
        score_cell(score, metric.decimals()),
    ]
}

fn file_table(metrics: &[Metric], outcomes: &[Outcome], decimals: fn(Metric) -> usize) -> Table {
    let mut table = Table::new(
        ["file"]
            .into_iter()
            .chain(metrics.iter().map(|metric| metric.key())),
    );
    for outcome in outcomes {
        let cell = |&metric: &Metric| score_cell(outcome.score(metric), decimals(metric));
        let cells = metrics.iter().map(cell);
        table.push_row([Cell::text(&outcome.name)].into_iter().chain(cells));
    }
    table
}
