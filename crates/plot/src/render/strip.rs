//! Paints shapes on one horizontal strip of a bitmap, at one pixel for each unit of the grid.

use std::ops::Range;

use plotters::backend::{BitMapBackend, DrawingBackend};
use plotters::style::{Color, RGBColor};

use super::font;
use super::geometry::{self, Point};
use super::scene::{
    Anchor, DOT_DIAMETER, INK, Raster, Shape, Text, UNITS_PER_POINT, on_grid, to_units,
};

type Painted = Result<(), Box<dyn std::error::Error>>;

/// The rows of the page that a shape may touch.
pub(super) fn rows_reached(shape: &Shape) -> Range<i32> {
    match shape {
        Shape::Stroke { points, width, .. } => rows_around(points, *width),
        Shape::Fill { corners, .. } => rows_around(corners, 1.0),
        Shape::Dots { centres, .. } => rows_around(centres, DOT_DIAMETER),
        Shape::Raster(raster) => rows_around(&raster.area.corners(), 1.0),
        Shape::Text(text) if text.is_upright => {
            rows_around(&[text.position], font::width(&text.content, text.size))
        }
        Shape::Text(text) => rows_around(&[text.position], text.size),
    }
}

fn rows_around(points: &[Point], margin: f64) -> Range<i32> {
    let heights = || points.iter().map(|point| point.1);
    to_units(heights().fold(f64::MAX, f64::min) - margin)
        ..to_units(heights().fold(f64::MIN, f64::max) + margin)
}

pub(super) struct Strip<'a> {
    canvas: BitMapBackend<'a>,
    rows: Range<i32>,
}

impl<'a> Strip<'a> {
    /// A strip of RGB `pixels`, which starts at row `top` of the page.
    pub fn new(pixels: &'a mut [u8], top: u32, size: (u32, u32)) -> Self {
        Self {
            canvas: BitMapBackend::with_buffer(pixels, size),
            rows: top as i32..(top + size.1) as i32,
        }
    }

    pub fn meets(&self, rows: &Range<i32>) -> bool {
        rows.start < self.rows.end && self.rows.start < rows.end
    }

    fn pixel(&self, point: Point) -> (i32, i32) {
        let (x, y) = on_grid(point);
        (x, y - self.rows.start)
    }

    pub fn paint(&mut self, shape: &Shape) -> Painted {
        match shape {
            Shape::Stroke {
                points,
                color,
                width,
            } => self.stroke(points, *color, *width),
            Shape::Fill { corners, color } => self.polygon(corners, color),
            Shape::Dots { centres, color } => centres
                .iter()
                .try_for_each(|&centre| self.disc(centre, DOT_DIAMETER, *color)),
            Shape::Text(text) => self.text(text),
            Shape::Raster(raster) => self.raster(raster),
        }
    }

    fn polygon(&mut self, corners: &[Point], color: &impl Color) -> Painted {
        let mut corners: Vec<_> = corners.iter().map(|&corner| self.pixel(corner)).collect();
        corners.dedup();
        Ok(self.canvas.fill_polygon(corners, &color.to_rgba())?)
    }

    /// Fills from the first corner up to, but not including, the second.
    fn block(
        &mut self,
        (left, top): (i32, i32),
        (right, bottom): (i32, i32),
        color: RGBColor,
    ) -> Painted {
        Ok(self
            .canvas
            .draw_rect((left, top), (right, bottom), &color, true)?)
    }

    /// Draws each segment by itself, with round joins: plotters' own wide lines spike at sharp turns.
    fn stroke(&mut self, points: &[Point], color: RGBColor, width: f64) -> Painted {
        for pair in points.windows(2) {
            if self.meets(&rows_around(pair, width)) {
                self.segment(pair[0], pair[1], color, width)?;
            }
        }
        let mut joins = points.iter().skip(1).take(points.len().saturating_sub(2));
        joins.try_for_each(|&join| self.disc(join, width, color))
    }

