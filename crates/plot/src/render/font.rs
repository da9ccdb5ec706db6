//! The embedded font, and the measuring and wrapping of text.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef};

/// The fallbacks are about as wide as the embedded font, so a layout holds without it.
pub(super) const FAMILY: &str = "DejaVu Sans Condensed,Helvetica,Arial,sans-serif";
pub(super) const LABEL_SIZE: f64 = 8.0;
pub(super) const SMALL_SIZE: f64 = 7.0;
pub(super) const LINE_HEIGHT: f64 = 10.0;

static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(file()).expect("the font is valid"));

pub(super) fn file() -> &'static [u8] {
    dejavu::sans_condensed::regular()
}

pub(super) fn width(text: &str, size: f64) -> f64 {
    let glyphs = || text.chars().map(|character| FONT.glyph_id(character));
    let advances = glyphs().map(|glyph| FONT.h_advance_unscaled(glyph));
    let pairs = glyphs().zip(glyphs().skip(1));
    let kerning = pairs.map(|(left, right)| FONT.kern_unscaled(left, right));
    let em = FONT.units_per_em().expect("the font has an em size");
    size * f64::from(advances.chain(kerning).sum::<f32>() / em)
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
