//! The tables and sections of a detection experiment's report.

use anyhow::Result;
use garchkit_output::{Cell, Column, Table};

use super::evaluation::{ASKED_RATES, Rate, Row, SetResult};
use super::figures;
use super::saved::{ClutterCheck, NOMINAL_RATES, Results};
use crate::report::Report;

pub fn draw(results: &Results, report: &mut Report) -> Result<()> {
    // A set's name is the user's text, so files are numbered.
    let name = |stem: &str, index: usize| match results.sets.len() {
        1 => stem.to_owned(),
        _ => format!("{stem}-{}", index + 1),
    };
    report.section("Detection");
    for (index, set) in results.sets.iter().enumerate() {
        report.table(&name("detection", index), &detection_table(set))?;
    }
    let caption =
        "The share of targets found against false alarms, under one threshold for all images.";
    report.figure("roc", caption, &figures::roc(&results.sets))?;

    if let Some(illustration) = &results.illustration {
        report.section("One field");
        let caption = "A field with its four targets outlined, the clutter's true conditional variance, and each method's scores.";
        report.figure("field", caption, &figures::pictures(illustration)?)?;
    }
    if !results.clutter_checks.is_empty() {
        report.section("The clutter model");
        let caption = "The innovations have heavy tails. Divided by their conditional deviation, they are Gaussian.";
        report.figure("tails", caption, &figures::tails(&results.clutter_checks))?;
        report.table("fit", &fit_table(&results.clutter_checks))?;
        report.table("chi-squared", &null_table(&results.clutter_checks))?;
    }
    report.section("How well the threshold holds");
    for (index, set) in results.sets.iter().enumerate() {
        report.unprinted_table(&name("threshold", index), &threshold_table(set))?;
    }
    Ok(())
}

/// A table with a row for each method, and `columns` after the two that name it.
fn method_table(
    set: &SetResult,
    columns: impl Iterator<Item = Column>,
    cells: impl Fn(&Row) -> Vec<Cell>,
) -> Table {
    let mut table = Table::new(
        ["Method", "Examples"]
            .map(Column::new)
            .into_iter()
            .chain(columns),
    );
    for row in &set.rows {
        let examples = if row.has_examples { "yes" } else { "size only" };
        table.push_row(
            [row.method.id(), examples]
                .map(Cell::text)
                .into_iter()
                .chain(cells(row)),
        );
    }
    table
}

fn detection_table(set: &SetResult) -> Table {
    let column = |rate: &f64| Column::new(rate.to_string()).group("False alarms an image");
    let cell = |&Rate {
                    value,
                    interval: (low, high),
                }: &Rate| Cell::numeric(format!("{value:.2} [{low:.2}, {high:.2}]"));
    method_table(set, set.false_alarms_per_image.iter().map(column), |row| {
        row.detection_rates.iter().map(cell).collect()
    })
    .caption(format!(
        "{}: detection rate, with a 95% bootstrap interval over images. {}",
        set.name, set.protocol
    ))
}

fn threshold_table(set: &SetResult) -> Table {
    let column = |rate: &f64| Column::new(rate.to_string()).group("Asked for");
    method_table(set, ASKED_RATES.iter().map(column), |row| {
        row.observed_rates.map(|rate| Cell::number(rate, 1)).into()
    })
    .caption(format!(
        "{}: false alarms a megapixel at the threshold set for each rate.",
        set.name
    ))
}

/// A table with a row for each clutter, and the same `headings` under each of two `groups`.
fn clutter_table(
    checks: &[ClutterCheck],
    groups: [&str; 2],
    headings: &[String],
    cells: impl Fn(&ClutterCheck) -> Vec<Cell>,
) -> Table {
    let columns = groups.iter().flat_map(|group| {
        headings
            .iter()
            .map(|heading| Column::new(heading).group(*group))
    });
    let mut table = Table::new(std::iter::once(Column::new("Clutter")).chain(columns));
    for check in checks {
        table.push_row(std::iter::once(Cell::text(&check.name)).chain(cells(check)));
    }
    table
}

fn numbers(values: &[f64], decimals: usize) -> Vec<Cell> {
    values
        .iter()
        .map(|&value| Cell::number(value, decimals))
        .collect()
}

fn fit_table(checks: &[ClutterCheck]) -> Table {
    clutter_table(checks, ["True", "Fitted"], &["ω", "a", "b"].map(String::from), |check| numbers(check.parameters.as_flattened(), 3))
        .caption("The field's parameters, and the mean of their maximum-likelihood estimates from single fields.")
}

fn null_table(checks: &[ClutterCheck]) -> Table {
    let headings = NOMINAL_RATES.map(|rate| rate.to_string());
    clutter_table(checks, ["GARCH variance", "Constant variance"], &headings, |check| numbers(check.exceedances.as_flattened(), 4))
        .caption("The share of target-free pixels at which the matched subspace statistic passes the chi-squared threshold for each rate, with the true parameters and the true target shape.")
}
