//! TIFFs of every kind, put together from their tags and the bytes of their strips or tiles.

use std::fs::File;
use std::path::Path;

use garchkit_imagery::{Picture, Source};
use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage};
use ndarray::Array2;
use tempfile::NamedTempFile;
use tiff::encoder::TiffEncoder;
use tiff::tags::Tag::{self, *};

use crate::pixels;

const ROWS: usize = 20;
const COLUMNS: usize = 21;
const TILE: usize = 16;

/// From 0 to 15.
fn level(row: usize, column: usize) -> u8 {
    ((3 * row + 7 * column) % 16) as u8
}

struct Page<'a> {
    tags: &'a [(Tag, &'a [u16])],
    no_data: Option<&'a str>,
    /// One strip, or several tiles.
    chunks: Vec<Vec<u8>>,
}

impl<'a> Page<'a> {
    /// One strip, with these bytes for a pixel of each level.
    fn new<const N: usize>(tags: &'a [(Tag, &[u16])], bytes: impl Fn(u8) -> [u8; N]) -> Self {
        let levels = (0..ROWS * COLUMNS).map(|at| level(at / COLUMNS, at % COLUMNS));
        Self::of_chunks(tags, vec![levels.flat_map(bytes).collect()])
    }

    fn of_chunks(tags: &'a [(Tag, &[u16])], chunks: Vec<Vec<u8>>) -> Self {
        let no_data = None;
        Self {
            tags,
            no_data,
            chunks,
        }
    }

    /// Checks each pixel against what its level should become.
    #[track_caller]
    fn assert_reads(self, expected: impl Fn(f32) -> f32) {
        let seen = pixels(&Picture::open(save(&[self]).path()).unwrap());
        let grey = |(row, column)| expected(level(row, column).into());
        let expected = Array2::from_shape_fn((ROWS, COLUMNS), grey);
        assert_eq!(seen.mapv(f32::to_bits), expected.mapv(f32::to_bits));
    }
}

/// A page is 8-bit grey unless its tags say otherwise.
fn save(pages: &[Page]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let mut tiff = TiffEncoder::new(File::create(file.path()).unwrap()).unwrap();
    for page in pages {
        let mut directory = tiff.image_directory().unwrap();
        let chunks = page.chunks.iter();
        let lengths: Vec<u32> = chunks.clone().map(|chunk| chunk.len() as u32).collect();
        let offsets = chunks.map(|chunk| directory.write_data(&chunk[..]).unwrap() as u32);
        let offsets: Vec<u32> = offsets.collect();
        let mut tags = vec![
            (ImageWidth, &[COLUMNS as u16][..]),
            (ImageLength, &[ROWS as u16]),
            (BitsPerSample, &[8]),
            (PhotometricInterpretation, &[1]),
        ];
        let mut places = [StripOffsets, StripByteCounts];
        if offsets.len() > 1 {
            tags.extend([TileWidth, TileLength].map(|tag| (tag, &[TILE as u16][..])));
            places = [TileOffsets, TileByteCounts];
        }
        directory.write_tag(places[0], &offsets[..]).unwrap();
        directory.write_tag(places[1], &lengths[..]).unwrap();
        for &(tag, values) in tags.iter().chain(page.tags) {
            directory.write_tag(tag, values).unwrap();
        }
        if let Some(text) = page.no_data {
            directory.write_tag(GdalNodata, text).unwrap();
        }
        directory.finish().unwrap();
    }
    file
}

/// The top left corner of each tile.
const CORNERS: [(usize, usize); 4] = [(0, 0), (0, TILE), (TILE, 0), (TILE, TILE)];

#[test]
fn signed_wide_and_float_samples_keep_their_values() {
    let tags = |bits, format| [(BitsPerSample, bits), (SampleFormat, format)];
    let [unsigned, signed, float]: [&[u16]; 3] = [&[1], &[2], &[3]];
    let below = |level: u8| level as i8 - 9;
    let less_nine = |level| level - 9.0;
    Page::new(&tags(&[8][..], signed), |l| below(l).to_ne_bytes()).assert_reads(less_nine);
    Page::new(&tags(&[16], signed), |l| i16::from(below(l)).to_ne_bytes()).assert_reads(less_nine);
    Page::new(&tags(&[32], signed), |l| i32::from(below(l)).to_ne_bytes()).assert_reads(less_nine);
    Page::new(&tags(&[32], float), |l| f32::from(below(l)).to_ne_bytes()).assert_reads(less_nine);
    Page::new(&tags(&[64], float), |l| f64::from(below(l)).to_ne_bytes()).assert_reads(less_nine);
    Page::new(&tags(&[32], unsigned), |l| {
        (u32::from(l) << 28).to_ne_bytes()
    })
    .assert_reads(|level| level * 2_f32.powi(28));
}

