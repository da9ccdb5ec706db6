//! Each metric against each swept setting.

use std::iter::repeat;

use anyhow::Result;
use garchkit_plot::{Axis, Dash, Figure, Marker, Panel, Series, Width};
use serde_json::Value;
use statrs::statistics::Statistics;

use super::captions::{self, caption};
use super::summary::Summary;
use crate::report::Report;
use crate::speech::grid::text;
use crate::speech::method::Method;
use crate::statistics::Estimate;

const PANELS_PER_FIGURE: usize = 6;
/// For one metric and axis.
const MAX_FIGURES: usize = 4;
/// The whiskers of more lines than this hide the lines.
const MAX_LINES_WITH_INTERVALS: usize = 4;
/// The legend of more lines than this needs the page's width.
const MAX_LINES_IN_A_COLUMN: usize = 6;
/// The share of a category's width over which its markers spread.
const DODGE_WIDTH: f64 = 0.5;
/// The room above and below the data, as a share of their range.
const Y_MARGIN: f64 = 0.06;

pub fn add(summary: &Summary, report: &mut Report) -> Result<()> {
    report.section("Figures");
    let axes: Vec<usize> = match &summary.config.report.axes[..] {
        [] => summary.grid.swept(),
        keys => keys.iter().flat_map(|key| summary.grid.find(key)).collect(),
    };
    for metric in 0..summary.config.metrics.len() {
        if summary.methods_with(metric).is_empty() {
            continue;
        }
        if axes.is_empty() {
            add_by_algorithm(summary, metric, report)?;
        }
        for &axis in &axes {
            add_against(summary, metric, axis, report)?;
        }
    }
    Ok(())
}

/// The figure of an experiment that sweeps nothing.
fn add_by_algorithm(summary: &Summary, metric: usize, report: &mut Report) -> Result<()> {
    let methods = summary.methods_with(metric);
    let labels = methods
        .iter()
        .map(|&method| summary.methods[method].label());
    let name = summary.metric(metric).label_with_unit();
    let mut panel = Panel::new(name.clone(), Axis::new("").categories(labels));
    for (place, &method) in methods.iter().enumerate() {
        if let Some(Estimate { mean, interval }) = summary.estimate(0, method, metric) {
            let y = place as f64;
            let whisker = interval.map(|(low, high)| Series::line([(low, y), (high, y)]).style(0));
            panel = panel
                .with_all(whisker)
                .with(Series::markers([(mean, y)]).style(0));
        }
    }
    let legend = Vec::from_iter(captions::whiskers(summary, metric));
    let caption = caption(summary, &[metric], &format!("{name}. Means over"), &legend);
    let figure = Figure::new(panel.aspect(0.06 * (methods.len() + 1) as f64)).width(Width::Page);
    report.figure(summary.metric(metric).column(), &caption, &figure)
}

/// Figures with a panel for each combination of the other swept settings.
fn add_against(summary: &Summary, metric: usize, axis: usize, report: &mut Report) -> Result<()> {
    let grid = &summary.grid;
    let chart = Chart::new(summary, metric, axis);
    let starts: Vec<usize> = summary
        .conditions()
        .filter(|&c| grid.position(c, axis) == 0)
        .collect();
    let name = format!(
        "{}-by-{}",
        summary.metric(metric).column(),
        grid.axes()[axis].key
    );

    let mut legend = Vec::from_iter(captions::published(
        summary,
        &[metric],
        "Hollow markers are from",
    ));
    legend.extend(captions::whiskers(summary, metric).filter(|_| chart.has_intervals));
    let opening = format!("{}. Means over", summary.metric(metric).label_with_unit());
    let caption = caption(summary, &[metric], &opening, &legend);

    for (page, starts) in starts
        .chunks(PANELS_PER_FIGURE)
        .take(MAX_FIGURES)
        .enumerate()
    {
        let columns = if starts.len() == 4 {
            2
        } else {
            starts.len().min(3)
        };
        let y_axis = chart.y_axis(starts);
        let panels = starts
            .iter()
            .map(|&start| chart.panel(start, y_axis.clone()));
        let mut figure = Figure::grid(columns, panels).lettered();
        if chart.methods.len() > MAX_LINES_IN_A_COLUMN {
            figure = figure.width(Width::Page);
        }
        let name = if page == 0 {
            name.clone()
        } else {
            format!("{name}-{}", page + 1)
        };
        report.figure(&name, &caption, &figure)?;
    }
    if starts.len() > PANELS_PER_FIGURE * MAX_FIGURES {
        report.paragraph(&format!(
            "These are the first {} of {} panels; `average_over` in [report] makes them fewer.",
            PANELS_PER_FIGURE * MAX_FIGURES,
            starts.len()
        ));
    }
    Ok(())
}

/// One metric against one setting.
struct Chart<'a> {
    summary: &'a Summary<'a>,
    metric: usize,
    axis: usize,
    methods: Vec<usize>,
    /// The position along the grid's axis and the x of each point, from left to right.
    points: Vec<(usize, f64)>,
    is_numeric: bool,
    has_intervals: bool,
}

