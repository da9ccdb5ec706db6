//! Masks: pictures that say where to search.

use std::io;
use std::path::Path;

use garchkit_anomaly::Raster;

use crate::{Error, Picture, Problem};

/// White where the image is searched, black or transparent where it is ignored.
///
/// "White" is anything above half the mask's brightest value, so masks of 0 and 1 work too.
#[derive(Debug, Clone)]
pub struct Mask {
    size: (usize, usize),
    searched_bits: Vec<u64>,
}

impl Mask {
    /// Reads a mask from an image file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::from_raster(&Picture::open(path)?).map_err(|problem| problem.at(path))
    }

    fn from_raster(raster: &impl Raster) -> Result<Self, Problem> {
        let (rows, columns) = raster.size();
        let mut values = vec![0.0; columns];
        let mut brightest = 0.0;
        for row in 0..rows {
            raster.read_row(row, 0, &mut values)?;
            brightest = values.iter().copied().fold(brightest, f32::max);
        }
        if brightest == 0.0 {
            return Err(Problem::EmptyMask);
        }
        let mut searched_bits = vec![0; (rows * columns).div_ceil(64)];
        for row in 0..rows {
            raster.read_row(row, 0, &mut values)?;
            for (pixel, &value) in (row * columns..).zip(&values) {
                searched_bits[pixel / 64] |= u64::from(value > brightest / 2.0) << (pixel % 64);
            }
        }
        Ok(Self {
            size: (rows, columns),
            searched_bits,
        })
    }

    /// Lays the mask over an image of the same size.
    pub fn over<'a>(&'a self, image: &'a dyn Raster) -> Result<Masked<'a>, Problem> {
        if image.size() != self.size {
            return Err(Problem::MaskSize {
                mask: self.size,
                image: image.size(),
            });
        }
        Ok(Masked { image, mask: self })
    }
}

/// An image seen through a [`Mask`].
pub struct Masked<'a> {
    image: &'a dyn Raster,
    mask: &'a Mask,
}

impl Raster for Masked<'_> {
    fn size(&self) -> (usize, usize) {
        self.mask.size
    }

    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()> {
        self.image.read_row(row, first_column, out)?;
        for (pixel, value) in (row * self.mask.size.1 + first_column..).zip(out) {
            if self.mask.searched_bits[pixel / 64] >> (pixel % 64) & 1 == 0 {
                *value = f32::NAN;
            }
        }
        Ok(())
    }
}
