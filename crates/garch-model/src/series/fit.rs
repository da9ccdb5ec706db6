//! A maximum-likelihood fit, and what can be said about its precision.

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::objective::Objective;
use super::search::best_optimum;
use super::{Innovations, Model, Parameters, Specification};
use crate::Error;
use crate::cholesky::Cholesky;
use crate::solver::dot;

/// As a share of the sample variance.
const COLLAPSED_VARIANCE: f64 = 1e-9;

/// A fitted series model. It displays as a summary, and serialises with its criteria and persistence.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// What was fitted.
    pub specification: Specification,
    /// The estimates, ready to filter and forecast.
    pub model: Model,
    /// From the inverse Hessian; right if the innovations have the assumed density.
    ///
    /// A parameter that is fixed or on a bound has none, and counts as known for the others. None has
    /// one if the Hessian is not positive definite.
    pub standard_errors: Parameters<Option<f64>>,
    /// From the sandwich H⁻¹·J·H⁻¹, where J sums the outer products of the observations' scores.
    pub robust_standard_errors: Parameters<Option<f64>>,
    /// With every constant, in nats.
    pub log_likelihood: f64,
    /// The length of the series.
    pub observation_count: usize,
    /// Whether the solver reached a constrained optimum.
    pub converged: bool,
    /// The constraints on which the optimum lies.
    pub active_constraints: Vec<ActiveConstraint>,
}

impl Fit {
    /// What to tell the user if the fit did not converge.
    pub fn failure(&self) -> Option<&'static str> {
        let text = "the fit did not converge; the estimates are the best that were found";
        (!self.converged).then_some(text)
    }

    /// Akaike's information criterion. Lower is better.
    pub fn aic(&self) -> f64 {
        2.0 * (self.specification.parameter_count() as f64 - self.log_likelihood)
    }

    /// Schwarz's Bayesian information criterion. Lower is better.
    pub fn bic(&self) -> f64 {
        crate::criterion::bic(
            self.log_likelihood,
            self.specification.parameter_count(),
            self.observation_count,
        )
    }
}

impl Serialize for Fit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let parameters = self.model.parameters();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("observations", &self.observation_count)?;
        map.serialize_entry("model", &self.specification)?;
        map.serialize_entry("params", parameters)?;
        map.serialize_entry("standard_errors", &self.standard_errors)?;
        map.serialize_entry("robust_standard_errors", &self.robust_standard_errors)?;
        map.serialize_entry("log_likelihood", &self.log_likelihood)?;
        map.serialize_entry("aic", &self.aic())?;
        map.serialize_entry("bic", &self.bic())?;
        map.serialize_entry("persistence", &parameters.persistence())?;
        map.serialize_entry("converged", &self.converged)?;
        map.serialize_entry("active_constraints", &self.active_constraints)?;
        map.end()
    }
}

/// A constraint that holds with equality. It displays and serialises as a short phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActiveConstraint {
    /// ω is at its floor, 1e-12 of the sample variance.
    Omega,
    /// The α of this lag, counted from 1, is zero.
    Alpha(usize),
    /// The β of this lag, counted from 1, is zero.
    Beta(usize),
    /// Σα + Σβ is [`MAX_PERSISTENCE`](super::MAX_PERSISTENCE).
    Persistence,
    /// ν is 2.05 or 500.
    Nu,
}

impl fmt::Display for ActiveConstraint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Omega => write!(f, "omega > 0"),
            Self::Alpha(lag) => write!(f, "alpha[{lag}] >= 0"),
            Self::Beta(lag) => write!(f, "beta[{lag}] >= 0"),
            Self::Persistence => write!(f, "persistence < 1"),
            Self::Nu => write!(f, "2.05 <= nu <= 500"),
        }
    }
}

