//! The background model: a causal autoregression whose innovations form a GARCH field.

use garchkit_garch_model::field::{self, FieldModel, Lag};
use ndarray::{Array1, Array2, Array3, Axis, Zip, s};

use crate::plane::{Edge, Plane, shifted};
use crate::tile::Tile;
use crate::{Error, linalg};

/// Left, up and up-left.
const NEIGHBOURS: [(isize, isize); 3] = [(0, -1), (-1, 0), (-1, -1)];

/// The filter `e = (y − b₁ y_left − b₂ y_up − b₃ y_upleft) / σ`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Whitener {
    weights: [f32; 3],
    gain: f32,
}

impl Whitener {
    /// Fits the filter to a zero-mean layer by least squares, and returns it with the innovations,
    /// which have unit variance and are zero where masked. `weights` says how much each pixel counts.
    pub fn fit(layer: &Plane, weights: &Plane, tile: &Tile) -> Result<(Self, Plane), Error> {
        let neighbours = NEIGHBOURS.map(|offset| shifted(layer, offset, Edge::Replicate));
        let weighted = neighbours.each_ref().map(|neighbour| neighbour * weights);
        let dot = |a: &Plane, b: &Plane| {
            let rows = a.rows().into_iter().zip(b.rows());
            rows.map(|(a, b)| f64::from(a.dot(&b))).sum::<f64>()
        };
        let mut gram = Array2::from_shape_fn((3, 3), |(i, j)| dot(&weighted[i], &neighbours[j]));
        // The ridge settles layers whose neighbours are all alike, such as stripes.
        let ridge = 1e-5 * gram.diag().sum() + f64::MIN_POSITIVE.sqrt();
        gram.diag_mut().mapv_inplace(|value| value + ridge);
        let solution = linalg::solve(gram, Array1::from_shape_fn(3, |i| dot(&weighted[i], layer)))?;

        let mut whitener = Self {
            weights: [0, 1, 2].map(|i| solution[i] as f32),
            gain: 1.0,
        };
        let innovations = whitener.apply(layer) * &tile.searched;
        // The tile has unit variance; a layer far below that holds rounding errors alone.
        whitener.gain = 1.0 / tile.mean(&innovations.pow2()).sqrt().max(1e-4);
        Ok((whitener, innovations * whitener.gain))
    }

    /// Templates pass through the same filter as the data that they are matched to.
    pub fn apply(&self, plane: &Plane) -> Plane {
        let mut innovations = plane * self.gain;
        for (offset, weight) in NEIGHBOURS.into_iter().zip(self.weights) {
            innovations.scaled_add(
                -weight * self.gain,
                &shifted(plane, offset, Edge::Replicate),
            );
        }
        innovations
    }
}

/// A GARCH field fitted to a tile's innovations, and its conditional variances.
pub(crate) struct Volatility {
    pub model: FieldModel,
    pub variances: Vec<Plane>,
}

impl Volatility {
    /// Fits by maximum likelihood. `None` if there is nothing to fit: all innovations are zero.
    pub fn fit(innovations: &[Plane], lags: &[Lag], tile: &Tile) -> Option<Self> {
        /// A few parameters need no more than this square of pixels.
        const SAMPLE_SIDE: usize = 128;
        let (rows, columns) = tile.values.dim();
        let mut stack = Array3::zeros((innovations.len(), rows, columns));
        for (mut layer, innovations) in stack.outer_iter_mut().zip(innovations) {
            Zip::from(&mut layer)
                .and(innovations)
                .and(&tile.searched)
                .for_each(|out, &innovation, &weight| {
                    *out = if weight > 0.0 { innovation } else { f32::NAN }
                });
        }

        // Of the squares on a grid, the one with the most live pixels.
        let (height, width) = (rows.min(SAMPLE_SIDE), columns.min(SAMPLE_SIDE));
        let starts = |spare: usize| [0, spare, spare / 4, 3 * spare / 4, spare / 2];
        let sample = starts(rows - height)
            .into_iter()
            .flat_map(|top| starts(columns - width).map(|left| (top, left)))
            .map(|(top, left)| stack.slice(s![.., top..top + height, left..left + width]))
            .max_by_key(|square| {
                let sparse = square.slice(s![0, ..;4, ..;4]);
                sparse
                    .iter()
                    .filter(|innovation| innovation.abs() > 1e-3)
                    .count()
            })?;
        let fit = field::fit(sample.mapv(f64::from).view(), lags).ok()?;

        // Outside the tile and under the mask, h = e² = 1.
        stack.mapv_inplace(|innovation| if innovation.is_nan() { 1.0 } else { innovation });
        let variances = fit.model.filter(stack.view(), 1.0);
        Some(Self {
            model: fit.model,
            variances: variances
                .axis_iter(Axis(0))
                .map(|layer| layer.to_owned())
                .collect(),
        })
    }
}
