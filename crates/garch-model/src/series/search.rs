//! The search for the highest peak of a series' likelihood.
//!
//! A long, well-behaved series has one peak. A short one, or one with outliers, often has several,
//! on different edges of the constraints.

use super::objective::Objective;
use super::specification::mean_of;
use super::{Innovations, Mean};
use crate::solver::{Constraints, Solution, minimize};

/// In nats per observation; it leaves a parameter within about 1e-7 of its standard deviation.
const TOLERANCE: f64 = 1e-15;
/// Enough to tell peaks apart, in nats per observation.
const ROUGH_TOLERANCE: f64 = 1e-9;

/// Starting values of (Σα, Σβ) that are always tried.
const FIRST_STARTS: [(f64, f64); 3] = [(0.1, 0.8), (0.02, 0.97), (0.3, 0.1)];
/// Those that are tried if the first disagree or end on an edge.
const FURTHER_STARTS: [(f64, f64); 12] = [
    (0.0, 0.9999),
    (0.0, 0.995),
    (0.0, 0.97),
    (0.0, 0.85),
    (0.003, 0.99),
    (0.01, 0.5),
    (0.02, 0.0),
    (0.05, 0.9),
    (0.2, 0.78),
    (0.3, 0.5),
    (0.6, 0.39),
    (0.95, 0.0),
];

/// The best of the local optima reached from several starts.
pub(super) fn best_optimum(objective: &Objective, series: &[f64]) -> Solution {
    let constraints = objective.constraints();
    let specification = objective.specification;
    let has_kinks =
        (specification.innovations, specification.mean) == (Innovations::Laplacian, Mean::Constant);
    // Across a kink the slope jumps by about 3/n, which promises a gain that is not there.
    let kink_gain = if has_kinks {
        10.0 / (series.len() as f64).powi(2)
    } else {
        0.0
    };
    let tolerance = ROUGH_TOLERANCE.max(kink_gain);
    let descend = |start: Vec<f64>| {
        minimize(
            |point| objective.evaluate(point),
            &start,
            &constraints,
            tolerance,
        )
    };

    let first_starts = FIRST_STARTS.map(|sums| starting_point(objective, sums, 1.0, (0, 0)));
    let mut optima = Vec::from(first_starts.map(descend));
    let is_doubtful = |optimum: &Solution| {
        let on_edge = constraints.is_on_cap(&optimum.point)
            || (0..objective.layout.mean())
                .any(|index| constraints.is_on_bound(&optimum.point, index));
        on_edge || !optimum.converged || (optimum.cost - optima[0].cost).abs() > 10.0 * tolerance
    };
    if optima.iter().any(is_doubtful) {
        optima.extend(further_starts(objective, series).into_iter().map(descend));
    }
    let best = optima
        .into_iter()
        .min_by(|a, b| a.cost.total_cmp(&b.cost))
        .expect("there are starts");
    if has_kinks {
        polish_across_kinks(objective, best, constraints)
    } else {
        minimize(
            |point| objective.evaluate(point),
            &best.point,
            &constraints,
            TOLERANCE,
        )
    }
}

fn further_starts(objective: &Objective, series: &[f64]) -> Vec<Vec<f64>> {
    // Outliers inflate the sample variance, but hardly the mean absolute step.
    let steps: Vec<f64> = series.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let calm_variance =
        (mean_of(&steps, f64::abs) / objective.scale).powi(2) * std::f64::consts::FRAC_PI_4;
    let order = objective.specification.order;
    let mut lags = vec![(0, 0)];
    lags.extend((1..order.innovation_lags).map(|lag| (lag, 0)));
    lags.extend((1..order.variance_lags).map(|lag| (0, lag)));
    let mut starts = Vec::new();
    for lags in lags {
        for sums in FURTHER_STARTS {
            let start = starting_point(objective, sums, calm_variance, lags);
            if !starts.contains(&start) {
                starts.push(start);
            }
        }
    }
    starts
}

/// A point with the given unconditional variance, and all of each sum of weights on one lag.
fn starting_point(
    objective: &Objective,
    (alpha, beta): (f64, f64),
    variance: f64,
    (innovation_lag, variance_lag): (usize, usize),
) -> Vec<f64> {
    let layout = objective.layout;
    let mut point = vec![0.0; layout.size()];
    point[layout.power_weight(innovation_lag)] = alpha;
    if layout.order.variance_lags > 0 {
        point[layout.variance_weight(variance_lag)] = beta;
    }
    point[0] = variance * (1.0 - point.iter().sum::<f64>());
    point.extend(
        (objective.specification.innovations == Innovations::StudentT).then_some(1.0 / 8.0),
    );
    point
}

/// The Laplacian likelihood has a kink wherever μ equals an observation, and its optimum is usually
/// on one. So μ is found by bisection, in turn with Newton's method for the other parameters.
fn polish_across_kinks(
    objective: &Objective,
    mut best: Solution,
    mut constraints: Constraints,
) -> Solution {
    const MAX_ROUNDS: usize = 20;
    let index = objective.layout.mean();
    for _ in 0..MAX_ROUNDS {
        let mut point = best.point.clone();
        let mean = nearest_minimum(best.point[index], |mean| {
            point[index] = mean;
            objective.evaluate(&point).gradient[index]
        });
        constraints.bounds[index] = (mean, mean);
        let polished = minimize(
            |point| objective.evaluate(point),
            &point,
            &constraints,
            TOLERANCE,
        );
        let gain = best.cost - polished.cost;
        best = polished;
        if gain < 1e-12 {
            return best;
        }
    }
    Solution {
        converged: false,
        ..best
    }
}

/// Walks downhill from `start` in growing steps until `slope` changes sign, then bisects.
fn nearest_minimum(start: f64, mut slope: impl FnMut(f64) -> f64) -> f64 {
    const RESOLUTION: f64 = 1e-13;
    let downhill = -slope(start).signum();
    let mut still_falls = |distance: f64| slope(start + downhill * distance) * downhill < 0.0;
    let (mut near, mut far) = (0.0, RESOLUTION);
    while far < 1.0 && still_falls(far) {
        (near, far) = (far, 32.0 * far);
    }
    while far - near > RESOLUTION {
        let middle = 0.5 * (near + far);
        *(if still_falls(middle) {
            &mut near
        } else {
            &mut far
        }) = middle;
    }
    start + downhill * near
}
