//! PNG, JPEG and TIFF images.

mod pixels;
mod rainbow;
mod tiff_pages;

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use garchkit_anomaly::Raster;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use crate::error::MAX_DECODED_BYTES;
use crate::{Error, Problem};
use tiff_pages::TiffPages;

/// A decoded image, read as grey levels and as it is displayed: its EXIF orientation is applied.
///
/// Colour becomes luma, except that the rainbow palettes jet and turbo become the levels that they
/// stand for. Pixels that are fully transparent or hold a TIFF's no-data value are masked.
#[derive(Clone)]
pub struct Picture {
    greys: Arc<dyn Raster + Send>,
    warnings: Vec<String>,
}

impl Picture {
    /// Decodes the file at `path`, whose content tells its format. Of a TIFF with several pages
    /// this reads the first, with a warning; [`Source::open_pages`](crate::Source::open_pages)
    /// reads them all.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (mut picture, later) = Self::open_first(path).map_err(|problem| problem.at(path))?;
        if later.is_some_and(|mut pages| pages.turn().unwrap_or(true)) {
            let warning = "only the first of its pages is read";
            picture.warnings.push(warning.into());
        }
        Ok(picture)
    }

    /// Each page in turn, decoded when it is asked for.
    pub(crate) fn open_pages(
        path: &Path,
    ) -> Result<impl Iterator<Item = Result<Self, Problem>> + use<>, Problem> {
        let (first, later) = Self::open_first(path)?;
        let later = later.into_iter().flatten();
        Ok(std::iter::once(Ok(first)).chain(later.map(|greys| greys.map(Self::new))))
    }

    /// What was wrong with the file but did not stop it being read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn new(greys: Arc<dyn Raster + Send>) -> Self {
        Self {
            greys,
            warnings: Vec::new(),
        }
    }

    fn open_first(path: &Path) -> Result<(Self, Option<TiffPages>), Problem> {
        let mut reader = ImageReader::open(path)?.with_guessed_format()?;
        let format = reader.format();
        if format == Some(ImageFormat::Tiff) {
            let mut pages = TiffPages::new(File::open(path)?)?;
            return Ok((Self::new(pages.read()?), Some(pages)));
        }
        let mut limits = Limits::default();
        limits.max_alloc = Some(MAX_DECODED_BYTES);
        reader.limits(limits);
        let mut decoder = reader.into_decoder()?;
        Problem::check_size(decoder.dimensions())?;
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        let mut warnings = Vec::new();
        if format == Some(ImageFormat::Jpeg) && is_cut_jpeg(&fs::read(path)?) {
            image = mask_missing_rows(image);
            warnings.push("the file is cut short; what is missing is not searched".into());
        }
        let greys = pixels::from_image(image, orientation);
        Ok((Self { greys, warnings }, None))
    }
}

/// Whether the last scan has no end marker. The decoder fills the gap without a word.
fn is_cut_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: [u8; 2] = [0xFF, 0xDA];
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    let mut last_scan = bytes
        .windows(2)
        .rev()
        .take_while(|pair| *pair != START_OF_SCAN);
    !last_scan.any(|pair| pair == END_OF_IMAGE)
}

/// Makes transparent the rows that the JPEG decoder filled with mid-grey, and the row of blocks
/// above them, in which the data ran out.
fn mask_missing_rows(image: DynamicImage) -> DynamicImage {
    const FILL: [u8; 4] = [128, 128, 128, 255];
    /// The tallest usual block, and a row of interpolated chroma.
    const BLOCK_ROWS: usize = 17;
    let mut image = image.into_rgba8();
    let is_filled =
        |row: &image::buffer::Pixels<_>| row.clone().all(|pixel: &image::Rgba<u8>| pixel.0 == FILL);
    let filled_rows = image.rows().rev().take_while(is_filled).count();
    let missing = image.rows_mut().rev().take(filled_rows + BLOCK_ROWS);
    missing.flatten().for_each(|pixel| pixel[3] = 0);
    image.into()
}

impl From<DynamicImage> for Picture {
    fn from(image: DynamicImage) -> Self {
        Self::new(pixels::from_image(image, Orientation::NoTransforms))
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Picture"))
            .field("size", &self.size())
            .field("warnings", &self.warnings)
            .finish()
    }
}

impl Raster for Picture {
    fn size(&self) -> (usize, usize) {
        self.greys.size()
    }

    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()> {
        self.greys.read_row(row, first_column, out)
    }
}
