//! Draws series.

use std::collections::HashSet;

use plotters::style::Color;

use super::axes::Frame;
use super::canvas::{Canvas, INK};
use super::geometry::{self, Point, Rect};
use crate::Series;
use crate::series::{Guide, Kind};
use crate::style::Look;

const DOT_DIAMETER: f64 = 1.5;
const MARKER_RADIUS: f64 = 1.9;
const HOLLOW_MARKER_RADIUS: f64 = 2.6;
const WHISKER_WIDTH: f64 = 0.6;
const WHISKER_CAP: f64 = 1.5;
const INTERVAL_OPACITY: f64 = 0.18;
const BAR_OPACITY: f64 = 0.45;
/// Dashes cannot be seen on a line that is so long, in points, that it must be scribbling.
const MAX_DASHED_LENGTH: f64 = 5_000.0;

pub(super) fn draw_series(canvas: &mut Canvas, frame: &Frame, series: &Series, look: Look) {
    let area = frame.area;
    let placed = || series.points.iter().map(|&point| frame.place(point));
    // Each interval on the page, as x and the y of both ends.
    let spans = || {
        series
            .points
            .iter()
            .zip(&series.intervals)
            .map(|(&(x, _), &(low, high))| {
                let (page_x, low_y) = frame.place((x, low));
                // A logarithmic axis has no place for a low end of zero: it runs off the bottom.
                let low_y = if low_y.is_nan() && low <= 0.0 {
                    area.bottom + 1.0
                } else {
                    low_y
                };
                (page_x, low_y, frame.place((x, high)).1)
            })
    };
    match series.kind {
        Kind::Band { opacity } => band(canvas, area, spans().collect(), look, opacity),
        Kind::Line => {
            band(canvas, area, spans().collect(), look, INTERVAL_OPACITY);
            line(canvas, area, &placed().collect::<Vec<_>>(), look);
        }
        Kind::LineWithMarkers | Kind::Markers => {
            if series.kind == Kind::LineWithMarkers {
                line(canvas, area, &placed().collect::<Vec<_>>(), look);
            }
            spans().for_each(|span| whisker(canvas, area, span, look));
            for centre in distinct(area, placed(), MARKER_RADIUS / 2.0) {
                marker(canvas, centre, look);
            }
        }
        Kind::Scatter => {
            let centres = distinct(area, placed(), DOT_DIAMETER / 2.0);
            canvas.dots(&centres, look.color, DOT_DIAMETER);
        }
        Kind::Bars { width } => {
            bars(canvas, frame, &series.points, width, look);
            spans().for_each(|span| whisker(canvas, area, span, Look { color: INK, ..look }));
        }
        Kind::Guide(guide) => line(canvas, area, &guide_points(frame, guide), look),
    }
}

/// Draws the sample of a series that stands in the legend.
pub(super) fn draw_key(canvas: &mut Canvas, area: Rect, kind: Kind, look: Look) {
    let centre = (
        area.left.midpoint(area.right),
        area.top.midpoint(area.bottom),
    );
    if matches!(kind, Kind::Line | Kind::LineWithMarkers | Kind::Guide(_)) {
        line(
            canvas,
            area,
            &[(area.left, centre.1), (area.right, centre.1)],
            look,
        );
    }
    match kind {
        Kind::LineWithMarkers | Kind::Markers => marker(canvas, centre, look),
        Kind::Scatter => {
            let centres = [-4.0, 0.0, 4.0].map(|offset| (centre.0 + offset, centre.1));
            canvas.dots(&centres, look.color, DOT_DIAMETER);
        }
        Kind::Band { opacity } => canvas.fill(&area.corners(), look.color.mix(opacity)),
        Kind::Bars { .. } => canvas.fill(&area.corners(), look.color.mix(BAR_OPACITY)),
        Kind::Line | Kind::Guide(_) => {}
    }
}

fn guide_points(frame: &Frame, guide: Guide) -> Vec<Point> {
    // The diagonal is curved if only one axis is logarithmic.
    let steps = if guide == Guide::Diagonal { 64 } else { 1 };
    let fractions = (0..=steps).map(|step| f64::from(step) / f64::from(steps));
    let points = fractions.map(|fraction| match guide {
        Guide::Horizontal(y) => (frame.x.value_at(fraction), y),
        Guide::Vertical(x) => (x, frame.y.value_at(fraction)),
        Guide::Diagonal => (frame.x.value_at(fraction), frame.x.value_at(fraction)),
    });
    points.map(|point| frame.place(point)).collect()
}

