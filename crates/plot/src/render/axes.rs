//! A panel's frame: its ticks, numbers, labels, heat map and colour bar.

use ndarray::Array2;
use plotters::style::RGBColor;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, INK};
use super::font::{self, LABEL_SIZE, LINE_HEIGHT, SMALL_SIZE};
use super::geometry::{Point, Rect};
use super::raster::Raster;
use super::scale::{Scale, Tick};
use crate::axis::Ticks;
use crate::{Axis, ColorScale, HeatMap, Panel, Series};

const GRID_COLOR: RGBColor = RGBColor(232, 232, 232);
const RULE_WIDTH: f64 = 0.5;
const TICK_LENGTH: f64 = 2.5;
/// From the frame to the numbers.
const NUMBER_OFFSET: f64 = 4.5;
const MAX_NUMBER_WIDTH: f64 = 90.0;
const BAR_GAP: f64 = 6.0;
const BAR_WIDTH: f64 = 6.0;
/// Heat maps are drawn at no more than 216 cells an inch.
const CELLS_PER_POINT: f64 = 3.0;

/// Maps a panel's data to the page.
pub(super) struct Frame {
    pub area: Rect,
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    pub fn place(&self, (x, y): Point) -> Point {
        (
            self.area.left + self.x.fraction(x) * self.area.width(),
            self.area.bottom - self.y.fraction(y) * self.area.height(),
        )
    }
}

/// A vertical axis, whose ticks are chosen early because its width shapes the layout.
pub(super) struct VerticalAxis {
    pub scale: Scale,
    ticks: Vec<Tick>,
    label_lines: Vec<String>,
}

impl VerticalAxis {
    pub fn new(axis: &Axis, values: impl Iterator<Item = f64>, height: f64) -> Self {
        let scale = Scale::new(axis, true, values);
        let mut ticks = scale.ticks(&axis.ticks, ((height / 13.0) as usize).clamp(3, 8));
        blank_collisions(&mut ticks, height, |_| SMALL_SIZE);
        for tick in &mut ticks {
            let label = if axis.hides_numbers { "" } else { &tick.label };
            tick.label = font::shorten(label, SMALL_SIZE, MAX_NUMBER_WIDTH);
        }
        let label_lines = font::wrap(&axis.label, LABEL_SIZE, height + 2.0 * LINE_HEIGHT);
        Self {
            scale,
            ticks,
            label_lines,
        }
    }

    pub fn of_color_bar(scale: &ColorScale, height: f64) -> Self {
        Self::new(
            &Axis::new(&scale.label).range(scale.range.0, scale.range.1),
            std::iter::empty(),
            height,
        )
    }

    /// The room that the ticks, numbers and label take.
    pub fn width(&self) -> f64 {
        let numbers = self
            .ticks
            .iter()
            .map(|tick| font::width(&tick.label, SMALL_SIZE));
        let ticks = numbers
            .reduce(f64::max)
            .map_or(0.0, |widest| widest + NUMBER_OFFSET + 2.0);
        ticks + LINE_HEIGHT * self.label_lines.len() as f64
    }

    /// The room that a colour bar with this axis takes.
    pub fn color_bar_width(&self) -> f64 {
        BAR_GAP + BAR_WIDTH + self.width()
    }

    /// Draws along the edge of `area` at `x`, with the label's outer side at `outer_x`.
    fn draw(&self, canvas: &mut Canvas, area: Rect, x: f64, outer_x: f64) {
        let outward = (outer_x - x).signum();
        let anchor = if outward < 0.0 {
            HPos::Right
        } else {
            HPos::Left
        };
        for tick in &self.ticks {
            let y = area.bottom - tick.fraction * area.height();
            canvas.stroke(
                &[(x, y), (x + outward * tick_length(tick), y)],
                INK,
                RULE_WIDTH,
            );
            canvas.text(
                &tick.label,
                (x + outward * NUMBER_OFFSET, y + 0.5),
                SMALL_SIZE,
                anchor,
            );
        }
        let left = outer_x.min(outer_x - outward * LINE_HEIGHT * self.label_lines.len() as f64);
        for (index, line) in self.label_lines.iter().enumerate() {
            let centre = (
                left + (index as f64 + 0.5) * LINE_HEIGHT,
                area.top.midpoint(area.bottom),
            );
            canvas.upright_text(line, centre, LABEL_SIZE);
        }
    }

    pub fn draw_color_bar(&self, canvas: &mut Canvas, beside: Rect, scale: &ColorScale) {
        let area = Rect::new(
            (beside.right + BAR_GAP, beside.top),
            (BAR_WIDTH, beside.height()),
        );
        let shape = (usize::from(Raster::HIGHEST) + 1, 1);
        let indices = Array2::from_shape_fn(shape, |(row, _)| Raster::HIGHEST - row as u8);
        canvas.picture(
            area,
            &Raster {
                indices,
                map: scale.map,
            },
        );
        canvas.outline(&area.corners(), INK, RULE_WIDTH);
        self.draw(canvas, area, area.right, area.right + self.width());
    }
}

