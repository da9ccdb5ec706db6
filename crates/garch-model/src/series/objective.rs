//! The cost that a fit to a series minimises, with its constraints.

use std::cell::RefCell;

use super::model::validate_series;
use super::specification::mean_of;
use super::{Innovations, Mean, Parameters, Specification, Start};
use crate::likelihood::{Density, Lagged, Layout, Stretches, Sums, TAIL_BOUNDS, Task, Wanted};
use crate::solver::{Constraints, Evaluation, Solution, minimize};
use crate::{Error, Order};

/// The greatest Σα + Σβ that a fit returns.
pub const MAX_PERSISTENCE: f64 = 1.0 - 1e-9;
/// In nats per observation; it leaves a parameter within about 1e-7 of its standard deviation.
pub(super) const TOLERANCE: f64 = 1e-15;

const LEAST_OBSERVATIONS_PER_PARAMETER: usize = 5;
/// The least ω, as a share of the sample variance.
const LEAST_OMEGA: f64 = 1e-12;
/// Past this length the adjoint method's signals leave the cache, and jets win at up to four lags.
const LONG_SERIES_LEN: usize = 30_000;

/// The scaled series, in the form that is fastest for its length and the model's order.
enum Values {
    Jets(Stretches),
    Adjoint {
        series: Vec<f64>,
        scratch: RefCell<Vec<f64>>,
    },
}

/// The mean negative log-density of a series scaled to unit variance about its centre.
pub(super) struct Objective {
    pub specification: Specification,
    pub layout: Layout,
    values: Values,
    pub length: usize,
    pub centre: f64,
    pub scale: f64,
    /// The starting variance, unless it moves with the mean.
    fixed_start: Option<f64>,
}

impl Objective {
    pub fn new(series: &[f64], specification: Specification) -> Result<Self, Error> {
        specification.order.validate()?;
        validate_series(
            series,
            LEAST_OBSERVATIONS_PER_PARAMETER * specification.parameter_count(),
        )?;
        if series.iter().all(|&value| value == series[0]) {
            return Err(Error::Constant(series[0]));
        }
        let centre = match specification.mean {
            Mean::Constant => mean_of(series, |value| value),
            Mean::Zero => 0.0,
        };
        let variance = Start::SampleVariance.variance(series, centre)?;
        if !(1e-200..1e200).contains(&variance) {
            return Err(Error::Scale);
        }
        let fixed_start = match specification.start {
            Start::SampleVariance => None,
            start => Some(start.variance(series, centre)? / variance),
        };
        let scale = variance.sqrt();
        let layout = Layout {
            order: specification.order,
            has_mean: true,
        };
        let scaled = |value: &f64| (value - centre) / scale;
        let lag_count = specification.order.weight_count();
        let values = if specification.order == Order::default()
            || (lag_count <= 4 && series.len() > LONG_SERIES_LEN)
        {
            Values::Jets(Stretches::new(layout, series, scaled))
        } else {
            Values::Adjoint {
                series: series.iter().map(scaled).collect(),
                scratch: RefCell::default(),
            }
        };
        Ok(Self {
            specification,
            layout,
            values,
            length: series.len(),
            centre,
            scale,
            fixed_start,
        })
    }

    pub fn cost(&self, point: &[f64]) -> f64 {
        self.sum(point, Wanted::Cost)
            .evaluation(&self.density(point))
            .cost
    }

    /// The derivatives are exact for the parameters that are free to move under the constraints.
    pub fn evaluate(&self, point: &[f64], constraints: &Constraints) -> Evaluation {
        self.sum(point, Wanted::Derivatives(&constraints.bounds))
            .evaluation(&self.density(point))
    }

    /// The local minimum below `start`.
    pub fn minimize(&self, start: &[f64], constraints: &Constraints, tolerance: f64) -> Solution {
        minimize(
            |point| self.evaluate(point, constraints),
            start,
            constraints,
            tolerance,
        )
    }

    /// The mean outer product of the observations' gradients.
    pub fn score_products(&self, point: &[f64]) -> Vec<f64> {
        self.sum(point, Wanted::Scores)
            .mean_matrix(&self.density(point))
    }

    fn density(&self, point: &[f64]) -> Density {
        match self.specification.innovations {
            Innovations::Gaussian => Density::gaussian(1),
            Innovations::Laplacian => Density::laplacian(1),
            Innovations::StudentT => Density::student(1, point[self.layout.size()].recip()),
        }
    }

    fn sum(&self, point: &[f64], wanted: Wanted) -> Sums {
        let (layout, density) = (self.layout, self.density(point));
        // The scaled series has mean 0 and variance 1, so the mean of (y − μ)² is 1 + μ².
        let mean = point[layout.mean()];
        let moving_start = [1.0 + mean * mean, 2.0 * mean, 2.0];
        let start = (self.fixed_start).map_or(moving_start, |start| [start, 0.0, 0.0]);
        match (&self.values, wanted) {
            (Values::Jets(stretches), Wanted::Scores) => {
                stretches.sum(point, density, start, |sums| Task::Scores(sums))
            }
            (Values::Jets(stretches), _) => {
                stretches.sum(point, density, start, |sums| Task::Derivatives(sums))
            }
            (Values::Adjoint { series, scratch }, _) => {
                let model = Lagged {
                    series,
                    layout,
                    point,
                    density,
                    start,
                };
                model.sum(wanted, &mut scratch.borrow_mut())
            }
        }
    }

