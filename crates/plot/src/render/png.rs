//! Encodes PNG files.

use std::io::Write;

pub(super) const DOTS_PER_INCH: f32 = 300.0;
const PIXELS_PER_METRE: u32 = (DOTS_PER_INCH / 0.0254) as u32;

/// Encodes rows of RGB pixels, or of indices into a palette.
pub(super) fn encode(
    (width, height): (u32, u32),
    mut rows: impl Iterator<Item = Vec<u8>>,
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
        rows.try_for_each(|row| stream.write_all(&row))?;
        stream.finish()
    });
    written.expect("the pixels fill a picture that is not empty");
    bytes
}