/// A horizontal axis of known length.
pub(super) struct HorizontalAxis {
    pub scale: Scale,
    ticks: Vec<Tick>,
    /// The lines of text under each tick.
    numbers: Vec<Vec<String>>,
    label_lines: Vec<String>,
}

impl HorizontalAxis {
    pub fn new(panel: &Panel, width: f64) -> Self {
        let axis = &panel.x;
        let scale = Scale::new(axis, false, panel.series.iter().flat_map(Series::x_values));
        let mut ticks = scale.ticks(&axis.ticks, ((width / 24.0) as usize).clamp(3, 11));
        let room = if let Ticks::Categories(names) = &axis.ticks {
            width / names.len() as f64 - 2.0
        } else {
            blank_collisions(&mut ticks, width, |label| {
                font::width(label, SMALL_SIZE) + 3.0
            });
            MAX_NUMBER_WIDTH
        };
        let shown = ticks
            .iter()
            .map(|tick| if axis.hides_numbers { "" } else { &tick.label });
        let numbers = shown
            .map(|label| font::wrap(label, SMALL_SIZE, room))
            .collect();
        let label_lines = font::wrap(&axis.label, LABEL_SIZE, width + 2.0 * LINE_HEIGHT);
        Self {
            scale,
            ticks,
            numbers,
            label_lines,
        }
    }

    fn numbers_height(&self) -> f64 {
        let lines = self.numbers.iter().map(Vec::len).max().unwrap_or(0);
        if lines == 0 {
            0.0
        } else {
            NUMBER_OFFSET + (SMALL_SIZE + 1.5) * lines as f64
        }
    }

    /// The room that the numbers and label take.
    pub fn height(&self) -> f64 {
        self.numbers_height() + LINE_HEIGHT * self.label_lines.len() as f64
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        for (tick, lines) in self.ticks.iter().zip(&self.numbers) {
            let x = area.left + tick.fraction * area.width();
            canvas.stroke(
                &[(x, area.bottom), (x, area.bottom + tick_length(tick))],
                INK,
                RULE_WIDTH,
            );
            for (index, line) in lines.iter().enumerate() {
                let y = area.bottom + NUMBER_OFFSET + (SMALL_SIZE + 1.5) * (index as f64 + 0.4);
                // A number at the end of the axis moves in rather than leave the page.
                let x = x.min(canvas.width - font::width(line, SMALL_SIZE) / 2.0 - 0.5);
                canvas.text(line, (x, y), SMALL_SIZE, HPos::Center);
            }
        }
        for (index, line) in self.label_lines.iter().enumerate() {
            let y = area.bottom + self.numbers_height() + (index as f64 + 0.55) * LINE_HEIGHT;
            canvas.text(
                line,
                (area.left.midpoint(area.right), y),
                LABEL_SIZE,
                HPos::Center,
            );
        }
    }
}

fn tick_length(tick: &Tick) -> f64 {
    if tick.label.is_empty() {
        0.6 * TICK_LENGTH
    } else {
        TICK_LENGTH
    }
}

/// Removes each label that would touch the one before it, on an axis `length` long.
fn blank_collisions(ticks: &mut [Tick], length: f64, extent: impl Fn(&str) -> f64) {
    let mut taken = f64::NEG_INFINITY;
    for tick in ticks.iter_mut().filter(|tick| !tick.label.is_empty()) {
        let (centre, half) = (tick.fraction * length, extent(&tick.label) / 2.0);
        if centre - half < taken {
            tick.label.clear();
        } else {
            taken = centre + half;
        }
    }
}

/// Draws what lies under the series: the heat map, or else grid lines at the numbers of y.
pub(super) fn draw_background(
    canvas: &mut Canvas,
    area: Rect,
    heat_map: Option<&HeatMap>,
    y: &VerticalAxis,
) {
    let Some(map) = heat_map else {
        for tick in y.ticks.iter().filter(|tick| !tick.label.is_empty()) {
            let y = area.bottom - tick.fraction * area.height();
            canvas.stroke(&[(area.left, y), (area.right, y)], GRID_COLOR, RULE_WIDTH);
        }
        return;
    };
    let cell_count = |length: f64| (length * CELLS_PER_POINT).ceil() as usize;
    let scale = VerticalAxis::of_color_bar(&map.scale, area.height()).scale;
    let indices = map
        .cells_within((cell_count(area.height()), cell_count(area.width())))
        .mapv(|value| {
            let fraction = scale
                .fraction(value.clamp(f32::MIN, f32::MAX).into())
                .clamp(0.0, 1.0);
            if fraction.is_nan() {
                Raster::MISSING
            } else {
                (fraction * f64::from(Raster::HIGHEST) + 0.5) as u8
            }
        });
    if !indices.is_empty() {
        canvas.picture(
            area,
            &Raster {
                indices,
                map: map.scale.map,
            },
        );
    }
}

/// Draws the box and both axes. The label of y starts `margin` to the left of the box.
pub(super) fn draw_frame(
    canvas: &mut Canvas,
    area: Rect,
    x: &HorizontalAxis,
    y: &VerticalAxis,
    margin: f64,
) {
    canvas.outline(&area.corners(), INK, RULE_WIDTH);
    x.draw(canvas, area);
    y.draw(canvas, area, area.left, area.left - margin);
}
