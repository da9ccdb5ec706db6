//! Draws a figure as SVG, through plotters, and converts that to the other formats.

mod axes;
mod canvas;
mod convert;
mod font;
mod geometry;
mod layout;
mod legend;
mod marks;
mod png;
mod raster;
mod scale;

pub(crate) use self::convert::{svg_to_pdf, svg_to_png};
pub(crate) use self::layout::to_svg;