    fn segment(&mut self, from: Point, to: Point, color: RGBColor, width: f64) -> Painted {
        let (left, top) = self.pixel((from.0.min(to.0), from.1.min(to.1)));
        let (right, bottom) = self.pixel((from.0.max(to.0), from.1.max(to.1)));
        let (thickness, before) = (to_units(width), to_units(width) / 2);
        // Rules, and the near-vertical strokes of a dense line, are blocks, which is much faster.
        if top == bottom {
            return self.block(
                (left, top - before),
                (right, top - before + thickness),
                color,
            );
        }
        if left == right || (right - left <= 3 && bottom - top > 4 * thickness) {
            return self.block(
                (left - before, top),
                (right - before + thickness, bottom),
                color,
            );
        }
        // A filled polygon includes its edge, which adds one unit.
        let reach = (width - 1.0 / UNITS_PER_POINT) / 2.0 / geometry::distance(from, to);
        let (across_x, across_y) = (reach * (from.1 - to.1), reach * (to.0 - from.0));
        let beside = |(x, y): Point, side: f64| (x + side * across_x, y + side * across_y);
        self.polygon(
            &[
                beside(from, 1.0),
                beside(to, 1.0),
                beside(to, -1.0),
                beside(from, -1.0),
            ],
            &color,
        )
    }

    fn disc(&mut self, centre: Point, diameter: f64, color: RGBColor) -> Painted {
        if !self.meets(&rows_around(&[centre], diameter)) {
            return Ok(());
        }
        let ((x, y), radius) = (self.pixel(centre), to_units(diameter) / 2);
        (-radius..radius).try_for_each(|row| {
            let half = (f64::from(radius).powi(2) - (f64::from(row) + 0.5).powi(2))
                .sqrt()
                .round() as i32;
            self.block((x - half, y + row), (x + half, y + row + 1), color)
        })
    }

    /// Sets the glyphs itself, since plotters drops their side bearings and so spaces them unevenly.
    fn text(&mut self, text: &Text) -> Painted {
        let width = to_units(font::width(&text.content, text.size));
        let shift = match text.anchor {
            Anchor::Start => 0,
            Anchor::Middle => width / 2,
            Anchor::End => width,
        };
        let (x, y) = self.pixel(text.position);
        let mut painted = Ok(());
        font::rasterize(
            &text.content,
            text.size * UNITS_PER_POINT,
            |along, down, coverage| {
                let pixel = if text.is_upright {
                    (x + down, y - along + shift)
                } else {
                    (x + along - shift, y + down)
                };
                if coverage > 0.0 && painted.is_ok() {
                    painted = self
                        .canvas
                        .draw_pixel(pixel, INK.mix(coverage.min(1.0).into()).to_backend_color());
                }
            },
        );
        Ok(painted?)
    }

    fn raster(&mut self, raster: &Raster) -> Painted {
        // Cells cover whole pixels of the final picture: blends would only swell the file.
        let corners = raster.area.corners().map(on_grid);
        let [(left, top), _, (right, bottom), _] = corners.map(|(x, y)| (x / 2, y / 2));
        let (width, height) = ((right - left) as usize, (bottom - top) as usize);
        let (rows, columns) = raster.indices.dim();
        let palette = raster.palette();
        for y in top.max(self.rows.start / 2)..bottom.min(self.rows.end / 2) {
            let indices = raster.indices.row((y - top) as usize * rows / height);
            let pixels = (0..width).map(|x| palette[usize::from(indices[x * columns / width])]);
            let lines = pixels
                .flat_map(|pixel| [pixel; 2])
                .collect::<Vec<_>>()
                .repeat(2);
            self.canvas.blit_bitmap(
                (2 * left, 2 * y - self.rows.start),
                (2 * width as u32, 2),
                lines.as_flattened(),
            )?;
        }
        Ok(())
    }
}
