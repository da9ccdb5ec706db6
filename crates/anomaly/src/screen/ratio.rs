//! The default's score for small targets: the exact likelihood ratio in GARCH clutter.
//!
//! `paper` weighs a window by variances that the target itself has raised. Here the variances are
//! recomputed with the target taken out, so a target cannot mask itself. Taking out `A·t` changes
//! `e²` by `−2A·e·t + A²·t²`, and the recursion is linear in `e²`: two responses serve every `A`.

use std::sync::Arc;

use fearless_simd::prelude::*;
use garchkit_garch_model::field::{FieldModel, Lag};
use garchkit_simd::{F32s, LANES};
use ndarray::{Array1, Array2, Axis};

use super::matched::add_statistic;
use super::{Scan, Screen};
use crate::clutter::{Volatility, Whitener};
use crate::plane::{Edge, Plane, cut, median};
use crate::subspace;
use crate::tile::Tile;
use crate::{Error, Interference, linalg};

/// Pixels past the window, down and to the right, whose variance a target still raises.
const WAKE: usize = 3;
/// The share of the pixels, the best by the weighted matched filter, that get the exact ratio.
const CANDIDATE_SHARE: f64 = 0.03;
/// The side of the square whose mean is the background level.
const BACKGROUND_SIDE: usize = 48;
/// Target norms that are tried, in typical clutter deviations: from 2 to 430, a fifth apart.
const NORM_COUNT: usize = 32;

fn norms() -> [f32; NORM_COUNT] {
    std::array::from_fn(|step| 2.0 * (step as f32 / 4.0).exp2())
}

/// A tile's clutter, in units of its median conditional deviation.
struct Clutter {
    whitener: Whitener,
    innovations: Plane,
    variances: Plane,
    model: Arc<FieldModel>,
    least_variance: f32,
}

impl Clutter {
    fn fit(tile: &Tile) -> Result<Option<Self>, Error> {
        let centred = &tile.values - tile.local_mean(&tile.values, BACKGROUND_SIDE);
        // Unweighted, a few bursts would decide the autoregression.
        let power = tile.local_mean(&centred.pow2(), 5);
        let weights = &tile.searched / (&power + 0.1 * tile.mean(&power) + 1e-9);
        let (whitener, innovations) = Whitener::fit(&centred, &weights, tile)?;
        let Some(Volatility { model, variances }) =
            Volatility::fit(std::slice::from_ref(&innovations), &Lag::CUBE[..3], tile)
        else {
            return Ok(None);
        };
        let live = variances[0]
            .iter()
            .zip(&innovations)
            .filter(|(_, innovation)| **innovation != 0.0);
        let typical = median(live.map(|(&variance, _)| variance).collect());
        Ok(Some(Self {
            whitener,
            innovations: innovations / typical.sqrt(),
            variances: &variances[0] / typical,
            least_variance: model.omega() as f32 / typical,
            model: Arc::new(model),
        }))
    }

    fn site(&self, tile: &Tile, at: (usize, usize), window: usize) -> Site {
        let corner = (
            at.0 as isize - (window / 2) as isize,
            at.1 as isize - (window / 2) as isize,
        );
        let part = |plane, outside| {
            cut(
                plane,
                corner,
                (window + WAKE, window + WAKE),
                Edge::Constant(outside),
            )
        };
        Site {
            innovations: part(&self.innovations, 0.0),
            variances: part(&self.variances, 1.0),
            searched: part(&tile.searched, 0.0),
            model: Arc::clone(&self.model),
            least_variance: self.least_variance,
        }
    }
}

/// A window and its wake.
#[derive(Clone)]
pub(crate) struct Site {
    innovations: Plane,
    variances: Plane,
    searched: Plane,
    model: Arc<FieldModel>,
    least_variance: f32,
}

impl Site {
    /// The sites at `centres`; none if the tile has no clutter to fit.
    pub fn cut(tile: &Tile, centres: &[(usize, usize)], window: usize) -> Result<Vec<Self>, Error> {
        let sites = |clutter: Clutter| {
            centres
                .iter()
                .map(|&at| clutter.site(tile, at, window))
                .collect()
        };
        Ok(Clutter::fit(tile)?.map_or_else(Vec::new, sites))
    }

    fn response(&self, change_in_squares: Plane) -> Plane {
        let change = (change_in_squares * &self.searched).insert_axis(Axis(0));
        self.model.response(change.view()).remove_axis(Axis(0))
    }

    /// `1/h` with `target` taken out.
    fn weights_without(&self, target: &Plane) -> Plane {
        let variances =
            self.response(target * (target - &self.innovations * 2.0)) + &self.variances;
        &self.searched / variances.mapv(|variance| variance.max(self.least_variance))
    }

