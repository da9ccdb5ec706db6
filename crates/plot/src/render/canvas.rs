//! The SVG document that a figure is drawn on, measured in points from its top left corner.

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::backend::{DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontTransform, IntoFont, RGBAColor, RGBColor, ShapeStyle};

use super::font;
use super::geometry::{Point, Rect};
use super::raster::Raster;

pub(super) const INK: RGBColor = RGBColor(20, 20, 20);
/// Plotters takes whole coordinates, so shapes are placed on a grid of 600 units an inch.
const UNITS_PER_POINT: f64 = 600.0 / 72.0;
/// Plotters divides a font's size by this when it writes SVG.
const PLOTTERS_FONT_FACTOR: f64 = 1.24;

/// Shapes in the order of painting, on white. Plotters writes them, save for what it cannot state:
/// the printed size, dash patterns, and a picture or a cloud of dots as one element.
pub(super) struct Canvas {
    pub width: f64,
    elements: String,
}

impl Canvas {
    pub fn new(width: f64) -> Self {
        Self {
            width,
            elements: String::new(),
        }
    }

    /// The document, `height` tall.
    pub fn into_svg(self, height: f64) -> String {
        // An even number of units is a whole number of pixels at 300 dots an inch.
        let size = [self.width, height].map(|side| 2 * to_units(side / 2.0));
        let [width_pt, height_pt] = size.map(|side| f64::from(side) / UNITS_PER_POINT);
        let ([width, height], elements) = (size, self.elements);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
             width=\"{width_pt:.2}pt\" height=\"{height_pt:.2}pt\" viewBox=\"0 0 {width} {height}\" \
             stroke-linejoin=\"round\" xml:space=\"preserve\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{elements}</svg>\n"
        )
    }

    /// Adds the one element that `draw` makes, without the document that plotters puts around it.
    fn add<E: std::fmt::Debug>(&mut self, draw: impl FnOnce(&mut SVGBackend) -> Result<(), E>) {
        let mut document = String::new();
        draw(&mut SVGBackend::with_string(&mut document, (0, 0)))
            .expect("a string takes every write");
        let lines = document.lines().skip(1).filter(|line| *line != "</svg>");
        let element: String = lines.chain(["\n"]).collect();
        // Only fills are translucent, and a plain `opacity` would cost each a layer of its own.
        self.elements += &element.replacen(" opacity=\"1\"", "", 1).replacen(
            " opacity=\"",
            " fill-opacity=\"",
            1,
        );
    }

    pub fn stroke(&mut self, points: &[Point], color: RGBColor, width: f64) {
        self.add(|svg| svg.draw_path(grid_points(points), &pen(color, width)));
    }

    /// Strokes with `pattern`, the lengths of ink and gap in turn.
    pub fn dashes(&mut self, points: &[Point], color: RGBColor, width: f64, pattern: &[f64]) {
        let lengths = pattern.iter().map(|&length| to_units(length).to_string());
        let lengths = lengths.collect::<Vec<_>>().join(" ");
        self.elements += &format!("<g stroke-dasharray=\"{lengths}\">");
        self.stroke(points, color, width);
        self.elements += "</g>\n";
    }

    /// Strokes a closed shape. Its first side is drawn twice, so that every corner is a join.
    pub fn outline(&mut self, corners: &[Point], color: RGBColor, width: f64) {
        self.stroke(&[corners, &corners[..2]].concat(), color, width);
    }

    pub fn fill(&mut self, corners: &[Point], color: RGBAColor) {
        self.add(|svg| svg.fill_polygon(grid_points(corners), &color));
    }

    /// A disc, or a ring if it has a `line_width`.
    pub fn circle(&mut self, centre: Point, radius: f64, color: RGBColor, line_width: Option<f64>) {
        let (radius, style) = (to_units(radius), pen(color, line_width.unwrap_or(0.0)));
        self.add(|svg| {
            svg.draw_circle(on_grid(centre), radius as u32, &style, line_width.is_none())
        });
    }

    /// One path of zero-length strokes, whose round caps are the dots.
    pub fn dots(&mut self, centres: &[Point], RGBColor(red, green, blue): RGBColor, diameter: f64) {
        let path: String = grid_points(centres)
            .iter()
            .map(|(x, y)| format!("M{x} {y}h0"))
            .collect();
        self.elements += &format!(
            "<path stroke=\"#{red:02X}{green:02X}{blue:02X}\" stroke-width=\"{}\" \
             stroke-linecap=\"round\" d=\"{path}\"/>\n",
            to_units(diameter)
        );
    }

    /// Stretches a picture over `area`.
    pub fn picture(&mut self, area: Rect, raster: &Raster) {
        let [(left, top), _, (right, bottom), _] = area.corners().map(on_grid);
        let (width, height) = (right - left, bottom - top);
        let data = BASE64_STANDARD.encode(raster.to_png());
        // Cells that are large enough to see keep their edges; small ones are left to be smoothed.
        let is_coarse = area.width() > 2.0 * raster.indices.ncols() as f64;
        let rendering = if is_coarse {
            " style=\"image-rendering:pixelated\""
        } else {
            ""
        };
        self.elements += &format!(
            "<image x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\"{rendering} \
             preserveAspectRatio=\"none\" xlink:href=\"data:image/png;base64,{data}\"/>\n"
        );
    }

    /// One line of text. `position` is on its `side`, level with the middle of its lower-case letters.
    pub fn text(&mut self, content: &str, position: Point, size: f64, side: HPos) {
        self.turned_text(content, position, size, side, FontTransform::None);
    }

    /// One line of text that reads from bottom to top.
    pub fn upright_text(&mut self, content: &str, centre: Point, size: f64) {
        self.turned_text(
            content,
            centre,
            size,
            HPos::Center,
            FontTransform::Rotate270,
        );
    }

    fn turned_text(
        &mut self,
        content: &str,
        position: Point,
        size: f64,
        side: HPos,
        turn: FontTransform,
    ) {
        // XML cannot hold these characters, even escaped.
        let is_barred = |character: char| {
            character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}')
        };
        let content = content.replace(is_barred, "\u{fffd}");
        let style = (
            font::FAMILY,
            f64::from(to_units(size)) * PLOTTERS_FONT_FACTOR,
        )
            .into_font()
            .transform(turn)
            .color(&INK)
            .pos(Pos::new(side, VPos::Center));
        if !content.is_empty() {
            self.add(|svg| svg.draw_text(&content, &style, on_grid(position)));
        }
    }
}

fn pen(color: RGBColor, width: f64) -> ShapeStyle {
    color.stroke_width(to_units(width) as u32)
}

fn to_units(points: f64) -> i32 {
    (points * UNITS_PER_POINT).round() as i32
}

fn on_grid((x, y): Point) -> (i32, i32) {
    (to_units(x), to_units(y))
}

fn grid_points(points: &[Point]) -> Vec<(i32, i32)> {
    let mut points: Vec<_> = points.iter().copied().map(on_grid).collect();
    points.dedup();
    points
}
