//! Equation 16 over one region, as a function of ln λmin, the weights and Student's 1/ν.

use std::ops::Range;

use ndarray::{ArrayView2, s};
use num_complex::Complex32;

use super::fixed::Fixed;
use super::process::power;
use super::{Likelihood, Parameters};
use crate::Order;
use crate::likelihood::{
    Density, LANES, Layout, Model, Observations, Row, Sums, TAIL_BOUNDS, Task, sweep,
};
use crate::recursion::History;
use crate::solver::{Constraints, Evaluation};

/// The greatest Σμ + Σδ that a fit returns. Speech presses against the paper's strict bound of 1.
pub const MAX_PERSISTENCE: f64 = 0.9999;

/// How far ln λmin may lie from the log of the mean power: 150 dB, the range of `f32` samples.
const LEVEL_RANGE: f64 = 35.0;

/// A spectrum, the coefficients of it that count, and the model to judge them by.
#[derive(Clone, Copy)]
pub(super) struct Data<'a> {
    pub spectrum: ArrayView2<'a, Complex32>,
    pub presence: ArrayView2<'a, bool>,
    pub likelihood: Likelihood,
    pub order: Order,
}

/// Eight neighbouring bins, up to the last frame in which one of them counts.
struct Strip {
    powers: Vec<Row>,
    magnitudes: Vec<Row>,
    counted: Vec<u8>,
    /// The recursion's state on entry, with excesses in the place of variances.
    entry: Vec<Row>,
}

pub(super) struct Objective {
    layout: Layout,
    likelihood: Likelihood,
    strips: Vec<Strip>,
    /// The number of coefficients in the sum.
    pub count: usize,
    /// Their mean power.
    pub mean_power: f64,
}

impl Objective {
    /// The sum over some spectra, which share a model. In each, `histories` holds every bin's past
    /// at the first of `frames`.
    pub fn new(
        spectra: &[Data],
        frames: Range<usize>,
        bins: Range<usize>,
        histories: &[History],
    ) -> Self {
        let Data {
            likelihood, order, ..
        } = spectra[0];
        let layout = Layout {
            order,
            has_mean: false,
        };
        let mut strips = Vec::new();
        for &data in spectra {
            let frames = frames.start..frames.end.min(data.spectrum.nrows());
            strips.extend(
                (bins.clone().step_by(LANES))
                    .map(|first| first..bins.end.min(first + LANES))
                    .filter_map(|bins| Strip::new(data, layout, frames.clone(), bins, histories)),
            );
        }
        let (mut count, mut totals) = (0, [0.0; LANES]);
        for (powers, counted) in strips
            .iter()
            .flat_map(|strip| strip.powers.iter().zip(&strip.counted))
        {
            count += counted.count_ones() as usize;
            for lane in 0..LANES {
                totals[lane] += powers[lane] * f64::from(counted >> lane & 1);
            }
        }
        let mean_power = totals.iter().sum::<f64>() / count as f64;
        Self {
            layout,
            likelihood,
            strips,
            count,
            mean_power,
        }
    }

    /// The mean negative log-density. A change of scale only shifts it and ln λmin.
    pub fn evaluate(&self, point: &[f64]) -> Evaluation {
        let layout = self.layout;
        let level = Layout::LEVEL;
        let lambda_min = point[level].exp();
        let d_dlevel = [0, layout.first(level), layout.second(level, level)];

        // Equation 9 is equation 5 with the constant λmin·(1 − Σδ).
        let mut intercept = vec![0.0; layout.jet_len()];
        let delta_sum: f64 = layout.split_weights(point).1.iter().sum();
        for place in d_dlevel {
            intercept[place] = lambda_min * (1.0 - delta_sum);
        }
        for lag in 0..layout.order.variance_lags {
            let delta = layout.variance_weight(lag);
            intercept[layout.first(delta)] = -lambda_min;
            intercept[layout.second(delta, level)] = -lambda_min;
        }
        let density = match self.likelihood {
            Likelihood::Gaussian => Density::gaussian(2),
            Likelihood::Gamma => Density::complex_gamma(),
            Likelihood::Laplacian => Density::laplacian(2),
            Likelihood::StudentT => Density::student(2, point[layout.size()].recip()),
        };
        let model = Model {
            layout,
            point,
            intercept: &intercept,
            density,
        };

        let mut sums = Sums::new(layout);
        let mut state = Vec::new();
        for strip in &self.strips {
            state.clone_from(&strip.entry);
            for lag in 0..layout.order.variance_lags {
                for place in d_dlevel {
                    let row = &mut state[layout.past_variance(lag) + place];
                    *row = row.map(|excess| excess + lambda_min);
                }
            }
            let observations = Observations {
                values: &strip.powers,
                magnitudes: &strip.magnitudes,
                counted: &strip.counted,
            };
            sweep(
                &model,
                observations,
                &mut state,
                Task::Derivatives(&mut sums),
            );
        }
        sums.evaluation(&density)
    }