    /// The weighted least-squares coefficients of `basis`.
    fn coefficients(&self, basis: &[Plane], weights: &Plane) -> Result<Array1<f64>, Error> {
        let weighted: Vec<Plane> = basis.iter().map(|shape| shape * weights).collect();
        let gram = Array2::from_shape_fn((basis.len(), basis.len()), |(i, j)| {
            dot(&weighted[i], &basis[j]) + if i == j { 1e-4 } else { 0.0 }
        });
        linalg::solve(
            gram,
            weighted
                .iter()
                .map(|shape| dot(shape, &self.innovations))
                .collect(),
        )
    }

    /// Fits a target in the span of `basis`. The second fit is free of the first's self-masking.
    fn fit(&self, basis: &[Plane]) -> Result<Array1<f64>, Error> {
        let first = self.coefficients(basis, &(&self.searched / &self.variances))?;
        self.coefficients(basis, &self.weights_without(&combine(basis, &first)))
    }

    /// For each of the [`norms`], the fall in `Σ (ln h + e²/h)` when that much `shape` is taken out.
    fn gains(&self, shape: &Plane) -> [f32; NORM_COUNT] {
        let linear = self.response(shape * &self.innovations * -2.0);
        let quadratic = self.response(shape * shape);
        fearless_simd::dispatch!(garchkit_simd::level(), simd => self.sum_gains(simd, shape, &linear, &quadratic))
    }

    #[inline(always)]
    fn sum_gains<S: Simd>(
        &self,
        simd: S,
        shape: &Plane,
        linear: &Plane,
        quadratic: &Plane,
    ) -> [f32; NORM_COUNT] {
        let [innovations, variances, searched, shape, linear, quadratic] = [
            &self.innovations,
            &self.variances,
            &self.searched,
            shape,
            linear,
            quadratic,
        ]
        .map(|plane| plane.as_slice().expect("standard layout"));
        let least = F32s::splat(simd, self.least_variance);
        let mut gains = norms();
        for lanes in gains.chunks_exact_mut(LANES) {
            let norm = F32s::from_slice(simd, lanes);
            let mut gain = F32s::splat(simd, 0.0);
            for pixel in 0..innovations.len() {
                let (innovation, inverse) = (innovations[pixel], 1.0 / variances[pixel]);
                let variance = ((norm * quadratic[pixel] + linear[pixel]) * norm
                    + variances[pixel])
                    .max(least);
                let rest = norm * shape[pixel] - innovation;
                let cost = garchkit_simd::ln(variance * inverse) + rest * rest / variance;
                gain -= (cost - innovation * innovation * inverse) * searched[pixel];
            }
            gain.store_slice(lanes);
        }
        gains
    }
}

fn dot(a: &Plane, b: &Plane) -> f64 {
    f64::from(a.flatten().dot(&b.flatten()))
}

fn combine(basis: &[Plane], coefficients: &Array1<f64>) -> Plane {
    let mut sum = Plane::zeros(basis[0].dim());
    for (shape, &coefficient) in basis.iter().zip(coefficients) {
        sum.scaled_add(coefficient as f32, shape);
    }
    sum
}

fn with_wake(shape: &Plane) -> Plane {
    let side = shape.nrows() + WAKE;
    cut(shape, (0, 0), (side, side), Edge::Constant(0.0))
}

fn without_wake(plane: &Plane) -> Plane {
    let side = plane.nrows() - WAKE;
    cut(plane, (0, 0), (side, side), Edge::Replicate)
}

/// What is known of a target before it is seen.
struct Prior {
    /// The log-probability of each of the [`norms`].
    norm: [f32; NORM_COUNT],
    /// The probability that the first coefficient is positive.
    positive: f32,
}

impl Prior {
    /// Log-normal in the norm.
    fn new(log_mean: f32, log_deviation: f32, positive: f32) -> Self {
        let density = norms().map(|norm| -0.5 * ((norm.ln() - log_mean) / log_deviation).powi(2));
        let total = log_sum_exp(density);
        Self {
            norm: density.map(|density| density - total),
            positive,
        }
    }

    fn learn(fits: &[Array1<f64>]) -> Self {
        /// Wide, so that targets twice or half as strong as the examples lose little.
        const LOG_DEVIATION: f32 = 0.6;
        let log_norm = median(
            fits.iter()
                .map(|fit| 0.5 * fit.dot(fit).max(1.0).ln() as f32)
                .collect(),
        );
        let positive_count = fits.iter().filter(|fit| fit[0] > 0.0).count();
        Self::new(
            log_norm,
            LOG_DEVIATION,
            (positive_count as f32 + 1.0) / (fits.len() as f32 + 2.0),
        )
    }
}

fn log_sum_exp(values: [f32; NORM_COUNT]) -> f32 {
    let most = values.into_iter().fold(f32::MIN, f32::max);
    most + values
        .iter()
        .map(|value| (value - most).exp())
        .sum::<f32>()
        .ln()
}

pub(crate) struct Ratio {
    /// Orthonormal.
    basis: Vec<Plane>,
    /// Shapes learned from examples are innovations already; generic ones are still pictures.
    is_whitened: bool,
    prior: Prior,
    window: usize,
}

