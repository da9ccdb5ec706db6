//! Makes PNG and PDF from a figure's SVG.

use std::sync::Arc;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Source;
use resvg::usvg::{FontResolver, ImageRendering, Options, Tree};

use super::{font, png};

const POINTS_PER_INCH: f32 = 72.0;

/// Reads the SVG at `dots_per_inch`, and sets all its text in the embedded font.
fn parse(svg: &str, dots_per_inch: f32) -> Tree {
    let mut options = Options {
        dpi: dots_per_inch,
        // A pixel takes the colour of one cell: blends would blur peaks, and swell the file.
        image_rendering: ImageRendering::OptimizeSpeed,
        font_resolver: FontResolver {
            select_font: Box::new(|_, fonts| fonts.faces().next().map(|face| face.id)),
            ..FontResolver::default()
        },
        ..Options::default()
    };
    options
        .fontdb_mut()
        .load_font_source(Source::Binary(Arc::new(font::file())));
    Tree::from_str(svg, &options).expect("the canvas writes valid SVG")
}

pub(crate) fn svg_to_png(svg: &str) -> Vec<u8> {
    let tree = parse(svg, png::DOTS_PER_INCH);
    let (width, height) = tree.size().to_int_size().dimensions();
    let mut pixmap = Pixmap::new(width, height).expect("a page is not empty");
    resvg::render(&tree, Transform::identity(), &mut pixmap.as_mut());
    // The page is opaque, so its alpha is dropped.
    let rows = pixmap
        .data()
        .as_chunks()
        .0
        .chunks_exact(width as usize)
        .map(|row| {
            let pixels = row.iter().map(|&[red, green, blue, _]| [red, green, blue]);
            pixels.collect::<Vec<_>>().into_flattened()
        });
    png::encode((width, height), rows, None)
}

pub(crate) fn svg_to_pdf(svg: &str) -> Vec<u8> {
    let page = svg2pdf::PageOptions {
        dpi: POINTS_PER_INCH,
    };
    let pdf = svg2pdf::to_pdf(&parse(svg, page.dpi), Default::default(), page);
    sort_resources(&pdf.expect("the font and the pictures are valid"))
}

/// Makes the file repeatable: svg2pdf lists its pictures (`/xo0`) and opacities (`/gs0`), one to a
/// line, in the order of a hash map. Sorting those lines moves no object.
fn sort_resources(pdf: &[u8]) -> Vec<u8> {
    let is_resource = |line: &[u8]| {
        let name = line
            .strip_prefix(b"    ")
            .unwrap_or_default()
            .trim_ascii_start();
        name.starts_with(b"/xo") || name.starts_with(b"/gs")
    };
    let mut lines: Vec<_> = pdf.split_inclusive(|&byte| byte == b'\n').collect();
    for list in lines.chunk_by_mut(|a, b| is_resource(a) && is_resource(b)) {
        list.sort();
    }
    lines.concat()
}