impl Serialize for ActiveConstraint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Fits a model by maximum likelihood, with five or more observations for each parameter.
///
/// Scaling the series scales μ and ω and changes nothing else. Time and memory are linear in the
/// length. Values from a table or a data frame should first go through [`Raw::prepare`](super::Raw::prepare).
pub fn fit(series: &[f64], specification: &Specification) -> Result<Fit, Error> {
    let objective = Objective::new(series, *specification)?;
    let solution = best_optimum(&objective, series);
    let point = &solution.point;
    let constraints = objective.constraints();
    let on_bound: Vec<bool> = (0..point.len())
        .map(|index| constraints.is_on_bound(point, index))
        .collect();
    let [standard_errors, robust_standard_errors] = standard_errors(&objective, point, &on_bound);
    let model = Model::new(objective.parameters(point), specification.innovations)?;
    // Student's tails forgive a few values far out, so many equal ones can draw the variance to zero.
    if specification.innovations == Innovations::StudentT && on_bound[0] {
        let variances = model.filter(series, specification.start)?.variances;
        let least = COLLAPSED_VARIANCE * objective.scale.powi(2);
        if (1..series.len()).any(|t| variances[t] < least && series[t] == series[t - 1]) {
            return Err(Error::Collapse);
        }
    }
    Ok(Fit {
        specification: *specification,
        model,
        standard_errors,
        robust_standard_errors,
        log_likelihood: -(solution.cost + objective.scale.ln()) * series.len() as f64,
        observation_count: series.len(),
        converged: solution.converged,
        active_constraints: active_constraints(
            objective.name(&on_bound),
            constraints.is_on_cap(point),
        ),
    })
}

fn active_constraints(on_bound: Parameters<bool>, on_cap: bool) -> Vec<ActiveConstraint> {
    let mut all = vec![(ActiveConstraint::Omega, on_bound.omega)];
    all.extend((1..).map(ActiveConstraint::Alpha).zip(on_bound.alpha));
    all.extend((1..).map(ActiveConstraint::Beta).zip(on_bound.beta));
    all.push((ActiveConstraint::Persistence, on_cap));
    all.push((ActiveConstraint::Nu, on_bound.nu == Some(true)));
    all.into_iter()
        .filter_map(|(constraint, is_active)| is_active.then_some(constraint))
        .collect()
}

/// The classical and the robust standard errors.
fn standard_errors(
    objective: &Objective,
    point: &[f64],
    on_bound: &[bool],
) -> [Parameters<Option<f64>>; 2] {
    let size = point.len();
    let free: Vec<usize> = (0..size).filter(|&index| !on_bound[index]).collect();
    let hessian = objective
        .evaluate(point, &objective.constraints())
        .hessian
        .expect("a series has a Hessian");
    let products = objective.score_products(point);
    let mut variances = [vec![None; size], vec![None; size]];
    if let Some(factor) = Cholesky::new(free.len(), |i, j| hessian[free[i] * size + free[j]]) {
        for (position, &index) in free.iter().enumerate() {
            let column = factor.solve(
                free.iter()
                    .map(|&other| f64::from(other == index))
                    .collect(),
            );
            let product_row = |&i: &usize| {
                free.iter()
                    .zip(&column)
                    .map(|(&j, c)| products[i * size + j] * c)
                    .sum()
            };
            let filling: Vec<f64> = free.iter().map(product_row).collect();
            variances[0][index] = Some(column[position]);
            variances[1][index] = Some(dot(&column, &filling));
        }
    }
    variances.map(|variances| {
        let error = |variance: Option<f64>| variance.map(|v| (v / objective.length as f64).sqrt());
        let scaled = objective.name(&variances.into_iter().map(error).collect::<Vec<_>>());
        // Back from the solver's units, by the delta method.
        Parameters {
            mu: scaled.mu.map(|error| error * objective.scale),
            omega: scaled.omega.map(|error| error * objective.scale.powi(2)),
            nu: scaled
                .nu
                .map(|error| error.map(|error| error / point[size - 1].powi(2))),
            ..scaled
        }
    })
}
