//! Tables of means, and of their intervals and tests.

use garchkit_output::{Cell, Column, Table};

use super::captions::{self, caption};
use super::summary::Summary;
use crate::phrases;
use crate::speech::config::Layout;
use crate::speech::grid::text;
use crate::speech::method::Method;

/// The paper's layout: under each algorithm, each metric with its published value beside it.
/// As there, the noisy signal has no columns.
pub fn combined(summary: &Summary) -> Table {
    let metrics: Vec<usize> = (0..summary.config.metrics.len()).collect();
    let mut columns = condition_columns(summary);
    let mut contents = Vec::new();
    let (headings, shared_name) = short_headings(&summary.methods);
    for (number, method) in summary.methods.iter().enumerate() {
        if *method == Method::Noisy && summary.methods.len() > 1 {
            continue;
        }
        for &metric in metrics
            .iter()
            .filter(|&&metric| method.has(summary.metric(metric)))
        {
            let (name, source) = (
                summary.metric(metric).short_label(),
                publication_name(summary),
            );
            columns.push(Column::new(name).group(&headings[number]));
            contents.push((number, metric, false));
            if summary.has_published(number, metric) {
                let column = Column::new(source).standing_alone(format!("{name} ({source})"));
                columns.push(column.group(&headings[number]));
                contents.push((number, metric, true));
            }
        }
    }
    let names = metrics
        .iter()
        .map(|&metric| summary.metric(metric).label_with_unit());
    let opening = format!("{}. Means over", names.collect::<Vec<_>>().join("; "));
    let mut legend = legend(summary, &metrics, "Columns");
    legend.splice(..0, shared_name.map(|name| format!("Estimator: {name}.")));
    let mut table = Table::new(columns).caption(caption(summary, &metrics, &opening, &legend));
    for condition in summary.conditions() {
        let cells = contents.iter().map(|&(method, metric, is_published)| {
            score_cell(summary, condition, method, metric, is_published)
        });
        table.push_row(condition_cells(summary, condition).into_iter().chain(cells));
    }
    table
}

/// A heading for each algorithm: its family alone, if all have the same name within theirs.
/// That name is then returned too.
fn short_headings(methods: &[Method]) -> (Vec<String>, Option<String>) {
    let enhancers = methods.iter().filter(|method| **method != Method::Noisy);
    let names: Vec<String> = enhancers.map(|method| method.heading().1).collect();
    if names.len() < 2 || names.iter().any(|name| *name != names[0]) {
        return (methods.iter().map(Method::label).collect(), None);
    }
    let family = |method: &Method| {
        method
            .heading()
            .0
            .map_or_else(|| method.label(), String::from)
    };
    (
        methods.iter().map(family).collect(),
        names.into_iter().next(),
    )
}

/// The slides' layout: a column for each algorithm, and the published row under each of ours.
pub fn of_metric(summary: &Summary, metric: usize) -> Table {
    let methods = summary.methods_with(metric);
    let has_published = methods
        .iter()
        .any(|&method| summary.has_published(method, metric));
    let mut columns = condition_columns(summary);
    columns.extend(has_published.then(|| Column::new("Source")));
    columns.extend(
        methods
            .iter()
            .map(|&method| match summary.methods[method].heading() {
                (Some(group), title) => Column::new(title).group(group),
                (None, title) => Column::new(title),
            }),
    );
    let opening = format!("{}. Means over", summary.metric(metric).label_with_unit());
    let legend = legend(summary, &[metric], "Rows");
    let mut table = Table::new(columns).caption(caption(summary, &[metric], &opening, &legend));
    for condition in summary.conditions() {
        let mut push_row = |source: &str, is_published| {
            let mut row = condition_cells(summary, condition);
            row.extend(has_published.then(|| Cell::text(source)));
            let cell =
                |&method: &usize| score_cell(summary, condition, method, metric, is_published);
            table.push_row(row.into_iter().chain(methods.iter().map(cell)));
        };
        push_row("this run", false);
        if methods
            .iter()
            .any(|&method| summary.published(condition, method, metric).is_some())
        {
            push_row(publication_name(summary), true);
        }
    }
    table
}

