//! The Laplacian likelihood has a kink wherever μ equals an observation, and its optimum is usually
//! on one.

use super::objective::Objective;
use super::objective::TOLERANCE;
use crate::solver::Solution;

/// Finds μ by bisection, in turn with Newton's method for the other parameters.
pub(super) fn polish(objective: &Objective, mut best: Solution) -> Solution {
    const MAX_ROUNDS: usize = 20;
    let mut constraints = objective.constraints();
    let index = objective.layout.mean();
    for _ in 0..MAX_ROUNDS {
        let mut point = best.point.clone();
        let mean = nearest_minimum(best.point[index], |mean| {
            point[index] = mean;
            objective.evaluate(&point, &constraints).gradient[index]
        });
        constraints.bounds[index] = (mean, mean);
        let polished = objective.minimize(&point, &constraints, TOLERANCE);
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