#[test]
fn palettes_negatives_inks_and_bands_become_grey() {
    let map: Vec<u16> = (0..3 * 256).map(|index| 900 - 3 * (index % 256)).collect();
    let palette = [(PhotometricInterpretation, &[3][..]), (ColorMap, &map)];
    Page::new(&palette, |l| [l]).assert_reads(|level| 900.0 - 3.0 * level);
    Page::new(&[(PhotometricInterpretation, &[0])], |l| [l]).assert_reads(|level| 255.0 - level);
    let inks = [
        (PhotometricInterpretation, &[5][..]),
        (SamplesPerPixel, &[4]),
    ];
    Page::new(&inks, |l| [l, l, l, 0]).assert_reads(|level| 255.0 - level);
    let bands = [(SamplesPerPixel, &[2][..]), (ExtraSamples, &[0])];
    Page::new(&bands, |l| [l, 3 * l]).assert_reads(|level| 2.0 * level);

    // Rows of 21 half-bytes end in padding.
    let pair = |row, column| level(row, column) << 4 | level(row, column + 1);
    let packed = (0..ROWS).flat_map(|row| (0..COLUMNS).step_by(2).map(move |at| pair(row, at)));
    Page::of_chunks(&[(BitsPerSample, &[4])], vec![packed.collect()]).assert_reads(|level| level);
}

#[test]
fn transparent_pixels_and_those_without_data_are_masked() {
    let without_five = |level| if level == 5.0 { f32::NAN } else { level };
    let with_alpha = [(SamplesPerPixel, &[2][..]), (ExtraSamples, &[2])];
    Page::new(&with_alpha, |l| [l, u8::from(l != 5) * 255]).assert_reads(without_five);
    let mut page = Page::new(&[], |l| [l]);
    page.no_data = Some("5");
    page.assert_reads(without_five);
}

#[test]
fn padded_tiles_are_read_plane_by_plane() {
    let tile = |(top, left): (usize, usize)| {
        let levels = (0..TILE * TILE).map(|at| level(top + at / TILE, left + at % TILE));
        levels.collect::<Vec<u8>>()
    };
    let tiles = CORNERS.map(tile);
    Page::of_chunks(&[], tiles.to_vec()).assert_reads(|level| level);
    let planar = [
        (PhotometricInterpretation, &[2][..]),
        (SamplesPerPixel, &[3]),
        (PlanarConfiguration, &[2]),
    ];
    Page::of_chunks(&planar, [&tiles[..]; 3].concat()).assert_reads(|level| level);
}

#[test]
fn jpeg_tiles_give_their_luma() {
    let colour = |(top, left): (usize, usize)| [200 - 5 * top as u8, 100, 50 + 8 * left as u8];
    let tile = |corner| {
        let mut bytes = Vec::new();
        RgbImage::from_pixel(TILE as u32, TILE as u32, Rgb(colour(corner)))
            .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 100))
            .unwrap();
        bytes
    };
    let tags = [
        (PhotometricInterpretation, &[6][..]),
        (SamplesPerPixel, &[3]),
        (Compression, &[7]),
    ];
    let file = save(&[Page::of_chunks(&tags, CORNERS.map(tile).into())]);
    for ((row, column), seen) in pixels(&Picture::open(file.path()).unwrap()).indexed_iter() {
        let [red, green, blue] = colour((row / TILE * TILE, column / TILE * TILE)).map(f32::from);
        assert!((seen - (0.299 * red + 0.587 * green + 0.114 * blue)).abs() <= 1.0);
    }
}

#[test]
fn every_page_is_read_but_no_overview() {
    let first_pixels = |path: &Path| -> Vec<_> {
        let pages = Source::open_pages(path, 0);
        pages
            .map(|page| {
                page.map(|page| pixels(&page)[(0, 0)])
                    .map_err(|error| error.to_string())
            })
            .collect()
    };
    let page = |value| Page::new(&[], move |_| [value]);
    let overview = || Page::new(&[(NewSubfileType, &[1])], |_| [0]);
    let exotic = Page::new(&[(BitsPerSample, &[12])], |_| [0; 2]);

    let file = save(&[page(1), overview(), page(2), exotic, page(4)]);
    let pages = first_pixels(file.path());
    assert!(
        matches!(&pages[..], [Ok(1.0), Ok(2.0), Err(cause), Ok(4.0)] if cause.contains("12 bits"))
    );
    assert!(Picture::open(file.path()).unwrap().warnings()[0].contains("only the first"));

    let file = save(&[page(1), overview()]);
    assert!(Picture::open(file.path()).unwrap().warnings().is_empty());
}
