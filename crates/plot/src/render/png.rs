//! Paints a scene as PNG. It is drawn at twice the size and scaled down, which smooths its lines.

use plotters::backend::{BitMapBackend, DrawingBackend};
use plotters::style::{Color, RGBColor};

use super::font;
use super::geometry::{self, Point};
use super::scene::{
    Anchor, DOT_DIAMETER, INK, Raster, Scene, Shape, Text, UNITS_PER_POINT, on_grid, to_units,
};

/// 300 dots an inch.
const PIXELS_PER_METRE: u32 = 11_811;

type Painted = Result<(), Box<dyn std::error::Error>>;

pub(crate) fn to_png(scene: &Scene) -> Vec<u8> {
    let (width, height) = on_grid(scene.size);
    let (width, height) = ((width as u32).div_ceil(2), (height as u32).div_ceil(2));
    let mut large = vec![u8::MAX; 12 * width as usize * height as usize];
    let mut canvas = BitMapBackend::with_buffer(&mut large, (2 * width, 2 * height));
    for shape in &scene.shapes {
        paint(&mut canvas, shape).expect("a bitmap in memory takes every shape");
    }
    drop(canvas);
    encode((width, height), &halved(&large, width as usize), None)
}

pub(super) fn encode_raster(raster: &Raster) -> Vec<u8> {
    let (rows, columns) = raster.indices.dim();
    let indices: Vec<u8> = raster.indices.iter().copied().collect();
    encode(
        (columns as u32, rows as u32),
        &indices,
        Some(raster.palette().concat()),
    )
}

/// Encodes RGB pixels, or indices into a palette.
fn encode((width, height): (u32, u32), pixels: &[u8], palette: Option<Vec<u8>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.set_filter(png::Filter::Up);
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: PIXELS_PER_METRE,
        yppu: PIXELS_PER_METRE,
        unit: png::Unit::Meter,
    }));
    encoder.set_color(png::ColorType::Rgb);
    if let Some(palette) = palette {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette);
    }
    let written = encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(pixels));
    written.expect("the pixels fill a picture that is not empty");
    bytes
}

/// Averages each square of four RGB pixels, giving rows of `width`.
fn halved(large: &[u8], width: usize) -> Vec<u8> {
    let mut small = Vec::with_capacity(large.len() / 4);
    for rows in large.chunks_exact(12 * width) {
        let (upper, lower) = rows.as_chunks::<6>().0.split_at(width);
        small.extend(upper.iter().zip(lower).flat_map(|(upper, lower)| {
            [0, 1, 2].map(|channel| {
                let four = [
                    upper[channel],
                    upper[channel + 3],
                    lower[channel],
                    lower[channel + 3],
                ];
                ((four.map(u16::from).iter().sum::<u16>() + 2) / 4) as u8
            })
        }));
    }
    small
}

fn paint(canvas: &mut BitMapBackend, shape: &Shape) -> Painted {
    match shape {
        Shape::Stroke {
            points,
            color,
            width,
        } => stroke(canvas, points, *color, *width),
        Shape::Fill { corners, color } => {
            let mut corners: Vec<_> = corners.iter().copied().map(on_grid).collect();
            corners.dedup();
            Ok(canvas.fill_polygon(corners, color)?)
        }
        Shape::Dots { centres, color } => centres
            .iter()
            .try_for_each(|&centre| disc(canvas, centre, DOT_DIAMETER, *color)),
        Shape::Text(text) => write(canvas, text),
        Shape::Raster(raster) => blit(canvas, raster),
    }
}

/// Draws each segment by itself, with round joins: plotters' own wide lines spike at sharp turns.
fn stroke(canvas: &mut BitMapBackend, points: &[Point], color: RGBColor, width: f64) -> Painted {
    for pair in points.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        let (step_x, step_y) = (to.0 - from.0, to.1 - from.1);
        let (left, top) = on_grid((from.0.min(to.0), from.1.min(to.1)));
        let (right, bottom) = on_grid((from.0.max(to.0), from.1.max(to.1)));
        let (thickness, before) = (to_units(width), to_units(width) / 2);
        // Rules, and the near-vertical strokes of a dense line, are boxes, which is much faster.
        if top == bottom {
            canvas.draw_rect(
                (left, top - before),
                (right, top - before + thickness),
                &color,
                true,
            )?;
        } else if left == right || (right - left <= 3 && bottom - top > 4 * thickness) {
            canvas.draw_rect(
                (left - before, top),
                (right - before + thickness, bottom),
                &color,
                true,
            )?;
        } else {
            // A filled polygon includes its edge, which adds one unit.
            let reach = (width - 1.0 / UNITS_PER_POINT) / 2.0 / geometry::distance(from, to);
            let beside = |(x, y): Point, side: f64| {
                on_grid((x - side * reach * step_y, y + side * reach * step_x))
            };
            canvas.fill_polygon(
                [
                    beside(from, 1.0),
                    beside(to, 1.0),
                    beside(to, -1.0),
                    beside(from, -1.0),
                ],
                &color,
            )?;
        }
    }
    let mut joins = points.iter().skip(1).take(points.len().saturating_sub(2));
    joins.try_for_each(|&join| disc(canvas, join, width, color))
}

fn disc(canvas: &mut BitMapBackend, centre: Point, diameter: f64, color: RGBColor) -> Painted {
    let ((x, y), radius) = (on_grid(centre), to_units(diameter) / 2);
    for row in -radius..radius {
        let half = (f64::from(radius).powi(2) - (f64::from(row) + 0.5).powi(2))
            .sqrt()
            .round() as i32;
        canvas.draw_rect((x - half, y + row), (x + half, y + row + 1), &color, true)?;
    }
    Ok(())
}

/// Sets the glyphs itself, since plotters drops their side bearings and so spaces them unevenly.
fn write(canvas: &mut BitMapBackend, text: &Text) -> Painted {
    let width = to_units(font::width(&text.content, text.size));
    let shift = match text.anchor {
        Anchor::Start => 0,
        Anchor::Middle => width / 2,
        Anchor::End => width,
    };
    let (x, y) = on_grid(text.position);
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
                painted =
                    canvas.draw_pixel(pixel, INK.mix(coverage.min(1.0).into()).to_backend_color());
            }
        },
    );
    Ok(painted?)
}

fn blit(canvas: &mut BitMapBackend, raster: &Raster) -> Painted {
    // Cells cover whole pixels of the final picture: blends would only swell the file.
    let corners = raster.area.corners().map(on_grid);
    let [(left, top), _, (right, bottom), _] = corners.map(|(x, y)| (x / 2, y / 2));
    let (width, height) = ((right - left) as usize, (bottom - top) as usize);
    let (rows, columns) = raster.indices.dim();
    let palette = raster.palette();
    for (row, indices) in raster.indices.outer_iter().enumerate() {
        let pixels = (0..width).map(|x| palette[usize::from(indices[x * columns / width])]);
        let line: Vec<[u8; 3]> = pixels.flat_map(|pixel| [pixel; 2]).collect();
        for y in row * height / rows * 2..(row + 1) * height / rows * 2 {
            let start = (2 * left, 2 * top + y as i32);
            canvas.blit_bitmap(start, (line.len() as u32, 1), line.as_flattened())?;
        }
    }
    Ok(())
}
