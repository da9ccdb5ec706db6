//! PNG, JPEG and TIFF images.

use std::io;
use std::path::Path;

use garchkit_anomaly::Raster;
use image::{DynamicImage, ImageDecoder, ImageReader, Limits};

use crate::{Error, Problem};

/// The largest image that is decoded.
pub const MAX_PIXELS: u64 = 250_000_000;

/// A decoded image, read as grey levels.
///
/// It stays in its stored depth and is converted a row at a time. Colour becomes luma; fully
/// transparent pixels are masked. Pixels keep their stored order whatever an EXIF tag says.
#[derive(Debug, Clone)]
pub struct Picture(DynamicImage);

impl Picture {
    /// Decodes the file at `path`, whose content tells its format.
    pub fn open(path: &Path) -> Result<Self, Error> {
        decode(path).map(Self).map_err(|problem| problem.at(path))
    }
}

fn decode(path: &Path) -> Result<DynamicImage, Problem> {
    const WIDEST_PIXEL_BYTES: u64 = 16;
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_PIXELS * WIDEST_PIXEL_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Problem::TooLarge { width, height });
    }
    Ok(DynamicImage::from_decoder(decoder)?)
}

impl From<DynamicImage> for Picture {
    fn from(image: DynamicImage) -> Self {
        Self(image)
    }
}

impl Raster for Picture {
    fn size(&self) -> (usize, usize) {
        (self.0.height() as usize, self.0.width() as usize)
    }

    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()> {
        let channels = usize::from(self.0.color().channel_count());
        let start = (row * self.size().1 + first_column) * channels;
        if let Some(flat) = self.0.as_flat_samples_u8() {
            to_grey(&flat.samples[start..], channels, out);
        } else if let Some(flat) = self.0.as_flat_samples_u16() {
            to_grey(&flat.samples[start..], channels, out);
        } else if let Some(flat) = self.0.as_flat_samples_f32() {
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
