//! PNG, JPEG and TIFF images.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::Path;

use garchkit_anomaly::Raster;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use crate::{Error, Problem};

/// The largest image that is decoded.
pub const MAX_PIXELS: u64 = 250_000_000;

/// A decoded image, read as grey levels.
///
/// It stays in its stored depth and is converted a row at a time. Colour becomes luma; fully
/// transparent pixels are masked. Pixels keep their stored order whatever an EXIF tag says.
#[derive(Debug, Clone)]
pub struct Picture {
    image: DynamicImage,
    warnings: Vec<String>,
}

impl Picture {
    /// Decodes the file at `path`, whose content tells its format.
    pub fn open(path: &Path) -> Result<Self, Error> {
        decode(path).map_err(|problem| problem.at(path))
    }

    /// What was wrong with the file but did not stop it being read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

fn decode(path: &Path) -> Result<Picture, Problem> {
    const WIDEST_PIXEL_BYTES: u64 = 16;
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_PIXELS * WIDEST_PIXEL_BYTES);
    reader.limits(limits);
    let format = reader.format();
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Problem::TooLarge { width, height });
    }
    let image = DynamicImage::from_decoder(decoder)?;
    let warning = match format {
        Some(ImageFormat::Jpeg) if is_cut_jpeg(&fs::read(path)?) => {
            Some("the file is cut short; the missing part of the image is made up")
        }
        Some(ImageFormat::Tiff) if has_more_pages(File::open(path)?) => {
            Some("only the first of its images is read")
        }
        _ => None,
    };
    Ok(Picture {
        image,
        warnings: warning.map(String::from).into_iter().collect(),
    })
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

fn has_more_pages(tiff: File) -> bool {
    tiff::decoder::Decoder::new(BufReader::new(tiff)).is_ok_and(|decoder| decoder.more_images())
}

impl From<DynamicImage> for Picture {
    fn from(image: DynamicImage) -> Self {
        Self {
            image,
            warnings: Vec::new(),
        }
    }
}

impl Raster for Picture {
    fn size(&self) -> (usize, usize) {
        (self.image.height() as usize, self.image.width() as usize)
    }

    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()> {
        let channels = usize::from(self.image.color().channel_count());
        let start = (row * self.size().1 + first_column) * channels;
        if let Some(flat) = self.image.as_flat_samples_u8() {
            to_grey(&flat.samples[start..], channels, out);
        } else if let Some(flat) = self.image.as_flat_samples_u16() {
            to_grey(&flat.samples[start..], channels, out);
        } else if let Some(flat) = self.image.as_flat_samples_f32() {
            to_grey(&flat.samples[start..], channels, out);
        } else {
            return Err(io::Error::other("unsupported sample type"));
        }
        Ok(())
    }
}

fn to_grey<T: Copy + Into<f32>>(samples: &[T], channels: usize, out: &mut [f32]) {
    if channels == 1 {
        for (grey, &sample) in out.iter_mut().zip(samples) {
            *grey = sample.into();
        }
        return;
    }
    for (grey, pixel) in out.iter_mut().zip(samples.chunks_exact(channels)) {
        *grey = match *pixel {
            [_, alpha] | [_, _, _, alpha] if alpha.into() == 0.0 => f32::NAN,
            [red, green, blue, ..] => {
                // ITU-R BT.601, arranged so that a grey pixel keeps its value exactly.
                let green = green.into();
                green + 0.299 * (red.into() - green) + 0.114 * (blue.into() - green)
            }
            _ => pixel[0].into(),
        };
    }
}
