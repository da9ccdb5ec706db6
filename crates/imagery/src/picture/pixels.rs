//! Stored samples as grey levels. They keep their depth and order, and are converted a row at a time.

use std::io;
use std::sync::Arc;

use garchkit_anomaly::Raster;
use image::DynamicImage;
use image::metadata::Orientation;
use ndarray::{Array3, ArrayView1, Axis, s};

use super::rainbow::{Rainbow, Rgb};

/// What a pixel's leading samples stand for.
pub(super) enum Colour {
    /// The mean of so many bands.
    Grey {
        bands: usize,
    },
    /// One band, in which zero is white.
    Negative,
    Rgb,
    Cmyk,
    /// An index into these colours.
    Palette(Vec<Rgb>),
}

/// How to read an image's samples.
pub(super) struct Meaning {
    pub colour: Colour,
    /// The value of a sample at full intensity.
    pub full_scale: f32,
    /// Which sample is the opacity.
    pub alpha: Option<usize>,
    /// The value that a pixel without data holds.
    pub no_data: Option<f32>,
    pub orientation: Orientation,
}

struct Pixels<T> {
    /// Rows, columns and samples, as displayed.
    samples: Array3<T>,
    meaning: Meaning,
    rainbow: Option<&'static Rainbow>,
}

pub(super) fn from_image(image: DynamicImage, orientation: Orientation) -> Arc<dyn Raster + Send> {
    fn interleaved<T>(samples: Vec<T>, (rows, columns, bands): (u32, u32, u8)) -> Array3<T> {
        Array3::from_shape_vec((rows as usize, columns as usize, bands.into()), samples)
            .expect("a decoded image has every sample")
    }
    let colour = image.color();
    let shape = (image.height(), image.width(), colour.channel_count());
    let meaning = |full_scale| Meaning {
        colour: match colour.has_color() {
            true => Colour::Rgb,
            false => Colour::Grey { bands: 1 },
        },
        full_scale,
        alpha: colour.has_alpha().then(|| usize::from(shape.2) - 1),
        no_data: None,
        orientation,
    };
    let words = |words| from_samples::<u16>(interleaved(words, shape), meaning(65535.0));
    let floats = |floats| from_samples::<f32>(interleaved(floats, shape), meaning(1.0));
    match image {
        DynamicImage::ImageLuma16(image) => words(image.into_raw()),
        DynamicImage::ImageLumaA16(image) => words(image.into_raw()),
        DynamicImage::ImageRgb16(image) => words(image.into_raw()),
        DynamicImage::ImageRgba16(image) => words(image.into_raw()),
        DynamicImage::ImageRgb32F(image) => floats(image.into_raw()),
        DynamicImage::ImageRgba32F(image) => floats(image.into_raw()),
        bytes => from_samples(interleaved(bytes.into_bytes(), shape), meaning(255.0)),
    }
}

/// `samples` has rows, columns and as many samples as `meaning` needs, in their stored order.
pub(super) fn from_samples<T>(mut samples: Array3<T>, meaning: Meaning) -> Arc<dyn Raster + Send>
where
    T: Copy + Into<f32> + Send + Sync + 'static,
{
    // EXIF's orientations 5 to 8 display the stored rows as columns.
    let code = meaning.orientation.to_exif();
    if code >= 5 {
        samples.swap_axes(0, 1);
    }
    if matches!(code, 3 | 4 | 7 | 8) {
        samples.invert_axis(Axis(0));
    }
    if matches!(code, 2 | 3 | 6 | 7) {
        samples.invert_axis(Axis(1));
    }
    let mut pixels = Pixels {
        samples,
        meaning,
        rainbow: None,
    };
    if matches!(pixels.meaning.colour, Colour::Rgb | Colour::Palette(_)) {
        pixels.rainbow = Rainbow::recognise(pixels.sample_colours());
    }
    Arc::new(pixels)
}

impl<T: Copy + Into<f32>> Pixels<T> {
    /// The colours on a grid of points.
    fn sample_colours(&self) -> Vec<Rgb> {
        const POINTS_A_SIDE: usize = 32;
        let step = |axis| (self.samples.len_of(Axis(axis)) / POINTS_A_SIDE).max(1);
        let grid = self.samples.slice(s![..;step(0), ..;step(1), ..]);
        let colours = grid.rows().into_iter().map(|pixel| self.colour(pixel));
        colours.map(|colour| self.to_8_bits(colour)).collect()
    }

    fn to_8_bits(&self, colour: Rgb) -> Rgb {
        colour.map(|part| part * 255.0 / self.meaning.full_scale)
    }

    fn colour(&self, pixel: ArrayView1<T>) -> Rgb {
        let full = self.meaning.full_scale;
        let sample = |band: usize| -> f32 { pixel[band].into() };
        match &self.meaning.colour {
            &Colour::Grey { bands } => [(0..bands).map(sample).sum::<f32>() / bands as f32; 3],
            Colour::Negative => [full - sample(0); 3],
            Colour::Rgb => [sample(0), sample(1), sample(2)],
            Colour::Cmyk => [0, 1, 2].map(|ink| (full - sample(ink)) * (1.0 - sample(3) / full)),
            Colour::Palette(colours) => {
                let colour = colours.get(sample(0) as usize);
                colour.copied().unwrap_or([f32::NAN; 3])
            }
        }
    }

    fn grey(&self, pixel: ArrayView1<T>) -> f32 {
        let Meaning { alpha, no_data, .. } = self.meaning;
        let holds = |value: f32| {
            let mut bands = pixel.iter().take(alpha.unwrap_or(usize::MAX));
            bands.all(|&sample| sample.into() == value)
        };
        if alpha.is_some_and(|band| pixel[band].into() == 0.0) || no_data.is_some_and(holds) {
            return f32::NAN;
        }
        match self.rainbow {
            Some(rainbow) => rainbow.level(self.to_8_bits(self.colour(pixel))),
            None => luma(self.colour(pixel)),
        }
    }

    /// Converts packed pixels of the two commonest kinds. Returns whether these are such.
    fn convert_quickly(&self, samples: &[T], out: &mut [f32]) -> bool {
        if self.meaning.no_data.is_some() || self.rainbow.is_some() {
            return false;
        }
        match (&self.meaning.colour, self.samples.dim().2) {
            (Colour::Grey { .. }, 1) => {
                for (grey, &sample) in out.iter_mut().zip(samples) {
                    *grey = sample.into();
                }
            }
            (Colour::Rgb, 3) => {
                for (grey, pixel) in out.iter_mut().zip(samples.as_chunks().0) {
                    *grey = luma(pixel.map(T::into));
                }
            }
            _ => return false,
        }
        true
    }
}

impl<T: Copy + Into<f32> + Sync> Raster for Pixels<T> {
    fn size(&self) -> (usize, usize) {
        let (rows, columns, _) = self.samples.dim();
        (rows, columns)
    }

    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()> {
        let columns = first_column..first_column + out.len();
        let pixels = self.samples.slice(s![row, columns, ..]);
        if !(pixels.as_slice()).is_some_and(|samples| self.convert_quickly(samples, out)) {
            for (grey, pixel) in out.iter_mut().zip(pixels.outer_iter()) {
                *grey = self.grey(pixel);
            }
        }
        Ok(())
    }
}

/// ITU-R BT.601, arranged so that a grey pixel keeps its value exactly.
fn luma([red, green, blue]: Rgb) -> f32 {
    green + 0.299 * (red - green) + 0.114 * (blue - green)
}
