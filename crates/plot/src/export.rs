//! A figure as a file.

use crate::{Figure, render};
use std::io;
use std::path::Path;

/// A file format for figures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Vector graphics, with heat maps embedded.
    Svg,
    /// A picture at 300 dots an inch.
    Png,
    /// Vector graphics on a page of the figure's size, with the font and heat maps embedded.
    Pdf,
}

impl Format {
    /// The format that a path's extension names, in either case. Call it to refuse a wrong name
    /// before any work is done.
    pub fn of_path(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("svg") => Ok(Self::Svg),
            Some(extension) if extension.eq_ignore_ascii_case("png") => Ok(Self::Png),
            Some(extension) if extension.eq_ignore_ascii_case("pdf") => Ok(Self::Pdf),
            _ => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                format!(
                    "cannot draw {}: the name must end in .svg, .png or .pdf",
                    path.display()
                ),
            )),
        }
    }
}

impl Figure {
    /// The figure as a self-contained SVG document, which can also stand inside an HTML page.
    pub fn to_svg(&self) -> String {
        render::to_svg(self)
    }

    /// The figure as a PNG file.
    ///
    /// # Panics
    /// If the figure has over a million shapes after thinning, which is more than resvg reads.
    pub fn to_png(&self) -> Vec<u8> {
        render::svg_to_png(&self.to_svg())
    }

    /// The figure as a PDF file.
    ///
    /// # Panics
    /// As [`to_png`](Self::to_png).
    pub fn to_pdf(&self) -> Vec<u8> {
        render::svg_to_pdf(&self.to_svg())
    }

    /// The figure as a file in `format`.
    pub fn to_bytes(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Svg => self.to_svg().into_bytes(),
            Format::Png => self.to_png(),
            Format::Pdf => self.to_pdf(),
        }
    }

    /// Writes the figure in the format that the extension names, replacing any earlier file.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        garchkit_output::write(&path, self.to_bytes(Format::of_path(&path)?))
    }
}