impl Ratio {
    /// For targets of which only the size is known.
    pub fn generic(chips: &[Plane], window: usize, rank: usize) -> Result<Self, Error> {
        let basis = subspace::learn(chips, &[(1, 1)], &[rank], Interference::None)?.remove(0);
        Ok(Self {
            basis,
            is_whitened: false,
            prior: Prior::new(12_f32.ln(), 1.2, 0.5),
            window,
        })
    }

    /// Learns the subspace by alternating weighted least squares, so that an example counts for
    /// less wherever clutter has buried it.
    pub fn learn(sites: &[Site], window: usize, rank: usize) -> Result<Self, Error> {
        const ROUNDS: usize = 5;
        let standardised = |site: &Site| without_wake(&(&site.innovations / site.variances.sqrt()));
        let samples =
            subspace::to_rows(&sites.iter().map(standardised).collect::<Vec<_>>(), window);
        let mut basis = subspace::to_planes(
            linalg::principal_directions(samples.view(), rank)?.view(),
            window,
        );
        let mut fits = Vec::new();
        for round in 0..=ROUNDS {
            if basis.is_empty() {
                return Err(Error::NoTargets);
            }
            let padded: Vec<Plane> = basis.iter().map(with_wake).collect();
            fits = sites
                .iter()
                .map(|site| site.fit(&padded))
                .collect::<Result<_, _>>()?;
            if round < ROUNDS {
                basis = refit_shapes(sites, &padded, &fits, window)?;
            }
        }
        Ok(Self {
            basis,
            is_whitened: true,
            prior: Prior::learn(&fits),
            window,
        })
    }

    /// Twice the log of the likelihood ratio, averaged over the prior of the norm.
    fn statistic(&self, site: &Site, basis: &[Plane]) -> Result<f32, Error> {
        let mut direction = site.fit(basis)?;
        direction /= direction.dot(&direction).sqrt().max(f64::MIN_POSITIVE);
        let sign = if direction[0] > 0.0 {
            self.prior.positive
        } else {
            1.0 - self.prior.positive
        };
        let gains = site.gains(&combine(basis, &direction));
        Ok(2.0
            * (sign.ln()
                + log_sum_exp(std::array::from_fn(|step| {
                    0.5 * gains[step] + self.prior.norm[step]
                }))))
    }
}

/// The shapes that best explain the sites, pixel by pixel, given each site's coefficients.
fn refit_shapes(
    sites: &[Site],
    basis: &[Plane],
    fits: &[Array1<f64>],
    window: usize,
) -> Result<Vec<Plane>, Error> {
    let rank = basis.len();
    let weights: Vec<Plane> = (sites.iter().zip(fits))
        .map(|(site, fit)| site.weights_without(&combine(basis, fit)))
        .collect();
    let mut shapes = vec![Plane::zeros((window, window)); rank];
    for pixel in ndarray::indices((window, window)) {
        // The ridge is a prior: a shape of unit norm spreads over the window's pixels.
        let mut gram = Array2::eye(rank) * (window * window) as f64;
        let mut moments = Array1::zeros(rank);
        for ((site, fit), weights) in sites.iter().zip(fits).zip(&weights) {
            let weight = f64::from(weights[pixel]);
            moments.scaled_add(weight * f64::from(site.innovations[pixel]), fit);
            for ((i, j), entry) in gram.indexed_iter_mut() {
                *entry += weight * fit[i] * fit[j];
            }
        }
        for (shape, value) in shapes.iter_mut().zip(linalg::solve(gram, moments)?) {
            shape[pixel] = value as f32;
        }
    }
    Ok(subspace::orthonormal(&shapes, window))
}

impl Screen for Ratio {
    fn scan(&self, tile: &Tile) -> Result<Scan, Error> {
        let mut statistic = Plane::zeros(tile.values.dim());
        let Some(clutter) = Clutter::fit(tile)? else {
            return Ok(Scan::new(statistic, tile));
        };
        let mut basis = self.basis.clone();
        if !self.is_whitened {
            let whitened: Vec<Plane> = basis
                .iter()
                .map(|shape| clutter.whitener.apply(shape))
                .collect();
            basis = subspace::orthonormal(&whitened, self.window);
        }
        let mut screening = statistic.clone();
        add_statistic(
            &mut screening,
            &clutter.innovations,
            &(&tile.searched / &clutter.variances),
            &basis,
            0,
        );
        screening *= &tile.searched;

        let mut ranked: Vec<f32> = screening.iter().copied().collect();
        let passed_over = ((1.0 - CANDIDATE_SHARE) * ranked.len() as f64) as usize;
        let bar = ranked
            .select_nth_unstable_by(passed_over, f32::total_cmp)
            .1
            .max(f32::MIN_POSITIVE);
        let padded: Vec<Plane> = basis.iter().map(with_wake).collect();
        for (at, _) in screening.indexed_iter().filter(|(_, value)| **value >= bar) {
            statistic[at] = self
                .statistic(&clutter.site(tile, at, self.window), &padded)?
                .max(0.0);
        }
        Ok(Scan::new(statistic, tile))
    }
}
