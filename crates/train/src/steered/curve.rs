//! The learning curve, as a line of text, a table and a figure.

use std::path::Path;

use anyhow::Result;
use garchkit_output::{Cell, Table};
use garchkit_plot::{Figure, Panel, Series, Width};

use super::trainer::Progress;
use crate::validation::Scores;

type Read = fn(&Scores) -> Option<f64>;

/// Each measure's column, its axis label, and its value.
const MEASURES: [(&str, &str, Read); 3] = [
    ("pesq_wb", "Wideband PESQ", |scores| scores.pesq_wb),
    ("stoi", "STOI", |scores| scores.stoi),
    ("si_sdr_db", "SI-SDR (dB)", |scores| scores.si_sdr_db),
];

pub fn summary(point: &Progress) -> String {
    let conditions = point.validation.iter().map(|scores| {
        let values = MEASURES
            .map(|(_, _, read)| read(scores).map_or("-".to_owned(), |value| format!("{value:.3}")));
        format!("; {} {}", scores.condition, values.join(" / "))
    });
    format!(
        "step {}: loss {:.5}{}",
        point.step,
        point.training_loss,
        conditions.collect::<String>()
    )
}

/// Writes `learning-curve.csv` and `learning-curve.svg`.
pub fn save(curve: &[Progress], folder: &Path) -> Result<()> {
    let columns = ["step", "training_loss", "condition"]
        .into_iter()
        .chain(MEASURES.map(|(column, ..)| column));
    let mut table = Table::new(columns);
    for point in curve {
        for scores in &point.validation {
            let start = [
                Cell::number(point.step.into(), 0),
                Cell::number(point.training_loss.into(), 5),
                Cell::text(&scores.condition),
            ];
            let values = MEASURES.map(|(_, _, read)| {
                read(scores).map_or(Cell::empty(), |value| Cell::number(value, 4))
            });
            table.push_row(start.into_iter().chain(values));
        }
    }
    garchkit_output::write(folder.join("learning-curve.csv"), table.to_csv())?;

    let losses = curve
        .iter()
        .map(|point| (point.step.into(), point.training_loss.into()));
    let held_out = MEASURES.map(|(_, label, read)| {
        let values = curve
            .iter()
            .filter_map(|point| Some((point.step.into(), read(&point.validation[0])?)));
        Panel::new("Step", label)
            .title("Held-out speakers in changing noise")
            .with(Series::line(values))
    });
    let training = Panel::new("Step", "Loss")
        .title("Training")
        .with(Series::line(losses));
    let figure = Figure::grid(2, [training].into_iter().chain(held_out)).width(Width::Page);
    Ok(figure.save(folder.join("learning-curve.svg"))?)
}