    /// The constraints under equation 5.
    pub fn constraints(&self) -> Constraints {
        let mut bounds = vec![(LEAST_OMEGA, f64::INFINITY)];
        bounds.resize(self.layout.mean(), (0.0, f64::INFINITY));
        bounds.push(match self.specification.mean {
            Mean::Constant => (f64::NEG_INFINITY, f64::INFINITY),
            Mean::Zero => (0.0, 0.0),
        });
        bounds.extend(
            (self.specification.innovations == Innovations::StudentT).then_some(TAIL_BOUNDS),
        );
        Constraints {
            bounds,
            capped: self.layout.weights(),
            cap: MAX_PERSISTENCE,
        }
    }

    /// The parameters at `point`, in the units of the series.
    pub fn parameters(&self, point: &[f64]) -> Parameters {
        let scaled = self.name(point);
        Parameters {
            mu: self.centre + self.scale * scaled.mu,
            omega: self.scale.powi(2) * scaled.omega,
            nu: scaled.nu.map(f64::recip),
            ..scaled
        }
    }

    /// The inverse of [`Self::parameters`].
    pub fn point(&self, parameters: &Parameters) -> Vec<f64> {
        let mut point = vec![parameters.omega / self.scale.powi(2)];
        point.extend(parameters.alpha.iter().chain(&parameters.beta));
        point.push((parameters.mu - self.centre) / self.scale);
        point.extend(parameters.nu.map(f64::recip));
        point
    }

    /// Sorts values in the solver's order into their fields.
    pub fn name<T: Copy>(&self, values: &[T]) -> Parameters<T> {
        let (alpha, beta) = self.layout.split_weights(values);
        Parameters {
            mu: values[self.layout.mean()],
            omega: values[Layout::LEVEL],
            alpha: alpha.to_vec(),
            beta: beta.to_vec(),
            nu: values.get(self.layout.size()).copied(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::likelihood::assert_derivatives;

    #[test]
    fn derivatives_match_finite_differences() {
        let series: Vec<f64> = (0..1501)
            .map(|t| f64::from(t * t).sin().powi(3) + 0.2)
            .collect();
        for (innovation_lags, variance_lags) in [(1, 1), (2, 0), (2, 3), (1, 20)] {
            for innovations in [Innovations::Gaussian, Innovations::StudentT] {
                for (start, beta_sum) in [
                    (Start::SampleVariance, 0.5),
                    (Start::Backcast, 0.0),
                    (Start::SampleVariance, 0.9),
                ] {
                    let order = Order {
                        innovation_lags,
                        variance_lags,
                    };
                    let specification = Specification {
                        order,
                        innovations,
                        start,
                        mean: Mean::Constant,
                    };
                    let objective = Objective::new(&series, specification).unwrap();
                    let mut point = vec![0.4];
                    point.extend(vec![0.04; innovation_lags]);
                    point.extend(vec![
                        (beta_sum + 1e-4) / variance_lags as f64;
                        variance_lags
                    ]);
                    point.push(0.3);
                    point.extend((innovations == Innovations::StudentT).then_some(0.2));
                    let constraints = objective.constraints();
                    assert_derivatives(|point| objective.evaluate(point, &constraints), &point);
                }
            }
        }
    }

    #[test]
    fn the_adjoint_method_agrees_with_jets() {
        let series: Vec<f64> = (0..203).map(|t| f64::from(t * t).sin().powi(3)).collect();
        for (innovations, point) in [
            (Innovations::Gaussian, &[0.4, 0.1, 0.05, 0.5, 0.3, 0.3][..]),
            (Innovations::Laplacian, &[0.4, 0.3, 0.1, 0.01, 0.01, -0.1]),
            (
                Innovations::StudentT,
                &[0.01, 0.01, 0.01, 0.07, 0.9, 0.3, 0.2],
            ),
        ] {
            let order = Order {
                innovation_lags: 2,
                variance_lags: 2,
            };
            let specification = Specification {
                order,
                innovations,
                ..Specification::default()
            };
            let adjoint = Objective::new(&series, specification).unwrap();
            let scaled = |y: &f64| (y - adjoint.centre) / adjoint.scale;
            let jets = Objective {
                values: Values::Jets(Stretches::new(adjoint.layout, &series, scaled)),
                ..adjoint
            };
            let [expected, found] = [jets, adjoint].map(|objective| {
                let at = objective.evaluate(point, &objective.constraints());
                let costs = vec![at.cost, objective.cost(point)];
                [
                    costs,
                    at.gradient,
                    at.hessian.unwrap(),
                    objective.score_products(point),
                ]
                .concat()
            });
            // Only rounding differs.
            for (expected, found) in expected.into_iter().zip(found) {
                assert!((expected - found).abs() < 1e-10 * (1.0 + expected.abs()));
            }
        }
    }
}
