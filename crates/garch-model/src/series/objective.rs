//! The likelihood of a series, computed on eight stretches of it at once.
//!
//! The recursion is sequential, but it forgets. Each stretch therefore gets its starting state from
//! a run over the end of the stretch before, long enough that the older past is below rounding
//! error. For a model that remembers more than a stretch, [`chain_lanes`] adds the older past.

use super::carry::chain_lanes;
use super::model::validate_series;
use super::specification::mean_of;
use super::{Innovations, MAX_PERSISTENCE, Mean, Parameters, Specification, Start};
use crate::Error;
use crate::likelihood::{
    Density, LANES, Layout, Model, Observations, Row, Sums, TAIL_BOUNDS, Task, sweep,
};
use crate::solver::{Constraints, Evaluation};

const LEAST_OBSERVATIONS_PER_PARAMETER: usize = 5;
/// The least ω, as a share of the sample variance.
const LEAST_OMEGA: f64 = 1e-12;
/// A past that has decayed by e⁻⁵⁰ (2e-22) is forgotten, even in second derivatives.
const FORGOTTEN_NEPERS: f64 = 50.0;

/// The mean negative log-density of a series scaled to unit variance about its centre.
pub(super) struct Objective {
    pub specification: Specification,
    pub layout: Layout,
    /// Lane k holds the k-th eighth of the series.
    values: Vec<Row>,
    counted: Vec<u8>,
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
        let stretch = series.len().div_ceil(LANES);
        let row = |time: usize| {
            let values = std::array::from_fn(|lane| {
                series
                    .get(lane * stretch + time)
                    .map_or(0.0, |value| (value - centre) / scale)
            });
            let is_counted = |lane: &usize| lane * stretch + time < series.len();
            (
                values,
                (0..LANES)
                    .filter(is_counted)
                    .map(|lane| 1_u8 << lane)
                    .sum::<u8>(),
            )
        };
        let (values, counted) = (0..stretch).map(row).unzip();
        let layout = Layout {
            order: specification.order,
            has_mean: true,
        };
        Ok(Self {
            specification,
            layout,
            values,
            counted,
            length: series.len(),
            centre,
            scale,
            fixed_start,
        })
    }

    pub fn evaluate(&self, point: &[f64]) -> Evaluation {
        self.sum(point, |sums| Task::Derivatives(sums))
            .evaluation(&self.density(point))
    }

    /// The mean outer product of the observations' gradients.
    pub fn score_products(&self, point: &[f64]) -> Vec<f64> {
        self.sum(point, |sums| Task::Scores(sums))
            .mean_matrix(&self.density(point))
    }

    fn density(&self, point: &[f64]) -> Density {
        match self.specification.innovations {
            Innovations::Gaussian => Density::gaussian(1),
            Innovations::Laplacian => Density::laplacian(1),
            Innovations::StudentT => Density::student(1, point[self.layout.size()].recip()),
        }
    }

    fn sum(&self, point: &[f64], task: fn(&mut Sums) -> Task) -> Sums {
        let layout = self.layout;
        let mut intercept = vec![0.0; layout.jet_len()];
        intercept[0] = point[Layout::LEVEL];
        intercept[layout.first(Layout::LEVEL)] = 1.0;
        let model = Model {
            layout,
            point,
            intercept: &intercept,
            density: self.density(point),
        };
        let last_rows = |count: usize| {
            let first = self.values.len() - count;
            Observations {
                values: &self.values[first..],
                magnitudes: &[],
                counted: &self.counted[first..],
            }
        };

        let start = self.starting_state(point[layout.mean()]);
        let mut state: Vec<Row> = start.iter().map(|&value| [value; LANES]).collect();
        let stretch = self.values.len();
        let (alpha, beta) = layout.split_weights(point);
        let memory = self.memory(point);
        let needs_chaining = memory > stretch && !beta.is_empty();
        let mut lead = if needs_chaining { alpha.len() } else { memory };
        while lead > 0 {
            let count = (lead - 1) % stretch + 1;
            sweep(&model, last_rows(count), &mut state, Task::Advance);
            for (row, &first) in state.iter_mut().zip(&start) {
                row.copy_within(..LANES - 1, 1);
                row[0] = first;
            }
            lead -= count;
        }
        if needs_chaining {
            let mut ends = state.clone();
            sweep(&model, last_rows(stretch), &mut ends, Task::Advance);
            chain_lanes(layout, beta, stretch, &mut state, &ends);
        }
        let mut sums = Sums::new(layout);
        sweep(&model, last_rows(stretch), &mut state, task(&mut sums));
        sums
    }

    fn starting_state(&self, mean: f64) -> Vec<f64> {
        let layout = self.layout;
        // The scaled series has mean 0 and variance 1, so the mean of (y − μ)² is 1 + μ².
        let jet = self
            .fixed_start
            .map_or([1.0 + mean * mean, 2.0 * mean, 2.0], |start| {
                [start, 0.0, 0.0]
            });
        let places = [
            0,
            layout.first(layout.mean()),
            layout.second(layout.mean(), layout.mean()),
        ];
        let mut state = vec![0.0; layout.state_len()];
        for (degree, value) in jet.into_iter().enumerate() {
            for lag in 0..layout.order.variance_lags {
                state[layout.past_variance(lag) + places[degree]] = value;
            }
            for lag in 0..layout.order.innovation_lags {
                state[layout.past_power(lag) + degree] = value;
            }
        }
        state
    }

    /// The number of steps after which the state no longer depends on where it began.
    fn memory(&self, point: &[f64]) -> usize {
        let (alpha, beta) = self.layout.split_weights(point);
        // An error shrinks by Σβ or more in each `beta.len()` steps; a derivative adds a round.
        let rounds = FORGOTTEN_NEPERS / beta.iter().sum::<f64>().ln().abs() + 3.0;
        alpha
            .len()
            .saturating_add((rounds.ceil() * beta.len() as f64) as usize)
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
    use crate::Order;
    use crate::likelihood::assert_derivatives;

    #[test]
    fn derivatives_match_finite_differences() {
        let series: Vec<f64> = (0..1501)
            .map(|t| f64::from(t * t).sin().powi(3) + 0.2)
            .collect();
        for (innovation_lags, variance_lags) in [(1, 1), (2, 0), (2, 3)] {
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
                        (beta_sum + 1e-5) / variance_lags as f64;
                        variance_lags
                    ]);
                    point.push(0.3);
                    point.extend((innovations == Innovations::StudentT).then_some(0.2));
                    assert_derivatives(|point| objective.evaluate(point), &point);
                }
            }
        }
    }
}
