//! Writes a scene as PNG. It is painted at twice the size and scaled down, which smooths its
//! lines, and strip by strip, which keeps it out of memory.

use std::io::Write;

use super::scene::{Raster, Scene, on_grid};
use super::strip::{self, Strip};

/// 300 dots an inch.
const PIXELS_PER_METRE: u32 = 11_811;
/// The rows of the final picture in one strip.
const STRIP_ROWS: u32 = 64;

pub(crate) fn to_png(scene: &Scene) -> Vec<u8> {
    let (width, height) = on_grid(scene.size);
    let (width, height) = ((width as u32).div_ceil(2), (height as u32).div_ceil(2));
    let reaches: Vec<_> = scene.shapes.iter().map(strip::rows_reached).collect();
    let mut large = Vec::new();
    let strips = (0..height).step_by(STRIP_ROWS as usize).map(|first_row| {
        let rows = STRIP_ROWS.min(height - first_row);
        large.clear();
        large.resize((12 * width * rows) as usize, u8::MAX);
        let mut strip = Strip::new(&mut large, 2 * first_row, (2 * width, 2 * rows));
        for (shape, reach) in scene.shapes.iter().zip(&reaches) {
            if strip.meets(reach) {
                strip
                    .paint(shape)
                    .expect("a bitmap in memory takes every shape");
            }
        }
        drop(strip);
        halved(&large, width as usize)
    });
    encode((width, height), strips, None)
}

pub(super) fn encode_raster(raster: &Raster) -> Vec<u8> {
    let (rows, columns) = raster.indices.dim();
    let strips = raster.indices.outer_iter().map(|row| row.to_vec());
    encode(
        (columns as u32, rows as u32),
        strips,
        Some(raster.palette().concat()),
    )
}

/// Encodes strips of RGB pixels, or of indices into a palette.
fn encode(
    (width, height): (u32, u32),
    mut strips: impl Iterator<Item = Vec<u8>>,
    palette: Option<Vec<u8>>,
) -> Vec<u8> {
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
    let written = encoder.write_header().and_then(|mut writer| {
        let mut stream = writer.stream_writer()?;
        strips.try_for_each(|strip| stream.write_all(&strip))?;
        stream.finish()
    });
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
