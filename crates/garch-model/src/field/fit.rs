//! Gaussian maximum likelihood for the field, with the gradient from the adjoint recursion.

use ndarray::{Array3, ArrayView3, Zip, s};

use super::{FieldError, FieldModel, Lag, Term, check_neighbourhood, recursion};
use crate::solver::{Constraints, Evaluation, minimize};

const MAX_PERSISTENCE: f64 = 0.9999;
/// The least `ω`, as a share of the mean square. It bounds the likelihood of flat areas.
const MIN_OMEGA: f64 = 1e-5;
/// In units of the mean cost: a hundredth of a nat in a field of 100,000 sites.
const TOLERANCE: f64 = 2e-7;

/// The outcome of [`fit`].
#[derive(Debug, Clone)]
pub struct FieldFit {
    /// The estimate.
    pub model: FieldModel,
    /// The Gaussian log-likelihood at the estimate.
    pub log_likelihood: f64,
    /// Whether the solver reached a constrained optimum.
    pub converged: bool,
}

/// Fits `ω`, and `a` and `b` for each of `lags`, by maximum likelihood.
///
/// A NaN marks a missing site. There and outside the array, `e²` is the mean square of the rest.
pub fn fit(innovations: ArrayView3<f64>, lags: &[Lag]) -> Result<FieldFit, FieldError> {
    check_neighbourhood(lags)?;
    let objective = Objective::new(innovations, lags)?;
    let count = lags.len();
    let share = 1.0 / count as f64;
    let start = [
        vec![0.1_f64.ln()],
        vec![0.3 * share; count],
        vec![0.6 * share; count],
    ]
    .concat();
    let mut bounds = vec![(0.0, 1.0); 1 + 2 * count];
    bounds[0] = (MIN_OMEGA.ln(), 1.0);
    let constraints = Constraints {
        bounds,
        capped: 1..1 + 2 * count,
        cap: MAX_PERSISTENCE,
    };
    let solution = minimize(
        |point| objective.evaluate(point),
        &start,
        &constraints,
        TOLERANCE,
    );

    let mut model = objective.model_at(&solution.point);
    model.omega *= objective.mean_square;
    let constant = (std::f64::consts::TAU * objective.mean_square).ln();
    Ok(FieldFit {
        model,
        log_likelihood: -0.5 * objective.observed_count * (solution.cost + constant),
        converged: solution.converged,
    })
}

/// The mean of `ln h + e²/h` over the observed sites, as a function of `[ln ω, a.., b..]`.
pub(super) struct Objective<'a> {
    lags: &'a [Lag],
    /// `e²` in units of its mean, so that the border is 1.
    squares: Array3<f64>,
    is_observed: Array3<bool>,
    observed_count: f64,
    mean_square: f64,
}

impl<'a> Objective<'a> {
    pub(super) fn new(innovations: ArrayView3<f64>, lags: &'a [Lag]) -> Result<Self, FieldError> {
        let innovations = innovations.as_standard_layout();
        let observed = || innovations.iter().filter(|innovation| !innovation.is_nan());
        let observed_count = observed().count() as f64;
        let mean_square = observed().map(|e| e * e).sum::<f64>() / observed_count;
        if !mean_square.is_normal() {
            return Err(FieldError::Innovations);
        }
        Ok(Self {
            lags,
            squares: innovations.mapv(|e| if e.is_nan() { 1.0 } else { e * e / mean_square }),
            is_observed: innovations.mapv(|e| !e.is_nan()),
            observed_count,
            mean_square,
        })
    }

    fn model_at(&self, point: &[f64]) -> FieldModel {
        let (arch, garch) = point[1..].split_at(self.lags.len());
        let terms = (self.lags.iter().zip(arch).zip(garch))
            .map(|((&lag, &arch), &garch)| Term { lag, arch, garch })
            .collect();
        FieldModel {
            omega: point[0].exp(),
            terms,
        }
    }

    pub(super) fn evaluate(&self, point: &[f64]) -> Evaluation {
        let model = self.model_at(point);
        let variances = model.propagate(model.omega, self.squares.view(), 1.0);
        let sites = || {
            Zip::from(&variances)
                .and(&self.squares)
                .and(&self.is_observed)
        };
        let (ratios, log_product) = sites().fold(
            (0.0, LogProduct::ONE),
            |(ratios, product), &h, square, &is_observed| {
                if is_observed {
                    (ratios + square / h, product.times(h))
                } else {
                    (ratios, product)
                }
            },
        );

        // λ(s) = ∂cost/∂h(s) + Σₖ bₖ λ(s + k) is the same recursion, run from the far corner.
        let mut adjoint = sites()
            .map_collect(|h, square, &is_observed| f64::from(is_observed) * (h - square) / (h * h));
        reverse(&mut adjoint);
        recursion::feed_back(&mut adjoint, &model.terms, 0.0);
        reverse(&mut adjoint);

        let total = adjoint.sum();
        let gradient_of_lags = |source| {
            let adjoint = &adjoint;
            self.lags
                .iter()
                .map(move |&lag| total + lagged_excess(adjoint, source, lag))
        };
        let gradient = std::iter::once(model.omega * total)
            .chain(gradient_of_lags(&self.squares))
            .chain(gradient_of_lags(&variances));
        Evaluation {
            cost: (ratios + log_product.ln()) / self.observed_count,
            gradient: gradient.map(|slope| slope / self.observed_count).collect(),
            hessian: None,
        }
    }
}

/// `Σ λ(s) (source(s − k) − 1)`, to which the border, where the source is 1, adds nothing.
fn lagged_excess(adjoint: &Array3<f64>, source: &Array3<f64>, lag: Lag) -> f64 {
    let (layers, rows, columns) = adjoint.dim();
    let (l, r, c) = (
        lag.layers.min(layers),
        lag.rows.min(rows),
        lag.columns.min(columns),
    );
    let later = adjoint.slice(s![l.., r.., c..]);
    let earlier = source.slice(s![..layers - l, ..rows - r, ..columns - c]);
    Zip::from(later.rows())
        .and(earlier.rows())
        .fold(0.0, |sum, later, earlier| {
            sum + later.dot(&earlier) - later.sum()
        })
}

/// Reverses all three axes.
fn reverse(values: &mut Array3<f64>) {
    values.as_slice_mut().expect("standard layout").reverse();
}

/// A sum of logarithms, which takes one only when the running product nears the limits of `f64`.
#[derive(Clone, Copy)]
struct LogProduct {
    logarithm: f64,
    product: f64,
}

impl LogProduct {
    const ONE: Self = Self {
        logarithm: 0.0,
        product: 1.0,
    };

    fn times(mut self, factor: f64) -> Self {
        self.product *= factor;
        if !(1e-200..1e200).contains(&self.product) {
            (self.logarithm, self.product) = (self.ln(), 1.0);
        }
        self
    }

    fn ln(self) -> f64 {
        self.logarithm + self.product.ln()
    }
}
