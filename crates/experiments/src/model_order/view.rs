//! The tables and the figure of a comparison between models.

use anyhow::Result;
use garchkit_output::{Cell, Column, Table};
use garchkit_plot::{Axis, Figure, Panel, Series, Width};

use super::config::Config;
use super::measure::{FRAME_FOLDS, Findings, metrics};
use crate::inputs::{Row, sample_phrase, speaker_numbers};
use crate::phrases;
use crate::report::Report;
use crate::statistics::{Bootstrap, Comparison, compare};

type Rows = [Row<Vec<Findings>>];
type Lookup = dyn Fn(&Findings) -> Option<f64>;

struct Measure {
    /// Its heading in `scores.csv`.
    key: &'static str,
    label: String,
    axis_label: &'static str,
    decimals: usize,
    value: Box<Lookup>,
}

fn measures() -> Vec<Measure> {
    let likelihood = |key, label: &str, value: fn(&Findings) -> Option<f64>| Measure {
        key,
        label: label.to_owned(),
        axis_label: "Difference (nats per coefficient)",
        decimals: 3,
        value: Box::new(value),
    };
    let mut measures = vec![
        likelihood("held_out_utterance", "Held-out utterance", |found| {
            found.held_out_utterance
        }),
        likelihood("held_out_frames", "Held-out frames", |found| {
            found.held_out_frames
        }),
        likelihood("fitted", "Fitted", |found| Some(found.fitted)),
        likelihood("bic", "BIC", |found| Some(found.bic)),
    ];
    measures.extend(
        metrics()
            .into_iter()
            .enumerate()
            .map(|(index, metric)| Measure {
                key: metric.column(),
                label: metric.label_with_unit(),
                axis_label: "Difference",
                decimals: metric.decimals(),
                value: Box::new(move |found| *found.enhancement.get(index)?),
            }),
    );
    measures
}

/// A row for each utterance and model.
pub fn scores(config: &Config, rows: &Rows) -> Table {
    let measures = measures();
    let keys = measures.iter().map(|measure| measure.key);
    let mut table = Table::new(
        ["utterance", "speaker", "model", "parameters"]
            .into_iter()
            .chain(keys),
    );
    for row in rows {
        for (model, found) in config.models.iter().zip(&row.findings) {
            let names =
                [&row.utterance, &row.speaker, &model.label(&config.protocol)].map(Cell::text);
            let values = measures.iter().map(|measure| {
                (measure.value)(found).map_or_else(Cell::empty, |value| Cell::number(value, 6))
            });
            table.push_row(
                names
                    .into_iter()
                    .chain([Cell::numeric(found.parameter_count)])
                    .chain(values),
            );
        }
    }
    table
}

pub fn draw(config: &Config, rows: &Rows, report: &mut Report) -> Result<()> {
    let labels: Vec<String> = config
        .models
        .iter()
        .map(|model| model.label(&config.protocol))
        .collect();
    let bootstrap = Bootstrap {
        resamples: config.bootstrap_resamples,
        seed: config.bootstrap_seed,
    };
    let speakers = speaker_numbers(rows);
    let compared: Vec<(Measure, Comparison)> = (measures().into_iter())
        .map(|measure| {
            let of_model = |model: usize| {
                rows.iter()
                    .map(|row| (measure.value)(&row.findings[model]).unwrap_or(f64::NAN))
                    .collect()
            };
            let scores: Vec<Vec<f64>> = (0..labels.len()).map(of_model).collect();
            (measure, compare(&scores, &speakers, Some(0), &bootstrap))
        })
        .collect();

    let sample = sample_phrase(rows);
    let caption = format!(
        "The first model's means over {sample}, and each other model's difference from them. \
         A model has one weight μ on past powers and one δ on past variances unless its name gives others. \
         Log-likelihoods (higher is better) and BIC (lower is better) are in nats per coefficient of speech, \
         with each utterance's peak power scaled to 1. Held-out utterance: fitted to the other half of the corpus. \
         Held-out frames: fitted to the same utterance less one frame in {FRAME_FOLDS}. \
         Enhancement: MMSE under the model's own prior, in {}, with parameters fitted to the clean utterance.",
        config.protocol.noise_phrase()
    );
    report.table(
        "models",
        &summary(&labels, rows, &compared).caption(caption),
    )?;
    let intervals = phrases::intervals(&phrases::samplings(compared.iter().map(|(_, c)| c)));
    let caption = format!("Differences from the first model, over {sample}. {intervals}");
    report.figure("differences", &caption, &figure(&labels, &compared))?;
    report.unprinted_table(
        "differences",
        &differences(&labels, &compared).caption(caption),
    )
}

fn summary(labels: &[String], rows: &Rows, compared: &[(Measure, Comparison)]) -> Table {
    let headings = compared.iter().map(|(measure, _)| measure.label.as_str());
    let mut table = Table::new(["Model", "Parameters"].into_iter().chain(headings));
    for (model, label) in labels.iter().enumerate() {
        let parameter_sum: usize = rows
            .iter()
            .map(|row| row.findings[model].parameter_count)
            .sum();
        let cells = compared
            .iter()
            .map(|(Measure { decimals, .. }, comparison)| {
                match (comparison.differences[model], comparison.means[model]) {
                    (Some(difference), _) => {
                        Cell::numeric(format!("{:+.decimals$}", difference.estimate.mean))
                    }
                    (None, Some(mean)) if model == 0 => Cell::number(mean.mean, *decimals),
                    _ => Cell::empty(),
                }
            });
        let parameters = Cell::number(parameter_sum as f64 / rows.len() as f64, 0);
        table.push_row([Cell::text(label), parameters].into_iter().chain(cells));
    }
    table
}

fn differences(labels: &[String], compared: &[(Measure, Comparison)]) -> Table {
    let mut table = Table::new(
        [
            "Measure",
            "Model",
            "Utterances",
            "Difference",
            "Low",
            "High",
            "p",
        ]
        .map(Column::new),
    );
    for (measure, comparison) in compared {
        for (label, difference) in labels.iter().zip(&comparison.differences) {
            if let Some(difference) = difference {
                let names = [
                    Cell::text(&measure.label),
                    Cell::text(label),
                    Cell::numeric(comparison.utterance_count),
                ];
                let interval = difference.estimate.cells(measure.decimals + 1);
                table.push_row(
                    names
                        .into_iter()
                        .chain(interval)
                        .chain([difference.p_cell()]),
                );
            }
        }
    }
    table
}

/// The two held-out likelihoods, BIC and the last of the enhancement scores.
fn figure(labels: &[String], compared: &[(Measure, Comparison)]) -> Figure {
    let panel = |(measure, comparison): &(Measure, Comparison)| {
        let estimates = (0_u32..).map(f64::from).zip(&comparison.differences[1..]);
        let estimates = estimates
            .filter_map(|(place, difference)| Some((place, difference.as_ref()?.estimate)));
        let means = estimates
            .clone()
            .map(|(place, estimate)| (estimate.mean, place));
        let whiskers = estimates.filter_map(|(place, estimate)| {
            let (low, high) = estimate.interval?;
            Some(Series::line([(low, place), (high, place)]).style(0))
        });
        Panel::new(measure.axis_label, Axis::new("").categories(&labels[1..]))
            .title(&measure.label)
            .aspect(1.2)
            .with(Series::vertical(0.0))
            .with_all(whiskers)
            .with(Series::markers(means).style(0))
    };
    let shown = [0, 1, 3, compared.len() - 1].map(|index| panel(&compared[index]));
    Figure::grid(2, shown).width(Width::Page)
}
