//! A short table of the fitted parameters.

use std::path::Path;

use anyhow::{Context, Result};
use garchkit_garch_model::spectral::Likelihood;
use garchkit_output::{Cell, Column, Table};
use statrs::statistics::{Data, OrderStatistics};

use super::captions;
use super::summary::Summary;
use crate::phrases;
use crate::report::Report;
use crate::results::Saved;
use crate::speech::grid::Grid;
use crate::speech::parameters::{PARAMETERS_FILE, axes_of_fits};
use crate::statistics::Numbering;

/// The heading, the start of the names of the columns that are summed, and the decimals.
const QUANTITIES: [(&str, &str, usize); 4] = [
    ("λmin/peak (dB)", "lambda_min_over_peak_db", 1),
    ("μ", "mu_", 3),
    ("δ", "delta_", 3),
    ("ν", "nu", 2),
];

/// The fits that share their settings and their density.
struct Group {
    settings: Vec<String>,
    likelihood: Likelihood,
    /// By quantity.
    values: [Vec<f64>; QUANTITIES.len()],
}

pub fn add(summary: &Summary, saved: &Saved, report: &mut Report) -> Result<()> {
    let path = saved.path(PARAMETERS_FILE);
    if !path.exists() {
        return Ok(());
    }
    let grid = Grid::new(&summary.config.protocol);
    let axes = Vec::from_iter(
        axes_of_fits(&grid)
            .into_iter()
            .map(|axis| &grid.axes()[axis]),
    );
    let keys: Vec<&str> = axes.iter().map(|axis| axis.key).collect();
    let groups = read(&path, &keys).with_context(|| format!("cannot read {}", path.display()))?;
    let shown: Vec<usize> = (0..QUANTITIES.len())
        .filter(|&quantity| {
            groups
                .iter()
                .any(|group| !group.values[quantity].is_empty())
        })
        .collect();

    let mut columns: Vec<Column> = axes.iter().map(|axis| axis.label.into()).collect();
    columns.push("Density".into());
    for &quantity in &shown {
        columns.extend(
            ["Median", "Least", "Most"]
                .map(|title| Column::new(title).group(QUANTITIES[quantity].0)),
        );
    }
    let mut table = Table::new(columns).caption(format!(
        "The GARCH parameters that were fitted to the clean speech, or fixed, over {} and the regions of their \
         spectra. Several weights μ or δ are summed. {PARAMETERS_FILE} has each fit.",
        captions::data(summary)
    ));
    for group in groups {
        let cell = |value: &String| match value.parse::<f64>() {
            Ok(_) => Cell::numeric(value),
            Err(_) => Cell::text(value),
        };
        let mut row: Vec<Cell> = group.settings.iter().map(cell).collect();
        row.push(Cell::text(phrases::density(group.likelihood)));
        for &quantity in &shown {
            let mut values = Data::new(group.values[quantity].clone());
            row.extend(
                [0.5, 0.0, 1.0]
                    .map(|share| Cell::number(values.quantile(share), QUANTITIES[quantity].2)),
            );
        }
        table.push_row(row);
    }
    report.section("Fitted parameters");
    report.unprinted_table("parameters", &table)
}

fn read(path: &Path, keys: &[&str]) -> Result<Vec<Group>> {
    let mut reader = csv::Reader::from_path(path)?;
    let header = reader.headers()?.clone();
    let (mut numbering, mut groups) = (Numbering::default(), Vec::new());
    for row in reader.records() {
        let row = row?;
        let fields = || header.iter().zip(&row);
        let field = |key: &str| {
            let found = fields().find(|(name, _)| *name == key);
            found
                .map(|(_, field)| field.to_owned())
                .with_context(|| format!("it has no column `{key}`"))
        };
        let settings = keys
            .iter()
            .copied()
            .map(field)
            .collect::<Result<Vec<_>>>()?;
        let likelihood = serde_json::from_value(field("likelihood")?.into())?;
        let number = numbering.of(&format!("{settings:?} {likelihood:?}"));
        if number == groups.len() {
            groups.push(Group {
                settings,
                likelihood,
                values: Default::default(),
            });
        }
        for (values, (_, prefix, _)) in groups[number].values.iter_mut().zip(QUANTITIES) {
            let terms =
                fields().filter(|(name, field)| name.starts_with(prefix) && !field.is_empty());
            let terms = terms
                .map(|(_, field)| field.parse())
                .collect::<Result<Vec<f64>, _>>()?;
            values.extend(terms.into_iter().reduce(|sum, term| sum + term));
        }
    }
    Ok(groups)
}