    /// Equation 10, with equal bounds for what is fixed.
    pub fn constraints(&self, fixed: &Fixed) -> Constraints {
        let level = self.mean_power.ln();
        let mut bounds = vec![(level - LEVEL_RANGE, level + LEVEL_RANGE)];
        bounds.resize(self.layout.size(), (0.0, f64::INFINITY));
        bounds.extend((self.likelihood == Likelihood::StudentT).then_some(TAIL_BOUNDS));
        let first_delta = self.layout.variance_weight(0);
        for (index, value) in [
            (Layout::LEVEL, fixed.lambda_min.map(f64::ln)),
            (self.layout.weights().start, fixed.mu),
            (first_delta, fixed.delta),
            (self.layout.size(), fixed.degrees_of_freedom.map(f64::recip)),
        ] {
            if let (Some(bounds), Some(value)) = (bounds.get_mut(index), value) {
                *bounds = (value, value);
            }
        }
        Constraints {
            bounds,
            capped: self.layout.weights(),
            cap: MAX_PERSISTENCE.max(fixed.persistence()),
        }
    }

    pub fn point(parameters: &Parameters, degrees_of_freedom: Option<f64>) -> Vec<f64> {
        let mut point = vec![parameters.lambda_min.ln()];
        point.extend(parameters.mu.iter().chain(&parameters.delta));
        point.extend(degrees_of_freedom.map(f64::recip));
        point
    }

    /// The inverse of [`Self::point`].
    pub fn parameters(&self, point: &[f64]) -> (Parameters, Option<f64>) {
        let (mu, delta) = self.layout.split_weights(point);
        let lambda_min = point[Layout::LEVEL].exp();
        let parameters = Parameters {
            lambda_min,
            mu: mu.to_vec(),
            delta: delta.to_vec(),
        };
        (
            parameters,
            point.get(self.layout.size()).map(|tail| tail.recip()),
        )
    }
}

impl Strip {
    /// `None` if nothing in it counts.
    fn new(
        data: Data,
        layout: Layout,
        frames: Range<usize>,
        bins: Range<usize>,
        histories: &[History],
    ) -> Option<Self> {
        let presence = data.presence.slice(s![frames.clone(), bins.clone()]);
        let mut counted: Vec<u8> = (presence.rows().into_iter())
            .map(|row| (0..row.len()).fold(0, |bits, lane| bits | u8::from(row[lane]) << lane))
            .collect();
        if frames.start == 0 {
            // Equation 15 is conditional on the first frame.
            *counted.first_mut()? = 0;
        }
        counted.truncate(counted.iter().rposition(|&bits| bits != 0)? + 1);

        let block = data
            .spectrum
            .slice(s![frames.start..frames.start + counted.len(), bins.clone()]);
        let magnitude = |x: Complex32| f64::from(x.re.abs()) + f64::from(x.im.abs());
        let magnitudes = match data.likelihood {
            Likelihood::Gamma | Likelihood::Laplacian => rows(block, magnitude),
            Likelihood::Gaussian | Likelihood::StudentT => Vec::new(),
        };

        let mut entry = vec![[0.0; LANES]; layout.state_len()];
        for (lane, history) in histories[bins].iter().enumerate() {
            for (lag, &power) in history.powers.iter().enumerate() {
                entry[layout.past_power(lag)][lane] = power;
            }
            for (lag, &excess) in history.variances.iter().enumerate() {
                entry[layout.past_variance(lag)][lane] = excess;
            }
        }
        Some(Self {
            powers: rows(block, power),
            magnitudes,
            counted,
            entry,
        })
    }
}

/// A measure of each coefficient of at most eight bins, with zeros in the spare lanes.
fn rows(block: ArrayView2<Complex32>, measure: impl Fn(Complex32) -> f64) -> Vec<Row> {
    (block.rows().into_iter())
        .map(|row| std::array::from_fn(|lane| row.get(lane).map_or(0.0, |&x| measure(x))))
        .collect()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::likelihood::assert_derivatives;
    use crate::spectral::{Prior, simulate};

    #[test]
    fn derivatives_match_finite_differences() {
        use Likelihood::*;
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(2);
        for (innovation_lags, variance_lags) in [(1, 1), (1, 0), (2, 3)] {
            let mu = vec![0.25; innovation_lags];
            let parameters = Parameters {
                lambda_min: 0.7,
                mu,
                delta: vec![0.1; variance_lags],
            };
            let spectrum = simulate(&parameters, Prior::Laplacian, (40, 11), &mut rng).unwrap();
            let presence = spectrum.mapv(|x| x.norm() > 0.3);
            let order = Order {
                innovation_lags,
                variance_lags,
            };
            let histories = vec![History::constant(order, 0.4); 11];
            for likelihood in [Gaussian, Gamma, Laplacian, StudentT] {
                let data = Data {
                    spectrum: spectrum.view(),
                    presence: presence.view(),
                    likelihood,
                    order,
                };
                let objective = Objective::new(&[data], 3..40, 1..11, &histories);
                let point = Objective::point(&parameters, (likelihood == StudentT).then_some(5.0));
                assert_derivatives(|point| objective.evaluate(point), &point);
            }
        }
    }
}
