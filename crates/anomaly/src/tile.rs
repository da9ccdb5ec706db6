//! Cuts an image into overlapping tiles at the working scale.

use std::ops::Range;

use ndarray::Zip;

use crate::plane::{Plane, box_mean};
use crate::{Error, Intensity, Raster};

/// Working pixels that a tile reads beyond the part it answers for.
const MARGIN: usize = 24;
/// With its margins, a tile is at most 512 working pixels a side.
const MAX_CORE: usize = 512 - 2 * MARGIN;

/// How input pixels become working pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Scale {
    /// The side of the square of input pixels that is averaged.
    pub block_px: usize,
    pub intensity: Intensity,
}

/// A tile's place along one axis, in working pixels.
#[derive(Debug, Clone)]
pub(crate) struct Span {
    /// What the tile reads.
    pub read: Range<usize>,
    /// What it answers for. The cores of all tiles cover the image once.
    pub core: Range<usize>,
}

/// The rows and columns of every tile of an image of `size` input pixels.
pub(crate) fn layout(size: (usize, usize), block_px: usize) -> Vec<(Span, Span)> {
    let spans = |len_px: usize| {
        let len = len_px.div_ceil(block_px);
        let count = len.div_ceil(MAX_CORE);
        (0..count).map(move |index| {
            let core = index * len / count..(index + 1) * len / count;
            let read = core.start.saturating_sub(MARGIN)..len.min(core.end + MARGIN);
            Span { read, core }
        })
    };
    spans(size.0)
        .flat_map(|rows| spans(size.1).map(move |columns| (rows.clone(), columns)))
        .collect()
}

/// A piece of an image at the working scale.
pub(crate) struct Tile {
    /// Zero mean and unit variance. Masked pixels hold a smooth continuation of the others.
    pub values: Plane,
    /// 1 where the pixel is searched, 0 where it is masked.
    pub searched: Plane,
    pub has_mask: bool,
}

impl Tile {
    /// `None` if the tile is constant or wholly masked, and so can hold no target.
    pub fn read(
        image: &dyn Raster,
        (rows, columns): &(Span, Span),
        scale: Scale,
    ) -> Result<Option<Self>, Error> {
        let mut values = block_means(image, &rows.read, &columns.read, scale.block_px)?;
        if scale.intensity == Intensity::Log {
            take_logarithm(&mut values);
        }
        Ok(Self::new(values))
    }

    /// Standardises `values`, in which a masked pixel is not finite.
    pub fn new(mut values: Plane) -> Option<Self> {
        let searched = values.mapv(|value| f32::from(value.is_finite()));
        let (mean, deviation) = moments(&values)?;
        // Below this, what varies is the rounding of the block means.
        if deviation <= 1e-6 * mean.abs() {
            return None;
        }
        values.mapv_inplace(|value| match value.is_finite() {
            true => ((f64::from(value) - mean) / deviation) as f32,
            false => 0.0,
        });
        let has_mask = searched.iter().any(|&weight| weight == 0.0);
        if has_mask {
            fill_masked(&mut values, &searched);
        }
        Some(Self {
            values,
            searched,
            has_mask,
        })
    }

    /// The mean of `plane` over the searched pixels of the square of `side` around each pixel.
    pub fn local_mean(&self, plane: &Plane, side: usize) -> Plane {
        if !self.has_mask {
            return box_mean(plane, side);
        }
        let mut means = box_mean(&(plane * &self.searched), side);
        means.zip_mut_with(&box_mean(&self.searched, side), |mean, &share| {
            *mean /= share.max(1e-6)
        });
        means
    }

    /// The mean of `plane` over all searched pixels.
    pub fn mean(&self, plane: &Plane) -> f32 {
        plane.flatten().dot(&self.searched.flatten()) / self.searched.sum()
    }
}

fn block_means(
    image: &dyn Raster,
    rows: &Range<usize>,
    columns: &Range<usize>,
    block_px: usize,
) -> Result<Plane, Error> {
    let (height_px, width_px) = image.size();
    let first_px = columns.start * block_px;
    let mut line = vec![0.0; width_px.min(columns.end * block_px) - first_px];
    let mut sums = line.clone();
    let mut means = Vec::with_capacity(rows.len() * columns.len());
    for row in rows.clone() {
        let rows_px = row * block_px..height_px.min((row + 1) * block_px);
        sums.fill(0.0);
        for row_px in rows_px.clone() {
            image.read_row(row_px, first_px, &mut line)?;
            sums.iter_mut()
                .zip(&line)
                .for_each(|(sum, value)| *sum += value);
        }
        let mean = |block: &[f32]| block.iter().sum::<f32>() / (block.len() * rows_px.len()) as f32;
        means.extend(sums.chunks(block_px).map(mean));
    }
    Ok(Plane::from_shape_vec((rows.len(), columns.len()), means).expect("one mean for each block"))
}

/// The mean and standard deviation of the finite values, if there are any.
fn moments(values: &Plane) -> Option<(f64, f64)> {
    let finite = || {
        values
            .iter()
            .filter(|value| value.is_finite())
            .map(|&value| f64::from(value))
    };
    let origin = finite().next()?;
    let (count, sum, squares) = finite().fold((0.0, 0.0, 0.0), |(count, sum, squares), value| {
        (
            count + 1.0,
            sum + (value - origin),
            squares + (value - origin).powi(2),
        )
    });
    let mean: f64 = sum / count;
    Some((
        origin + mean,
        (squares / count - mean * mean).max(0.0).sqrt(),
    ))
}

/// `ln(x + a tenth of the mean)`: the offset keeps noise in the darkest parts from dominating.
fn take_logarithm(values: &mut Plane) {
    let Some((mean, _)) = moments(values) else {
        return;
    };
    let black = values
        .iter()
        .copied()
        .filter(|value| value.is_finite())
        .fold(0.0, f32::min);
    let offset = (0.1 * (mean as f32 - black)).max(f32::MIN_POSITIVE);
    values.mapv_inplace(|value| ((value - black) / offset).ln_1p());
}

/// Gives each masked pixel the mean of the nearest searched ones, so a mask's outline is no edge.
fn fill_masked(values: &mut Plane, searched: &Plane) {
    let known = values.clone();
    for side in [45, 15, 5] {
        Zip::from(&mut *values)
            .and(searched)
            .and(&box_mean(&known, side))
            .and(&box_mean(searched, side))
            .for_each(|value, &weight, &sum, &share| {
                // The wider square's mean shows through where this one holds few searched pixels.
                const PRIOR_SHARE: f32 = 0.02;
                if weight == 0.0 {
                    *value = (sum + PRIOR_SHARE * *value) / (share + PRIOR_SHARE);
                }
            });
    }
}
