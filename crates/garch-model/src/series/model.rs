//! A series model with known parameters: simulate, filter, forecast.

use std::f64::consts::FRAC_1_SQRT_2;

use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal, StudentT};
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Laplace, Normal, StudentsT};

use super::{Innovations, Start};
use crate::recursion::{History, validate_weights};
use crate::{Error, Order};

/// Steps that a simulation discards, so that it forgets its start.
const BURN_IN: usize = 1000;

/// One value for each parameter: the estimates themselves, or their standard errors.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Parameters<T = f64> {
    /// μ, the mean.
    pub mu: T,
    /// ω, the variance's constant (κ in equation 5).
    pub omega: T,
    /// αᵢ, the weights of past squared innovations, the latest first.
    pub alpha: Vec<T>,
    /// βⱼ, the weights of past variances, the latest first.
    pub beta: Vec<T>,
    /// ν, the degrees of freedom of Student-t innovations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nu: Option<T>,
}

impl<T: Copy> Parameters<T> {
    /// Each value beside its name: `mu`, `omega`, `alpha[1]`, …, `beta[1]`, …, `nu`.
    pub fn named(&self) -> Vec<(String, T)> {
        let mut named = vec![("mu".to_owned(), self.mu), ("omega".to_owned(), self.omega)];
        for (name, weights) in [("alpha", &self.alpha), ("beta", &self.beta)] {
            named.extend(
                (1..)
                    .zip(weights)
                    .map(|(lag, &weight)| (format!("{name}[{lag}]"), weight)),
            );
        }
        named.extend(self.nu.map(|nu| ("nu".to_owned(), nu)));
        named
    }
}

impl Parameters {
    /// Σα + Σβ. The variance has a finite mean if this is under 1.
    pub fn persistence(&self) -> f64 {
        self.alpha.iter().chain(&self.beta).sum()
    }

    /// ω/(1 − Σα − Σβ), to which forecasts tend; `None` unless the model is stationary.
    pub fn unconditional_variance(&self) -> Option<f64> {
        (self.persistence() < 1.0).then(|| self.omega / (1.0 - self.persistence()))
    }

    fn history(&self, variance: f64) -> History {
        let order = Order {
            innovation_lags: self.alpha.len(),
            variance_lags: self.beta.len(),
        };
        History::constant(order, variance)
    }

    /// Equation 5.
    fn next_variance(&self, history: &History) -> f64 {
        self.omega + history.weighted_sum(&self.alpha, &self.beta)
    }
}

/// Valid parameters, with the density of the innovations.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    parameters: Parameters,
    innovations: Innovations,
}

impl Model {
    /// Checks the parameters. They need not be stationary.
    pub fn new(parameters: Parameters, innovations: Innovations) -> Result<Self, Error> {
        validate_weights(parameters.omega, [&parameters.alpha, &parameters.beta])?;
        if !parameters.mu.is_finite() {
            return Err(Error::Parameters("the mean must be finite"));
        }
        match (innovations, parameters.nu) {
            (Innovations::StudentT, Some(nu)) if nu > 2.0 && nu.is_finite() => {}
            (Innovations::Gaussian | Innovations::Laplacian, None) => {}
            _ => {
                return Err(Error::Parameters(
                    "Student-t innovations, and no others, take a finite nu above 2",
                ));
            }
        }
        Ok(Self {
            parameters,
            innovations,
        })
    }

    /// The model's parameters.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// Draws a series, after a burn-in of 1,000 steps.
    pub fn simulate(&self, length: usize, rng: &mut impl Rng) -> Vec<f64> {
        let parameters = &self.parameters;
        let mut history = parameters.history(parameters.omega);
        let step = |_| {
            let variance = parameters.next_variance(&history);
            let residual = variance.sqrt() * self.draw_innovation(rng);
            history.push(residual * residual, variance);
            parameters.mu + residual
        };
        let mut series: Vec<f64> = (0..BURN_IN + length).map(step).collect();
        series.drain(..BURN_IN);
        series
    }

    fn draw_innovation(&self, rng: &mut impl Rng) -> f64 {
        match (self.parameters.nu, self.innovations) {
            (Some(nu), _) => {
                student_scale(nu) * rng.sample(StudentT::new(nu).expect("nu is above 2"))
            }
            (None, Innovations::Laplacian) => {
                FRAC_1_SQRT_2 * (rng.sample::<f64, _>(Exp1) - rng.sample::<f64, _>(Exp1))
            }
            (None, _) => rng.sample(StandardNormal),
        }
    }

    /// The value below which an innovation z(t) falls with the given probability; NaN unless that
    /// lies strictly between 0 and 1.
    pub fn innovation_quantile(&self, probability: f64) -> f64 {
        if !(probability > 0.0 && probability < 1.0) {
            return f64::NAN;
        }
        let valid = "the scale and nu are positive";
        match (self.parameters.nu, self.innovations) {
            (Some(nu), _) => StudentsT::new(0.0, student_scale(nu), nu)
                .expect(valid)
                .inverse_cdf(probability),
            (None, Innovations::Laplacian) => Laplace::new(0.0, FRAC_1_SQRT_2)
                .expect(valid)
                .inverse_cdf(probability),
            (None, _) => Normal::standard().inverse_cdf(probability),
        }
    }

    /// Runs the recursion over a series.
    pub fn filter(&self, series: &[f64], start: Start) -> Result<Filtered, Error> {
        validate_series(series, 1)?;
        let parameters = &self.parameters;
        let mut history = parameters.history(start.variance(series, parameters.mu)?);
        let (variances, standardized_residuals) = (series.iter())
            .map(|value| {
                let variance = parameters.next_variance(&history);
                let residual = value - parameters.mu;
                history.push(residual * residual, variance);
                (variance, residual / variance.sqrt())
            })
            .unzip();
        Ok(Filtered {
            variances,
            standardized_residuals,
            parameters: parameters.clone(),
            history,
        })
    }
}

/// The scale at which Student's t has variance 1.
fn student_scale(nu: f64) -> f64 {
    ((nu - 2.0) / nu).sqrt()
}

pub(super) fn validate_series(series: &[f64], needed: usize) -> Result<(), Error> {
    if let Some(index) = series.iter().position(|value| !value.is_finite()) {
        return Err(Error::NotFinite(index));
    }
    if series.len() < needed {
        return Err(Error::TooShort {
            length: series.len(),
            needed,
        });
    }
    Ok(())
}

/// A series as a model sees it.
#[derive(Clone, Debug)]
pub struct Filtered {
    /// h(t), the variance of each observation given those before it.
    pub variances: Vec<f64>,
    /// z(t) = (y(t) − μ)/√h(t).
    pub standardized_residuals: Vec<f64>,
    parameters: Parameters,
    history: History,
}

impl Filtered {
    /// The expected variances 1, 2, … steps after the last observation, without end.
    pub fn forecast(&self) -> impl Iterator<Item = f64> {
        let mut history = self.history.clone();
        std::iter::repeat_with(move || {
            let variance = self.parameters.next_variance(&history);
            // The expectation of a future ε² is its variance.
            history.push(variance, variance);
            variance
        })
    }
}
