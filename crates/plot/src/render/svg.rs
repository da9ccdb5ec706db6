//! Paints a scene as SVG.

use base64::Engine;
use plotters::backend::{DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontTransform, IntoFont, RGBColor};

use super::geometry::Point;
use super::scene::{
    Anchor, DOT_DIAMETER, INK, Raster, Scene, Shape, Text, UNITS_PER_POINT, on_grid, to_units,
};
use super::{font, png};

/// Plotters divides a font's size by this when it writes SVG.
const PLOTTERS_FONT_FACTOR: f64 = 1.24;

pub(crate) fn to_svg(scene: &Scene) -> String {
    let ((width_pt, height_pt), (width, height)) = (scene.size, on_grid(scene.size));
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{width_pt:.1}pt\" height=\"{height_pt:.1}pt\" viewBox=\"0 0 {width} {height}\" \
         stroke-linejoin=\"round\">\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n"
    );
    for shape in &scene.shapes {
        svg += &match shape {
            Shape::Stroke {
                points,
                color,
                width,
            } => {
                let style = color.stroke_width(to_units(*width) as u32);
                element(|backend| backend.draw_path(grid_points(points), &style))
            }
            Shape::Fill { corners, color } => {
                element(|backend| backend.fill_polygon(grid_points(corners), color))
            }
            Shape::Text(text) => text_element(text),
            Shape::Dots { centres, color } => dots_element(centres, *color),
            Shape::Raster(raster) => image_element(raster),
        };
    }
    svg + "</svg>\n"
}

fn grid_points(points: &[Point]) -> Vec<(i32, i32)> {
    let mut points: Vec<_> = points.iter().copied().map(on_grid).collect();
    points.dedup();
    points
}

/// What plotters writes for one shape, without its document. The document is written here because
/// plotters can state no printed size, and would spend an element on every pixel and dot.
fn element<E: std::fmt::Debug>(draw: impl FnOnce(&mut SVGBackend) -> Result<(), E>) -> String {
    let mut document = String::new();
    draw(&mut SVGBackend::with_string(&mut document, (0, 0))).expect("a string takes every write");
    let body = document.lines().skip(1).filter(|line| *line != "</svg>");
    body.chain(["\n"])
        .collect::<String>()
        .replacen(" opacity=\"1\"", "", 1)
}

fn text_element(text: &Text) -> String {
    let side = match text.anchor {
        Anchor::Start => HPos::Left,
        Anchor::Middle => HPos::Center,
        Anchor::End => HPos::Right,
    };
    let turn = if text.is_upright {
        FontTransform::Rotate270
    } else {
        FontTransform::None
    };
    let size = (text.size * UNITS_PER_POINT).round() * PLOTTERS_FONT_FACTOR;
    let style = (font::FAMILY, size)
        .into_font()
        .transform(turn)
        .color(&INK)
        .pos(Pos::new(side, VPos::Center));
    element(|backend| backend.draw_text(&text.content, &style, on_grid(text.position)))
}

/// One path of zero-length strokes, whose round caps are the dots.
fn dots_element(centres: &[Point], RGBColor(red, green, blue): RGBColor) -> String {
    let path: String = grid_points(centres)
        .iter()
        .map(|(x, y)| format!("M{x} {y}h0"))
        .collect();
    format!(
        "<path stroke=\"#{red:02X}{green:02X}{blue:02X}\" stroke-width=\"{}\" \
         stroke-linecap=\"round\" d=\"{path}\"/>\n",
        to_units(DOT_DIAMETER)
    )
}

fn image_element(raster: &Raster) -> String {
    let [(left, top), _, (right, bottom), _] = raster.area.corners().map(on_grid);
    let (width, height) = (right - left, bottom - top);
    let data = base64::engine::general_purpose::STANDARD.encode(png::encode_raster(raster));
    // Cells that are large enough to see keep their edges; small ones are left to be smoothed.
    let is_coarse = raster.area.width() > 2.0 * raster.indices.ncols() as f64;
    let rendering = if is_coarse {
        " style=\"image-rendering:pixelated\""
    } else {
        ""
    };
    format!(
        "<image x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\"{rendering} \
         preserveAspectRatio=\"none\" xlink:href=\"data:image/png;base64,{data}\"/>\n"
    )
}
