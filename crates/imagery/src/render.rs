//! Pictures of a detector's results.

use std::io::{self, Seek, Write};

use garchkit_anomaly::{Detection, Raster};
use image::{ImageFormat, Rgb, RgbImage};
use ndarray::ArrayView2;
use tiff::encoder::{TiffEncoder, colortype::Gray32Float};

/// A larger image is thinned by a whole factor until it fits.
const MAX_OVERLAY_PIXELS: f64 = 16e6;
const MASKED: Rgb<u8> = Rgb([20, 40, 90]);
const MARK: Rgb<u8> = Rgb([255, 70, 40]);

/// Writes a PNG of the image with a square around each detection, and masked pixels in blue.
pub fn write_overlay(
    out: &mut (impl Write + Seek),
    image: &dyn Raster,
    detections: &[Detection],
    target_size_px: f64,
) -> io::Result<()> {
    let (rows, columns) = image.size();
    let step = ((rows as f64 * columns as f64 / MAX_OVERLAY_PIXELS)
        .sqrt()
        .ceil() as usize)
        .max(1);
    let mut line = vec![0.0; columns];
    let mut greys = Vec::new();
    for row in (0..rows).step_by(step) {
        image.read_row(row, 0, &mut line)?;
        greys.extend(line.iter().step_by(step));
    }

    let (black, white) = display_range(&greys);
    let mut picture = RgbImage::new(columns.div_ceil(step) as u32, rows.div_ceil(step) as u32);
    for (pixel, grey) in picture.pixels_mut().zip(greys) {
        let level = (255.0 * (grey - black) / (white - black)) as u8;
        *pixel = if grey.is_finite() {
            Rgb([level; 3])
        } else {
            MASKED
        };
    }
    let to_picture = |px: f64| (px / step as f64) as i64;
    for detection in detections {
        let centre = (to_picture(detection.x), to_picture(detection.y));
        draw_square(
            &mut picture,
            centre,
            to_picture(0.75 * target_size_px).max(4),
        );
    }
    picture
        .write_to(out, ImageFormat::Png)
        .map_err(io::Error::other)
}

/// The levels that leave out the darkest and the brightest half percent.
fn display_range(greys: &[f32]) -> (f32, f32) {
    let sample = greys.iter().step_by((greys.len() / 100_000) | 1);
    let mut sample: Vec<f32> = sample.copied().filter(|grey| grey.is_finite()).collect();
    sample.sort_unstable_by(f32::total_cmp);
    let cut = sample.len() / 200;
    match sample[..] {
        [] => (0.0, 1.0),
        [least, .., most] if sample[cut] == sample[sample.len() - 1 - cut] => (least, most),
        _ => (sample[cut], sample[sample.len() - 1 - cut]),
    }
}

fn draw_square(picture: &mut RgbImage, (x, y): (i64, i64), reach: i64) {
    let thickness = 1 + reach / 16;
    for edge in reach..reach + thickness {
        for along in -edge..=edge {
            for (dx, dy) in [(along, -edge), (along, edge), (-edge, along), (edge, along)] {
                if let (Ok(x), Ok(y)) = (u32::try_from(x + dx), u32::try_from(y + dy))
                    && let Some(pixel) = picture.get_pixel_mut_checked(x, y)
                {
                    *pixel = MARK;
                }
            }
        }
    }
}

/// Writes a TIFF of 32-bit floats, which keeps the scores' values.
pub fn write_score_map(out: &mut (impl Write + Seek), map: ArrayView2<f32>) -> io::Result<()> {
    let map = map.as_standard_layout();
    let scores = map.as_slice().expect("standard layout");
    TiffEncoder::new(out)
        .and_then(|mut tiff| {
            tiff.write_image::<Gray32Float>(map.ncols() as u32, map.nrows() as u32, scores)
        })
        .map_err(io::Error::other)
}