fn line(canvas: &mut Canvas, area: Rect, points: &[Point], look: Look) {
    let pattern = look.dash.pattern();
    for piece in area.clip_line(&geometry::thin_line(points)) {
        let length: f64 = piece
            .windows(2)
            .map(|pair| geometry::distance(pair[0], pair[1]))
            .sum();
        if pattern.is_empty() || length > MAX_DASHED_LENGTH {
            canvas.stroke(&piece, look.color, look.line_width);
        } else {
            canvas.dashes(&piece, look.color, look.line_width, pattern);
        }
    }
}

fn band(canvas: &mut Canvas, area: Rect, spans: Vec<(f64, f64, f64)>, look: Look, opacity: f64) {
    /// Keeps a band of no height visible.
    const HAIR: f64 = 0.15;
    let columns = spans
        .chunk_by(|a, b| geometry::share_column(a.0, b.0))
        .map(|run| {
            let ends = || {
                run.iter()
                    .filter(|span| !(span.1 + span.2).is_nan())
                    .flat_map(|span| [span.1, span.2])
            };
            let (top, bottom) = (
                ends().fold(f64::NAN, f64::min),
                ends().fold(f64::NAN, f64::max),
            );
            [(run[0].0, top - HAIR), (run[0].0, bottom + HAIR)]
        });
    let columns: Vec<[Point; 2]> = columns.collect();
    // Each edge is cut at the sides of the panel, and pressed against its top and bottom.
    let strip = Rect {
        top: f64::MIN,
        bottom: f64::MAX,
        ..area
    };
    for unbroken in columns.split(|[top, _]| (top.0 + top.1).is_nan()) {
        let [top, bottom] = [0, 1].map(|edge| {
            let points: Vec<Point> = unbroken.iter().map(|column| column[edge]).collect();
            strip.clip_line(&points).concat()
        });
        let corners = top.into_iter().chain(bottom.into_iter().rev());
        let corners: Vec<Point> = corners.map(|corner| area.clamp(corner)).collect();
        if !corners.is_empty() {
            canvas.fill(&corners, look.color.mix(opacity));
        }
    }
}

/// Bars that touch are filled as one shape, which leaves no seams.
fn bars(canvas: &mut Canvas, frame: &Frame, points: &[Point], width: f64, look: Look) {
    let area = frame.area;
    let zero = frame.place((0.0, 0.0)).1;
    let base = if zero.is_nan() { area.bottom } else { zero };
    let tops = points.iter().map(|&(x, y)| {
        [x - width / 2.0, x + width / 2.0].map(|edge| area.clamp(frame.place((edge, y))))
    });
    let tops: Vec<[Point; 2]> = tops
        .filter(|[left, right]| !(left.0 + right.0 + left.1).is_nan())
        .collect();
    for touching in tops.chunk_by(|[_, right], [left, _]| (left.0 - right.0).abs() < 0.01) {
        let mut corners = geometry::thin_line(touching.as_flattened());
        let (first_x, last_x) = (touching[0][0].0, touching[touching.len() - 1][1].0);
        corners.extend([area.clamp((last_x, base)), area.clamp((first_x, base))]);
        canvas.fill(&corners, look.color.mix(BAR_OPACITY));
        canvas.outline(&corners, look.color, 0.4);
    }
}

fn whisker(canvas: &mut Canvas, area: Rect, (x, low, high): (f64, f64, f64), look: Look) {
    let caps = [low, high].map(|y| [(x - WHISKER_CAP, y), (x + WHISKER_CAP, y)]);
    for segment in [[(x, low), (x, high)], caps[0], caps[1]] {
        for piece in area.clip_line(&segment) {
            canvas.stroke(&piece, look.color, WHISKER_WIDTH);
        }
    }
}

fn marker(canvas: &mut Canvas, centre: Point, look: Look) {
    let radius = if look.is_hollow {
        HOLLOW_MARKER_RADIUS
    } else {
        MARKER_RADIUS
    };
    let Some(corners) = look.marker.corners() else {
        let line_width = look.is_hollow.then_some(WHISKER_WIDTH);
        return canvas.circle(centre, radius, look.color, line_width);
    };
    let corners: Vec<Point> = corners
        .map(|(x, y)| (centre.0 + radius * x, centre.1 + radius * y))
        .collect();
    if look.is_hollow {
        canvas.outline(&corners, look.color, WHISKER_WIDTH);
    } else {
        canvas.fill(&corners, look.color.into());
    }
}

/// The points inside `area`, keeping one for each square of side `cell`.
fn distinct(area: Rect, points: impl Iterator<Item = Point>, cell: f64) -> Vec<Point> {
    let mut taken = HashSet::new();
    points
        .filter(|&(x, y)| {
            area.contains((x, y)) && taken.insert(((x / cell) as i32, (y / cell) as i32))
        })
        .collect()
}
