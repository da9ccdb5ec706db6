//! The places of the parameters, the data that a likelihood runs over, and the sums that it gives.

use super::density::Density;
use crate::Order;
use crate::solver::Evaluation;

pub(crate) const LANES: usize = 8;

/// One value for each of the sequences that run side by side.
pub(crate) type Row = [f64; LANES];

/// The order of the parameters: the level (ω or ln λmin), the weights of past powers, those of past
/// variances, then the mean if there is one. Student's 1/ν follows, outside the jets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Layout {
    pub order: Order,
    /// True for a real series; false for complex coefficients, which are given as powers.
    pub has_mean: bool,
}

impl Layout {
    pub const LEVEL: usize = 0;

    pub const fn power_weight(self, lag: usize) -> usize {
        1 + lag
    }

    pub const fn variance_weight(self, lag: usize) -> usize {
        1 + self.order.innovation_lags + lag
    }

    pub const fn weights(self) -> std::ops::Range<usize> {
        1..self.mean()
    }

    pub const fn mean(self) -> usize {
        1 + self.order.weight_count()
    }

    /// The number of parameters on which a variance depends.
    pub const fn size(self) -> usize {
        self.mean() + self.has_mean as usize
    }

    /// The place in a jet of the derivative by parameter `i`.
    pub const fn first(self, i: usize) -> usize {
        1 + i
    }

    /// The place in a jet of the second derivative by parameters `i` and `j`.
    pub const fn second(self, i: usize, j: usize) -> usize {
        let (row, column) = if i < j { (j, i) } else { (i, j) };
        1 + self.size() + row * (row + 1) / 2 + column
    }

    pub const fn jet_len(self) -> usize {
        self.second(self.size(), 0)
    }

    /// The place in a state of a past variance's jet.
    pub const fn past_variance(self, lag: usize) -> usize {
        lag * self.jet_len()
    }

    /// The place in a state of a past power, which its two derivatives by the mean follow.
    pub const fn past_power(self, lag: usize) -> usize {
        self.past_variance(self.order.variance_lags) + 3 * lag
    }

    pub const fn state_len(self) -> usize {
        self.past_power(self.order.innovation_lags)
    }

    /// The weights of past powers and of past variances at `point`.
    pub fn split_weights<T>(self, point: &[T]) -> (&[T], &[T]) {
        point[self.weights()].split_at(self.order.innovation_lags)
    }
}

/// A model at one point of its parameter space.
pub(crate) struct Model<'a> {
    pub layout: Layout,
    pub point: &'a [f64],
    /// The jet of the recursion's constant term.
    pub intercept: &'a [f64],
    pub density: Density,
}

/// Consecutive observations of eight sequences.
#[derive(Clone, Copy)]
pub(crate) struct Observations<'a> {
    /// The samples of a series, or the powers |X|² of coefficients.
    pub values: &'a [Row],
    /// |Re X| + |Im X|, where the density of coefficients needs it; otherwise empty.
    pub magnitudes: &'a [Row],
    /// A bit for each lane: whether that observation enters the likelihood.
    pub counted: &'a [u8],
}

/// Sums over the counted observations, with derivatives by ν in the place after the jets' last.
pub(crate) struct Sums {
    pub(super) count: f64,
    pub(super) cost: f64,
    pub(super) gradient: Vec<f64>,
    /// The lower triangle of a square matrix, row by row.
    pub(super) matrix: Vec<f64>,
}

impl Sums {
    pub fn new(layout: Layout) -> Self {
        let size = layout.size() + 1;
        Self {
            count: 0.0,
            cost: 0.0,
            gradient: vec![0.0; size],
            matrix: vec![0.0; size * size],
        }
    }

    /// The mean cost of an observation with its derivatives, after [`Task::Derivatives`].
    pub fn evaluation(&self, density: &Density) -> Evaluation {
        let mut hessian = self.mean_matrix(density);
        let mut gradient: Vec<f64> = self.gradient.iter().map(|sum| sum / self.count).collect();
        let d_dfreedom = gradient.pop().unwrap_or_default();
        if let (Some(freedom), Some(corner)) = (density.degrees_of_freedom(), hessian.last_mut()) {
            gradient.push(-freedom.powi(2) * d_dfreedom);
            *corner += 2.0 * freedom.powi(3) * d_dfreedom;
        }
        Evaluation {
            cost: self.cost / self.count,
            gradient,
            hessian: Some(hessian),
        }
    }

    /// The full matrix divided by the count, with ν changed to 1/ν, or dropped if there is none.
    pub fn mean_matrix(&self, density: &Density) -> Vec<f64> {
        let stride = self.gradient.len();
        let mut factors = vec![1.0; stride - 1];
        factors.extend(density.degrees_of_freedom().map(|freedom| -freedom.powi(2)));
        let size = factors.len();
        let entry = |i: usize, j: usize| {
            self.matrix[i.max(j) * stride + i.min(j)] * factors[i] * factors[j] / self.count
        };
        (0..size * size)
            .map(|index| entry(index / size, index % size))
            .collect()
    }
}

/// Asserts that an objective's derivatives match central differences.
#[cfg(test)]
pub(crate) fn assert_derivatives(evaluate: impl Fn(&[f64]) -> Evaluation, point: &[f64]) {
    // The step balances truncation (step²) against rounding (1e-16 / step).
    const STEP: f64 = 1e-6;
    let exact = evaluate(point);
    let hessian = exact.hessian.unwrap();
    let assert_near = |exact: f64, above: f64, below: f64, what: String| {
        let numeric = (above - below) / (2.0 * STEP);
        assert!(
            (exact - numeric).abs() < 1e-6 * (1.0 + exact.abs()),
            "{what}: {exact} {numeric}"
        );
    };
    for i in 0..point.len() {
        let [above, below] = [STEP, -STEP].map(|step| {
            let mut moved = point.to_vec();
            moved[i] += step;
            evaluate(&moved)
        });
        assert_near(
            exact.gradient[i],
            above.cost,
            below.cost,
            format!("gradient {i}"),
        );
        for j in 0..point.len() {
            let entry = hessian[i * point.len() + j];
            assert_near(
                entry,
                above.gradient[j],
                below.gradient[j],
                format!("Hessian {i} {j}"),
            );
        }
    }
}