/// A row for each condition and algorithm, with the difference from the baseline.
pub fn statistics(summary: &Summary, metric: usize) -> Table {
    let methods = summary.methods_with(metric);
    let baseline = summary
        .baseline
        .filter(|baseline| methods.contains(baseline));
    let estimate_columns =
        |group| ["Mean", "Low", "High"].map(|title| Column::new(title).group(group));
    let mut columns = condition_columns(summary);
    columns.push("Algorithm".into());
    columns.extend(["Used", "Left out"].map(|title| Column::new(title).group("Utterances")));
    columns.extend(estimate_columns("Score"));
    let samplings = summary.samplings(metric);
    let mut legend = vec![
        "Low and High bound the interval.".to_owned(),
        phrases::intervals(&samplings),
    ];
    if let Some(baseline) = baseline {
        columns.extend(estimate_columns("Difference"));
        columns.push(Column::new("p").group("Difference"));
        legend.push(format!(
            "Differences are from {}, utterance by utterance; {}",
            summary.methods[baseline].label(),
            phrases::paired_test(&samplings),
        ));
    }
    let opening = format!("{}. Means over", summary.metric(metric).label_with_unit());
    let mut table = Table::new(columns).caption(caption(summary, &[metric], &opening, &legend));

    let decimals = summary.metric(metric).decimals() + 1;
    for condition in summary.conditions() {
        let comparison = &summary.comparisons[condition][metric];
        for &method in &methods {
            let mean = comparison.means[method];
            let used = mean.map_or(0, |_| comparison.utterance_count);
            let mut row = condition_cells(summary, condition);
            row.push(Cell::text(summary.methods[method].label()));
            row.extend([used, summary.utterance_count - used].map(Cell::numeric));
            row.extend(mean.into_iter().flat_map(|mean| mean.cells(decimals)));
            if let Some(difference) = comparison.differences[method] {
                row.extend(difference.estimate.cells(decimals));
                row.push(difference.p_cell());
            }
            table.push_row(row);
        }
    }
    table
}

fn condition_columns(summary: &Summary) -> Vec<Column> {
    let grid = &summary.grid;
    grid.swept()
        .into_iter()
        .map(|axis| grid.axes()[axis].label.into())
        .collect()
}

fn condition_cells(summary: &Summary, condition: usize) -> Vec<Cell> {
    let values = summary
        .grid
        .swept()
        .into_iter()
        .map(|axis| summary.grid.value(condition, axis));
    let cell = |value| match serde_json::Value::is_number(value) {
        true => Cell::numeric(text(value)),
        false => Cell::text(text(value)),
    };
    values.map(cell).collect()
}

/// The algorithms among which the best is marked.
fn rivals(summary: &Summary) -> Vec<usize> {
    (0..summary.methods.len())
        .filter(|&method| summary.methods[method] != Method::Noisy)
        .collect()
}

/// Our mean or the published one, in bold if, as printed, no rival's is better.
fn score_cell(
    summary: &Summary,
    condition: usize,
    method: usize,
    metric: usize,
    is_published: bool,
) -> Cell {
    let value = |method| match is_published {
        true => summary.published(condition, method, metric),
        false => summary.mean(condition, method, metric),
    };
    let Some(own) = value(method) else {
        return Cell::empty();
    };
    let decimals = summary.metric(metric).decimals();
    let sign = if summary.metric(metric).higher_is_better() {
        1.0
    } else {
        -1.0
    };
    let merit = |value: f64| (sign * value * 10f64.powi(decimals as i32)).round();
    let rivals = rivals(summary);
    let is_best = rivals.len() > 1
        && rivals.contains(&method)
        && rivals
            .iter()
            .filter_map(|&rival| value(rival))
            .all(|other| merit(other) <= merit(own));
    let is_marked = !is_published || summary.config.report.layout == Layout::PerMetric;
    Cell::number(own, decimals).bold(is_best && is_marked)
}

fn legend(summary: &Summary, metrics: &[usize], lines: &str) -> Vec<String> {
    let lead = format!("{lines} headed “{}” are from", publication_name(summary));
    let marking = (rivals(summary).len() > 1).then(|| "The best enhancer is marked.".to_owned());
    captions::published(summary, metrics, &lead)
        .into_iter()
        .chain(marking)
        .collect()
}

fn publication_name(summary: &Summary) -> &'static str {
    summary
        .config
        .report
        .published
        .map_or("", |publication| publication.name())
}
