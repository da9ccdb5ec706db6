//! Shapes on a page, measured in points from its top left corner.

use ndarray::Array2;
use plotters::style::{RGBAColor, RGBColor};

use super::geometry::{Point, Rect};
use crate::ColorMap;

/// Plotters takes whole coordinates, so shapes are placed on a grid of 600 units an inch.
pub(super) const UNITS_PER_POINT: f64 = 600.0 / 72.0;
pub(super) const INK: RGBColor = RGBColor(20, 20, 20);
pub(super) const DOT_DIAMETER: f64 = 1.5;

pub(super) fn to_units(points: f64) -> i32 {
    (points * UNITS_PER_POINT).round() as i32
}

pub(super) fn on_grid((x, y): Point) -> (i32, i32) {
    (to_units(x), to_units(y))
}

/// Which part of a text lies at its position.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// One line of text. Its position is level with the middle of its lower-case letters.
pub(super) struct Text {
    pub content: String,
    pub position: Point,
    pub size: f64,
    pub anchor: Anchor,
    /// Whether it reads from bottom to top.
    pub is_upright: bool,
}

/// A picture whose pixels are indices into [`Raster::palette`].
pub(super) struct Raster {
    pub area: Rect,
    pub indices: Array2<u8>,
    pub map: ColorMap,
}

impl Raster {
    pub const HIGHEST: u8 = 254;
    pub const MISSING: u8 = 255;

    pub fn palette(&self) -> Vec<[u8; 3]> {
        let fractions =
            (0..=Self::HIGHEST).map(|index| f64::from(index) / f64::from(Self::HIGHEST));
        fractions
            .map(|fraction| self.map.rgb(fraction))
            .chain([[222, 226, 232]])
            .collect()
    }
}

pub(super) enum Shape {
    Stroke {
        points: Vec<Point>,
        color: RGBColor,
        width: f64,
    },
    Fill {
        corners: Vec<Point>,
        color: RGBAColor,
    },
    Dots {
        centres: Vec<Point>,
        color: RGBColor,
    },
    Text(Text),
    Raster(Raster),
}

/// Shapes in the order of painting, on white.
pub(crate) struct Scene {
    pub(super) size: Point,
    pub(super) shapes: Vec<Shape>,
}

impl Scene {
    pub(super) fn stroke(&mut self, points: impl Into<Vec<Point>>, color: RGBColor, width: f64) {
        self.shapes.push(Shape::Stroke {
            points: points.into(),
            color,
            width,
        });
    }

    /// Strokes a closed shape. Its first side is drawn twice, so that every corner is a join.
    pub(super) fn outline(&mut self, corners: &[Point], color: RGBColor, width: f64) {
        self.stroke([corners, &corners[..2]].concat(), color, width);
    }

    pub(super) fn fill(&mut self, corners: impl Into<Vec<Point>>, color: RGBAColor) {
        self.shapes.push(Shape::Fill {
            corners: corners.into(),
            color,
        });
    }

    pub(super) fn text(&mut self, content: &str, position: Point, size: f64, anchor: Anchor) {
        self.push_text(content, position, size, anchor, false);
    }

    pub(super) fn upright_text(&mut self, content: &str, centre: Point, size: f64) {
        self.push_text(content, centre, size, Anchor::Middle, true);
    }

    fn push_text(
        &mut self,
        content: &str,
        position: Point,
        size: f64,
        anchor: Anchor,
        is_upright: bool,
    ) {
        // XML cannot hold control characters, even escaped.
        let content = content.replace(char::is_control, "\u{fffd}");
        if !content.is_empty() {
            self.shapes.push(Shape::Text(Text {
                content,
                position,
                size,
                anchor,
                is_upright,
            }));
        }
    }
}
