//! From a figure to a scene of shapes, and from the scene to a file, through plotters' back ends.

mod axes;
mod font;
mod geometry;
mod layout;
mod legend;
mod marks;
mod png;
mod scale;
mod scene;
mod strip;
mod svg;

pub(crate) use self::layout::lay_out;
pub(crate) use self::png::to_png;
pub(crate) use self::svg::to_svg;
