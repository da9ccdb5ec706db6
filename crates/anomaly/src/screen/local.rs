//! The baselines that compare a small test window with a ring of background around it.

use ndarray::{Zip, s};

use super::{Scan, Screen};
use crate::plane::{Edge, Plane, around, box_mean, cut};
use crate::quadratic::{add_form, lower_triangle};
use crate::tile::Tile;
use crate::{Error, wavelet};

/// A square of background with a square hole that guards it from the target.
struct Ring {
    guard: usize,
    outer: usize,
    /// One over the number of searched pixels in each pixel's ring.
    inverse_counts: Plane,
}

impl Ring {
    fn new(guard: usize, outer: usize, tile: &Tile) -> Self {
        let counts = square_sum(&tile.searched, outer) - square_sum(&tile.searched, guard);
        Self {
            guard,
            outer,
            // Too few pixels tell nothing about the background.
            inverse_counts: counts.mapv(|count| {
                if count >= outer as f32 {
                    1.0 / count
                } else {
                    f32::NAN
                }
            }),
        }
    }

    fn mean(&self, plane: &Plane, tile: &Tile) -> Plane {
        let plane = plane * &tile.searched;
        (square_sum(&plane, self.outer) - square_sum(&plane, self.guard)) * &self.inverse_counts
    }
}

/// The sum over the part of the centred square that lies in the plane.
fn square_sum(plane: &Plane, side: usize) -> Plane {
    let (rows, columns) = plane.dim();
    let reach = side / 2;
    let corner = (-(reach as isize), -(reach as isize));
    let padded = cut(
        plane,
        corner,
        (rows + 2 * reach, columns + 2 * reach),
        Edge::Constant(0.0),
    );
    &box_mean(&padded, side).slice(s![reach..reach + rows, reach..reach + columns])
        * (side * side) as f32
}

/// The test window's side, for a subspace window of `window`.
fn test_side(window: usize) -> usize {
    (window / 3) | 1
}

/// Variances below this share of the tile's are rounding errors or padding.
const VARIANCE_FLOOR: f32 = 1e-4;

/// The test window's contrast with its ring, in the ring's standard deviations, squared.
pub(crate) struct Cfar {
    /// 1 for bright targets, −1 for dark ones.
    polarity: f32,
    test: usize,
}

impl Cfar {
    pub fn learn(chips: &[Plane], window: usize) -> Self {
        let test = test_side(window);
        let contrast = |chip: &Plane| {
            let middle = chip.nrows() / 2;
            let centre = around(chip, (middle, middle), test / 2, Edge::Replicate);
            centre.sum() / centre.len() as f32 - chip.sum() / chip.len() as f32
        };
        Self {
            polarity: chips.iter().map(contrast).sum::<f32>().signum(),
            test,
        }
    }
}

impl Screen for Cfar {
    fn scan(&self, tile: &Tile) -> Result<Scan, Error> {
        let ring = Ring::new(21, 41, tile);
        let statistic = Zip::from(&tile.local_mean(&tile.values, self.test))
            .and(&ring.mean(&tile.values, tile))
            .and(&ring.mean(&tile.values.pow2(), tile))
            .map_collect(|test, mean, square| {
                let contrast = (self.polarity * (test - mean)).max(0.0);
                contrast * contrast / (square - mean * mean).max(VARIANCE_FLOOR)
            });
        Ok(Scan::new(statistic, tile))
    }
}

/// The Mahalanobis distance of each pixel's wavelet layers from its ring, averaged over the test window.
pub(crate) struct Rx {
    levels: usize,
    test: usize,
}

impl Rx {
    pub fn new(window: usize, levels: usize) -> Self {
        Self {
            levels,
            test: test_side(window),
        }
    }
}

impl Screen for Rx {
    fn scan(&self, tile: &Tile) -> Result<Scan, Error> {
        let ring = Ring::new(15, 37, tile);
        let layers = wavelet::layers(&tile.values, self.levels);
        let means: Vec<Plane> = layers.iter().map(|layer| ring.mean(layer, tile)).collect();
        let covariance = |(i, j): (usize, usize)| {
            let floor = if i == j { VARIANCE_FLOOR } else { 0.0 };
            ring.mean(&(&layers[i] * &layers[j]), tile) - &means[i] * &means[j] + floor
        };
        let covariances = lower_triangle(layers.len()).map(covariance).collect();
        let deviations = layers
            .iter()
            .zip(&means)
            .map(|(layer, mean)| layer - mean)
            .collect();
        let mut distances = Plane::zeros(tile.values.dim());
        add_form(&mut distances, covariances, deviations, 0);
        // Also turns the NaN of a pixel without a ring into zero.
        distances.mapv_inplace(|distance| distance.max(0.0));
        let statistic =
            square_sum(&(distances * &tile.searched), self.test) / self.test.pow(2) as f32;
        Ok(Scan::new(statistic, tile))
    }
}
