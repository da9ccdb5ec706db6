//! Tests for volatility clustering that a model has left in its residuals.

use ndarray::aview1;
use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::specification::mean_of;
use crate::cholesky::Cholesky;
use crate::solver::dot;

/// A statistic that is χ² with `lags` degrees of freedom if no clustering is left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ChiSquaredTest {
    /// The number of lags tested.
    pub lags: usize,
    /// The statistic.
    pub statistic: f64,
    /// The chance of a greater statistic. A small value speaks against the model.
    pub p_value: f64,
}

impl ChiSquaredTest {
    fn new(statistic: f64, lags: usize) -> Option<Self> {
        let distribution = ChiSquared::new(lags as f64)
            .ok()
            .filter(|_| statistic.is_finite())?;
        Some(Self {
            lags,
            statistic,
            p_value: distribution.sf(statistic),
        })
    }
}

/// Two tests on the squares of standardised residuals. Each is `None` if the squares do not vary.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Diagnostics {
    /// Ljung and Box's Q of their autocorrelations.
    pub ljung_box: Option<ChiSquaredTest>,
    /// Engle's n·R² from their regression on a constant and their own past.
    pub arch_lm: Option<ChiSquaredTest>,
}

impl Diagnostics {
    /// The usual number of lags.
    pub const DEFAULT_LAGS: usize = 10;
    /// The most lags that are tested.
    pub const MAX_LAGS: usize = 500;

    /// Tests `lags` lags, but at most [`Self::MAX_LAGS`] and a quarter of the length.
    pub fn new(standardized_residuals: &[f64], lags: usize) -> Self {
        let lags = lags
            .min(Self::MAX_LAGS)
            .min(standardized_residuals.len() / 4);
        let mean_square = mean_of(standardized_residuals, |z| z * z);
        let squares: Vec<f64> = standardized_residuals
            .iter()
            .map(|z| z * z - mean_square)
            .collect();
        let lagged_product =
            |lag: usize| aview1(&squares[lag..]).dot(&aview1(&squares[..squares.len() - lag]));
        let products: Vec<f64> = (0..=lags).map(lagged_product).collect();
        Self {
            ljung_box: ChiSquaredTest::new(ljung_box(&products, squares.len() as f64), lags),
            arch_lm: arch_lm(&squares, &products)
                .and_then(|statistic| ChiSquaredTest::new(statistic, lags)),
        }
    }
}

/// `products[k]` is Σ x(t)·x(t−k) of a series x with mean zero.
fn ljung_box(products: &[f64], length: f64) -> f64 {
    let term = |lag: usize| (products[lag] / products[0]).powi(2) / (length - lag as f64);
    length * (length + 2.0) * (1..products.len()).map(term).sum::<f64>()
}

/// The regression's sums differ from `products` only by a few terms at each end of the series.
fn arch_lm(centred: &[f64], products: &[f64]) -> Option<f64> {
    let (length, lags) = (centred.len(), products.len() - 1);
    let rows = (length - lags) as f64;
    // The column of lag i is `centred[lags - i..length - i]`.
    let sums: Vec<f64> = (0..=lags)
        .map(|i| {
            -centred[..lags - i]
                .iter()
                .chain(&centred[length - i..])
                .sum::<f64>()
        })
        .collect();
    let covariance = |i: usize, j: usize| {
        let (newer, older) = (i.min(j), i.max(j));
        let gap = older - newer;
        let before = dot(&centred[..lags - older], &centred[gap..]);
        let after = dot(&centred[length - older..], &centred[length - newer..]);
        products[gap] - before - after - sums[i] * sums[j] / rows
    };
    let with_present: Vec<f64> = (1..=lags).map(|lag| covariance(0, lag)).collect();
    let slopes = Cholesky::new(lags, |i, j| covariance(i + 1, j + 1))?.solve(with_present.clone());
    Some(rows * dot(&slopes, &with_present) / covariance(0, 0))
}
