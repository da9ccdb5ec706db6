//! A random field with its parameters: filtering and simulation.

use super::lag::{Lag, Term};
use super::recursion;
use ndarray::{Array3, ArrayView3, NdFloat};
use rand::Rng;
use rand_distr::{Distribution, StandardNormal};

/// Why a field model cannot be made or fitted.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum FieldError {
    #[error("a neighbourhood needs at least one lag, none of them zero or repeated")]
    Neighbourhood,
    #[error("omega must be positive, and the coefficients non-negative with a sum below 1")]
    Parameters,
    #[error("the innovations are all zero or missing, or one is infinite")]
    Innovations,
}

/// A stationary GARCH field.
#[derive(Debug, Clone, PartialEq)]
pub struct FieldModel {
    pub(super) omega: f64,
    pub(super) terms: Vec<Term>,
}

impl FieldModel {
    /// Checks that `ω > 0`, `a, b ≥ 0` and `Σ(a + b) < 1`.
    pub fn new(omega: f64, terms: Vec<Term>) -> Result<Self, FieldError> {
        check_neighbourhood(&terms.iter().map(|term| term.lag).collect::<Vec<_>>())?;
        let model = Self { omega, terms };
        let is_valid = omega > 0.0
            && omega.is_finite()
            && model.persistence() < 1.0
            && (model.terms.iter()).all(|term| term.arch >= 0.0 && term.garch >= 0.0);
        is_valid.then_some(model).ok_or(FieldError::Parameters)
    }

    /// The model that gives every lag the same `a` and `b`.
    pub fn isotropic(omega: f64, arch: f64, garch: f64, lags: &[Lag]) -> Result<Self, FieldError> {
        Self::new(
            omega,
            lags.iter().map(|&lag| Term { lag, arch, garch }).collect(),
        )
    }

    /// `ω`, the least conditional variance.
    pub fn omega(&self) -> f64 {
        self.omega
    }

    /// The neighbours and their weights.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// `Σ(a + b)`: the nearer to 1, the longer a burst lasts.
    pub fn persistence(&self) -> f64 {
        self.terms.iter().map(|term| term.arch + term.garch).sum()
    }

    /// The variance of the innovations, `ω / (1 − Σ(a + b))`.
    pub fn unconditional_variance(&self) -> f64 {
        self.omega / (1.0 - self.persistence())
    }

    /// The conditional variances `h` of `innovations`.
    pub fn filter<T: NdFloat>(&self, innovations: ArrayView3<T>, border: T) -> Array3<T> {
        let squares = innovations.mapv(|innovation| innovation * innovation);
        self.propagate(self.omega, squares.view(), border)
    }

    /// The change in `h` that follows from a change in `e²`. The recursion is linear, so it is exact.
    pub fn response<T: NdFloat>(&self, change_in_squares: ArrayView3<T>) -> Array3<T> {
        self.propagate(0.0, change_in_squares, T::zero())
    }

    pub(super) fn propagate<T: NdFloat>(
        &self,
        constant: f64,
        squares: ArrayView3<T>,
        border: T,
    ) -> Array3<T> {
        let mut variances = Array3::from_elem(squares.dim(), recursion::cast(constant));
        let arch = self.terms.iter().map(|term| (term.lag, term.arch));
        recursion::add_lagged(&mut variances, squares, arch, border);
        recursion::feed_back(&mut variances, &self.terms, border);
        variances
    }

    /// Draws a field of `shape`, with the unconditional variance as its border.
    pub fn simulate(&self, shape: (usize, usize, usize), rng: &mut impl Rng) -> SimulatedField {
        let border = self.unconditional_variance();
        let mut innovations = Array3::<f64>::zeros(shape);
        let mut variances = Array3::zeros(shape);
        for site @ (layer, row, column) in ndarray::indices(shape) {
            let from_neighbour = |&Term { lag, arch, garch }: &Term| {
                if layer < lag.layers || row < lag.rows || column < lag.columns {
                    return (arch + garch) * border;
                }
                let neighbour = (layer - lag.layers, row - lag.rows, column - lag.columns);
                arch * innovations[neighbour].powi(2) + garch * variances[neighbour]
            };
            let variance = self.omega + self.terms.iter().map(from_neighbour).sum::<f64>();
            let shock: f64 = StandardNormal.sample(rng);
            variances[site] = variance;
            innovations[site] = variance.sqrt() * shock;
        }
        SimulatedField {
            innovations,
            variances,
        }
    }
}

/// One draw of a field.
#[derive(Debug, Clone)]
pub struct SimulatedField {
    /// `e`.
    pub innovations: Array3<f64>,
    /// `h`.
    pub variances: Array3<f64>,
}

pub(super) fn check_neighbourhood(lags: &[Lag]) -> Result<(), FieldError> {
    let is_valid = !lags.is_empty()
        && !lags.contains(&Lag::new(0, 0, 0))
        && (1..lags.len()).all(|index| !lags[..index].contains(&lags[index]));
    is_valid.then_some(()).ok_or(FieldError::Neighbourhood)
}
