//! Places the panels, so that their boxes line up and no text collides.

use plotters::style::text_anchor::HPos;

use super::axes::{self, Frame, HorizontalAxis, VerticalAxis};
use super::canvas::Canvas;
use super::font::{self, LABEL_SIZE, LINE_HEIGHT};
use super::geometry::{Point, Rect};
use super::legend::{self, Legend};
use super::marks;
use crate::{Axis, ColorScale, Figure, Panel, Series, Width};

const PAGE_MARGIN: f64 = 3.0;
/// Right of each box, for the half of a number that overhangs it.
const OVERHANG: f64 = 6.0;
const COLUMN_GAP: f64 = 4.0;
const ROW_GAP: f64 = 7.0;
const TITLE_GAP: f64 = 3.0;
const DEFAULT_ASPECT: f64 = 0.7;
const MIN_BOX_SIDE: f64 = 24.0;
const MAX_BOX_HEIGHT: f64 = 480.0;

/// A panel with the parts that decide its margins.
struct Cell<'a> {
    panel: &'a Panel,
    y: VerticalAxis,
    color_bar: Option<(VerticalAxis, &'a ColorScale)>,
}

impl<'a> Cell<'a> {
    fn new(panel: &'a Panel, right_neighbour: Option<&Panel>, box_width: f64) -> Self {
        let (_, height) = box_size(panel, box_width);
        let next_scale = right_neighbour.and_then(|next| Some(&next.heat_map.as_ref()?.scale));
        let scale = panel.heat_map.as_ref().map(|map| &map.scale);
        let scale = scale.filter(|&scale| !scale.label.is_empty() && Some(scale) != next_scale);
        Self {
            panel,
            y: VerticalAxis::new(
                &panel.y,
                panel.series.iter().flat_map(Series::y_values),
                height,
            ),
            color_bar: scale.map(|scale| (VerticalAxis::of_color_bar(scale, height), scale)),
        }
    }

    fn right_margin(&self) -> f64 {
        self.color_bar
            .as_ref()
            .map_or(OVERHANG, |(axis, _)| axis.color_bar_width())
    }
}

/// The horizontal plan of the grid.
struct Columns {
    /// The room left and right of each column's boxes.
    margins: Vec<(f64, f64)>,
    box_width: f64,
}

impl Columns {
    fn new(rows: &[Vec<Cell>], count: usize, page_width: f64) -> Self {
        let mut margins = vec![(0.0_f64, 0.0_f64); count];
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            let (left, right) = margins[column];
            margins[column] = (left.max(cell.y.width()), right.max(cell.right_margin()));
        }
        let mut columns = Self {
            margins,
            box_width: 0.0,
        };
        columns.box_width = ((page_width - columns.page_width()) / count as f64).max(MIN_BOX_SIDE);
        columns
    }

    /// Where a column's left margin starts.
    fn start(&self, column: usize) -> f64 {
        let widths = self.margins[..column]
            .iter()
            .map(|(left, right)| left + self.box_width + right + COLUMN_GAP);
        PAGE_MARGIN + widths.sum::<f64>()
    }

    fn box_left(&self, column: usize) -> f64 {
        self.start(column) + self.margins[column].0
    }

    fn page_width(&self) -> f64 {
        self.start(self.margins.len()) - COLUMN_GAP + PAGE_MARGIN
    }
}

/// The width and height of a panel's box, in a column whose boxes are `room` wide.
fn box_size(panel: &Panel, room: f64) -> Point {
    let picture_aspect = panel.heat_map.as_ref().and_then(|map| map.aspect);
    let aspect = panel.aspect.or(picture_aspect).unwrap_or(DEFAULT_ASPECT);
    let height = (room * aspect).clamp(MIN_BOX_SIDE, MAX_BOX_HEIGHT);
    (
        if aspect > 0.0 {
            room.min(height / aspect)
        } else {
            room
        }
        .max(MIN_BOX_SIDE),
        height,
    )
}

