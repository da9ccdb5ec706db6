//! The detector's inputs: images, and examples of targets.

use std::io;

use ndarray::{ArrayBase, ArrayView2, Data, Ix2, s};

use crate::Error;

/// A grey image that is read a piece at a time, so that it need not be held as floats.
///
/// A value that is not finite marks a masked pixel.
pub trait Raster: Sync {
    /// Rows and columns.
    fn size(&self) -> (usize, usize);

    /// Fills `out` from `row`, starting at `first_column`. The range lies inside the image.
    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()>;
}

impl<S> Raster for ArrayBase<S, Ix2>
where
    S: Data<Elem: Copy + Into<f32>> + Sync,
{
    fn size(&self) -> (usize, usize) {
        self.dim()
    }

    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()> {
        let pixels = self.slice(s![row, first_column..first_column + out.len()]);
        ndarray::aview_mut1(out).zip_mut_with(&pixels, |out, &pixel| *out = pixel.into());
        Ok(())
    }
}

impl<R: Raster + ?Sized> Raster for &R {
    fn size(&self) -> (usize, usize) {
        (**self).size()
    }

    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()> {
        (**self).read_row(row, first_column, out)
    }
}

/// An image with the pixels masked where `searched`, of the same size, is false.
pub(crate) struct Restricted<'a> {
    pub image: &'a dyn Raster,
    pub searched: ArrayView2<'a, bool>,
}

impl Raster for Restricted<'_> {
    fn size(&self) -> (usize, usize) {
        self.image.size()
    }

    fn read_row(&self, row: usize, first_column: usize, out: &mut [f32]) -> io::Result<()> {
        self.image.read_row(row, first_column, out)?;
        for (value, &is_searched) in out
            .iter_mut()
            .zip(self.searched.slice(s![row, first_column..]))
        {
            if !is_searched {
                *value = f32::NAN;
            }
        }
        Ok(())
    }
}

/// The box of a known target, in pixels from the image's top left corner.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Target {
    /// The least x.
    pub left: f64,
    /// The least y.
    pub top: f64,
    /// The greatest x.
    pub right: f64,
    /// The greatest y.
    pub bottom: f64,
    /// Whether the box marks what is neither a target nor clutter, such as a sliver of a target
    /// at the image's edge. It is not learned from, and a detection in it counts for nothing.
    pub is_ignored: bool,
}

impl Target {
    /// The middle of the box: x, then y.
    pub fn centre(&self) -> (f64, f64) {
        (
            self.left.midpoint(self.right),
            self.top.midpoint(self.bottom),
        )
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let is_valid = self.left < self.right && self.top < self.bottom && self.size_px() < 1e9;
        let edges = format!("{:?}", [self.left, self.top, self.right, self.bottom]);
        Error::require(
            is_valid,
            "a target's box",
            "finite, with left < right and top < bottom",
            edges,
        )
    }

    /// The side of a square of the same area.
    pub(crate) fn size_px(&self) -> f64 {
        ((self.right - self.left) * (self.bottom - self.top)).sqrt()
    }

    /// Whether the point lies in the box grown by `pad_px`.
    pub(crate) fn contains(&self, x: f64, y: f64, pad_px: f64) -> bool {
        (self.left - pad_px..=self.right + pad_px).contains(&x)
            && (self.top - pad_px..=self.bottom + pad_px).contains(&y)
    }
}

/// An image in which every target is marked. One without targets teaches what clutter is like.
#[derive(Debug, Clone)]
pub struct Example<R> {
    /// The image.
    pub image: R,
    /// Its targets.
    pub targets: Vec<Target>,
}
