//! The embedded font: measuring, wrapping and rasterising text.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, Glyph, ScaleFont, point};

/// The fallbacks are about as wide as the embedded font, so a layout holds without it.
pub(super) const FAMILY: &str = "DejaVu Sans Condensed,Helvetica,Arial,sans-serif";
pub(super) const LABEL_SIZE: f64 = 8.0;
pub(super) const SMALL_SIZE: f64 = 7.0;
pub(super) const LINE_HEIGHT: f64 = 10.0;
/// Half the height of a lower-case letter, over the font's size.
const HALF_X_HEIGHT: f64 = 0.273;

static FONT: LazyLock<FontRef<'static>> = LazyLock::new(|| {
    FontRef::try_from_slice(dejavu::sans_condensed::regular()).expect("the font is valid")
});

/// The glyphs of `text` along a line from x = 0, centred on y = 0, and the line's width.
fn set(text: &str, size: f64) -> (Vec<Glyph>, f64) {
    let em = FONT.units_per_em().expect("the font has an em size");
    let font = FONT.as_scaled(size as f32 * FONT.height_unscaled() / em);
    let mut glyphs: Vec<Glyph> = Vec::new();
    let mut x = 0.0;
    for character in text.chars() {
        let mut glyph = font.scaled_glyph(character);
        x += glyphs
            .last()
            .map_or(0.0, |last| font.kern(last.id, glyph.id));
        glyph.position = point(x, (size * HALF_X_HEIGHT) as f32);
        x += font.h_advance(glyph.id);
        glyphs.push(glyph);
    }
    (glyphs, x.into())
}

pub(super) fn width(text: &str, size: f64) -> f64 {
    set(text, size).1
}

/// Breaks text at each `\n`, and between words so that lines fit `room`.
pub(super) fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for paragraph in text.lines() {
        let first = lines.len();
        for word in paragraph.split(' ') {
            match lines[first..].last_mut() {
                Some(line) if width(&format!("{line} {word}"), size) <= room => {
                    line.extend([" ", word])
                }
                _ => lines.push(shorten(word, size, room)),
            }
        }
    }
    lines
}

/// Cuts the middle out of text that is wider than `room`: names tend to differ at their ends.
pub(super) fn shorten(text: &str, size: f64, room: f64) -> String {
    let characters: Vec<char> = text.chars().collect();
    let mut shortened = text.to_owned();
    let mut kept = (characters.len() / 2).min((room / size * 2.0) as usize);
    while width(&shortened, size) > room && kept > 1 {
        kept -= 1;
        let (head, tail) = (&characters[..kept], &characters[characters.len() - kept..]);
        shortened = head.iter().chain(&['…']).chain(tail).collect();
    }
    shortened
}

/// Calls `paint(x, y, coverage)` for each pixel of `text`, set as by [`set`] at `size` pixels.
pub(super) fn rasterize(text: &str, size: f64, mut paint: impl FnMut(i32, i32, f32)) {
    let (glyphs, _) = set(text, size);
    for outline in glyphs
        .into_iter()
        .filter_map(|glyph| FONT.outline_glyph(glyph))
    {
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, coverage| {
            paint(
                corner.x as i32 + x as i32,
                corner.y as i32 + y as i32,
                coverage,
            )
        });
    }
}