impl<'a> Chart<'a> {
    fn new(summary: &'a Summary, metric: usize, axis: usize) -> Self {
        let setting = &summary.grid.axes()[axis];
        // A line from one seed to the next would mean nothing.
        let numbers = (setting.values.iter().map(Value::as_f64))
            .collect::<Option<Vec<f64>>>()
            .filter(|_| setting.key != "seed");
        let x = |position: usize| numbers.as_ref().map_or(position as f64, |xs| xs[position]);
        let mut points: Vec<_> = (0..setting.values.len()).map(|at| (at, x(at))).collect();
        points.sort_by(|left, right| left.1.total_cmp(&right.1));
        let (methods, is_numeric) = (summary.methods_with(metric), numbers.is_some());
        let has_intervals = !is_numeric || methods.len() <= MAX_LINES_WITH_INTERVALS;
        Self {
            summary,
            metric,
            axis,
            methods,
            points,
            is_numeric,
            has_intervals,
        }
    }

    /// An axis that spans the panels of these conditions, so that they compare at a glance.
    fn y_axis(&self, starts: &[usize]) -> Axis {
        let Self {
            summary, metric, ..
        } = *self;
        let mut values = Vec::new();
        for (&start, &(position, _)) in starts.iter().flat_map(|s| repeat(s).zip(&self.points)) {
            let condition = summary.grid.moved(start, self.axis, position);
            for &method in &self.methods {
                let estimate = summary.estimate(condition, method, metric);
                let interval = estimate
                    .and_then(|e| e.interval)
                    .filter(|_| self.has_intervals);
                values.extend(estimate.map(|estimate| estimate.mean));
                values.extend(interval.into_iter().flat_map(<[f64; 2]>::from));
                values.extend(summary.published(condition, method, metric));
            }
        }
        let axis = Axis::new(summary.metric(metric).label_with_unit());
        let (low, high) = (Statistics::min(&values), Statistics::max(&values));
        let margin = Y_MARGIN * (high - low);
        if margin > 0.0 {
            axis.range(low - margin, high + margin)
        } else {
            axis
        }
    }

    /// The panel that runs along the axis from the condition `start`.
    fn panel(&self, start: usize, y_axis: Axis) -> Panel {
        let grid = &self.summary.grid;
        let setting = &grid.axes()[self.axis];
        let x_axis = match self.is_numeric {
            true => Axis::new(setting.label).ticks(self.points.iter().map(|point| point.1)),
            false => Axis::new(setting.label).categories(setting.values.iter().map(text)),
        };
        let mut panel = Panel::new(x_axis, y_axis);
        let others: Vec<usize> = grid
            .swept()
            .into_iter()
            .filter(|&a| a != self.axis)
            .collect();
        if !others.is_empty() {
            panel = panel.title(grid.describe(start, &others));
        }
        panel
            .with_all((0..self.methods.len()).flat_map(|place| self.series(start, place)))
            .with_all(self.key_to_published())
    }

    /// Among many lines, one entry of the legend stands for all the hollow markers.
    fn key_to_published(&self) -> Option<Series> {
        let is_shown = |&method: &usize| self.summary.has_published(method, self.metric);
        let publication = self.summary.config.report.published?;
        (self.methods.len() > MAX_LINES_IN_A_COLUMN && self.methods.iter().any(is_shown)).then(
            || {
                let label = format!("Hollow markers: the {}", publication.name());
                Series::markers([]).grey().hollow().label(label)
            },
        )
    }

    /// An algorithm's means, and its published values if it has any here.
    fn series(&self, start: usize, place: usize) -> Vec<Series> {
        let Self {
            summary, metric, ..
        } = *self;
        let method = self.methods[place];
        let dodge = DODGE_WIDTH * ((place as f64 + 0.5) / self.methods.len() as f64 - 0.5);
        let (mut means, mut intervals, mut published) = (Vec::new(), Vec::new(), Vec::new());
        for &(position, x) in &self.points {
            let condition = summary.grid.moved(start, self.axis, position);
            let x = if self.is_numeric { x } else { x + dodge };
            let estimate = summary.estimate(condition, method, metric);
            means.push((x, estimate.map_or(f64::NAN, |estimate| estimate.mean)));
            intervals.push(
                estimate
                    .and_then(|e| e.interval)
                    .unwrap_or((f64::NAN, f64::NAN)),
            );
            published.extend(
                summary
                    .published(condition, method, metric)
                    .map(|value| (x, value)),
            );
        }

        let label = summary.methods[method].label();
        let mut own = match self.is_numeric {
            true => Series::line_with_markers(means),
            false => Series::markers(means),
        };
        if self.has_intervals {
            own = own.intervals(intervals);
        }
        // An algorithm keeps its style in every figure, and the noisy signal's grey uses up none.
        let style = summary.methods[..method]
            .iter()
            .filter(|m| **m != Method::Noisy)
            .count();
        own = match summary.methods[method] {
            Method::Noisy => own.grey().dash(Dash::Dotted).marker(Marker::TriangleRight),
            _ => own.style(style),
        };
        let mut series = vec![own.label(&label)];
        if let Some(publication) = summary
            .config
            .report
            .published
            .filter(|_| !published.is_empty())
        {
            let markers = Series::markers(published).style(style).hollow();
            series.push(match self.methods.len() <= MAX_LINES_IN_A_COLUMN {
                true => markers.label(format!("{label} ({})", publication.name())),
                false => markers,
            });
        }
        series
    }
}