/// A panel that shows nothing, and only holds a place in the grid.
fn is_blank(panel: &Panel) -> bool {
    *panel == Panel::new(Axis::hidden(), Axis::hidden())
}

pub(crate) fn to_svg(figure: &Figure) -> String {
    let page_width = 72.0
        * match figure.width {
            Width::Column => 3.5,
            Width::Page => 7.2,
        };
    // Ticks depend on the boxes' size, and that on the ticks' width. An estimate breaks the circle.
    let estimated_box_width = page_width / figure.columns as f64 - 45.0;
    let rows = figure.panels.chunks(figure.columns).map(|row| {
        let cells = row.iter().enumerate();
        cells
            .map(|(column, panel)| Cell::new(panel, row.get(column + 1), estimated_box_width))
            .collect()
    });
    let rows: Vec<Vec<Cell>> = rows.collect();
    let columns = Columns::new(&rows, figure.columns, page_width);
    let mut canvas = Canvas::new(columns.page_width());

    let entries = legend::entries(&figure.panels);
    let shares_legend = !legend::is_ambiguous(&entries);
    let mut bottom = PAGE_MARGIN + TITLE_GAP - ROW_GAP;
    for row in &rows {
        bottom = draw_row(&mut canvas, row, &columns, bottom + ROW_GAP, shares_legend);
    }
    if shares_legend {
        let legend = Legend::new(entries, canvas.width - 2.0 * PAGE_MARGIN);
        let centre = columns
            .box_left(0)
            .midpoint(columns.box_left(figure.columns - 1) + columns.box_width);
        legend.draw(&mut canvas, centre, bottom);
        bottom += legend.height();
    }
    canvas.into_svg(bottom + PAGE_MARGIN)
}

/// Draws a row of panels under `top`, and returns where it ends.
fn draw_row(
    canvas: &mut Canvas,
    row: &[Cell],
    columns: &Columns,
    top: f64,
    shares_legend: bool,
) -> f64 {
    let titles = row
        .iter()
        .map(|cell| font::wrap(&cell.panel.title, LABEL_SIZE, columns.box_width + OVERHANG));
    let titles: Vec<Vec<String>> = titles.collect();
    let box_top = match titles.iter().map(Vec::len).max() {
        Some(lines @ 1..) => top + LINE_HEIGHT * lines as f64 + TITLE_GAP,
        _ => top,
    };
    let mut row_bottom = box_top;
    for (column, (cell, title)) in row.iter().zip(&titles).enumerate() {
        let panel = cell.panel;
        if is_blank(panel) {
            continue;
        }
        let area = Rect::new(
            (columns.box_left(column), box_top),
            box_size(panel, columns.box_width),
        );
        for (index, line) in title.iter().rev().enumerate() {
            let y = box_top - TITLE_GAP - (index as f64 + 0.5) * LINE_HEIGHT;
            canvas.text(line, (area.left, y), LABEL_SIZE, HPos::Left);
        }
        let x = HorizontalAxis::new(panel, area.width());
        let frame = Frame {
            area,
            x: x.scale,
            y: cell.y.scale,
        };
        axes::draw_background(canvas, area, panel.heat_map.as_ref(), &cell.y);
        for (series, look) in legend::looks(panel) {
            marks::draw_series(canvas, &frame, series, look);
        }
        let margin = columns.margins[column].0;
        axes::draw_frame(canvas, area, &x, &cell.y, margin);
        if let Some((axis, scale)) = &cell.color_bar {
            axis.draw_color_bar(canvas, area, scale);
        }
        let mut bottom = area.bottom + x.height();
        if !shares_legend {
            let room = margin + columns.box_width;
            let legend = Legend::new(legend::entries(std::slice::from_ref(panel)), room);
            legend.draw(
                canvas,
                columns.start(column) + OVERHANG + room / 2.0,
                bottom,
            );
            bottom += legend.height();
        }
        row_bottom = row_bottom.max(bottom);
    }
    row_bottom
}
