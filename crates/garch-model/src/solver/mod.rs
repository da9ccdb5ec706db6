//! The constrained minimiser that fits every model.
//!
//! Each iteration minimises a quadratic model of the cost exactly over the feasible set, and then
//! searches along the line to that point. Iterates are always feasible, and they land on an edge
//! rather than creep towards it. The curvature is the objective's own where it gives one, and a
//! BFGS estimate where it does not.

mod step;
#[cfg(test)]
mod tests;

use std::ops::Range;

use argmin::core::{Executor, IterState, KV, Problem, Solver, State, TerminationReason};

const MAX_ITERATIONS: u64 = 300;
const MAX_BACKTRACKS: usize = 30;
const MAX_LENGTHENINGS: usize = 10;
/// The share of the first-order decrease that a step must deliver (Armijo's rule).
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// A step that delivers this share was far too short: a true Newton step delivers half.
const STRAIGHT_DECREASE: f64 = 0.85;
/// The relative error that rounding may leave in a cost.
const COST_ROUNDING: f64 = 1e-14;
/// How near to the cap a sum counts as on it.
const CAP_ROUNDING: f64 = 1e-13;

/// An objective at one point. A cost that is not finite makes the solver step back.
#[derive(Clone, Debug)]
pub(crate) struct Evaluation {
    pub cost: f64,
    pub gradient: Vec<f64>,
    /// The Hessian, or a stand-in such as Fisher's information, row by row. It may be indefinite.
    pub hessian: Option<Vec<f64>>,
}

/// The feasible set: a box, cut by a cap on the sum of some parameters.
#[derive(Clone, Debug)]
pub(crate) struct Constraints {
    /// Each parameter's least and greatest value. They may be infinite, or equal to fix it.
    pub bounds: Vec<(f64, f64)>,
    /// The parameters whose sum is capped.
    pub capped: Range<usize>,
    pub cap: f64,
}

impl Constraints {
    fn room_under_cap(&self, point: &[f64]) -> f64 {
        self.cap - point[self.capped.clone()].iter().sum::<f64>()
    }

    /// Whether the capped parameters sum to the cap.
    pub fn is_on_cap(&self, point: &[f64]) -> bool {
        self.room_under_cap(point) <= CAP_ROUNDING
    }

    /// Whether a parameter lies on either of its bounds.
    pub fn is_on_bound(&self, point: &[f64], index: usize) -> bool {
        let (lower, upper) = self.bounds[index];
        point[index] <= lower || point[index] >= upper
    }

    /// Clamps to the box, then shrinks the capped parameters towards their lower bounds.
    fn make_feasible(&self, point: &mut [f64]) {
        for (value, &(lower, upper)) in point.iter_mut().zip(&self.bounds) {
            *value = value.clamp(lower, upper);
        }
        let excess = -self.room_under_cap(point);
        if excess > CAP_ROUNDING {
            let height = |index: usize| point[index] - self.bounds[index].0;
            let share = excess / self.capped.clone().map(height).sum::<f64>();
            for index in self.capped.clone() {
                point[index] -= share * (point[index] - self.bounds[index].0);
            }
        }
    }
}

/// Where the solver stopped. [`Constraints`] tells which constraints are active there.
#[derive(Clone, Debug)]
pub(crate) struct Solution {
    pub point: Vec<f64>,
    pub cost: f64,
    /// Whether no feasible step promises to lower the cost by more than the tolerance.
    pub converged: bool,
}

/// Finds a local minimum of `objective`, from the feasible point nearest to `start`.
///
/// `tolerance` is in units of the cost, and should lie above the cost's own rounding error: for a
/// mean over observations, about 1e-12 in `f64` and 1e-7 in `f32`. An objective that gives no
/// Hessian should have parameters of order one.
pub(crate) fn minimize(
    mut objective: impl FnMut(&[f64]) -> Evaluation,
    start: &[f64],
    constraints: &Constraints,
    tolerance: f64,
) -> Solution {
    let mut point = start.to_vec();
    constraints.make_feasible(&mut point);
    let mut current = objective(&point);
    let curvature = current.hessian.take().unwrap_or_else(|| {
        let steepness = dot(&current.gradient, &current.gradient).sqrt();
        scaled_identity(point.len(), (10.0 * steepness).max(1.0))
    });
    let solver = ActiveSetNewton {
        constraints,
        tolerance,
        point,
        current,
        curvature,
    };
    let objective: Objective = &mut objective;
    let outcome = Executor::new(objective, solver)
        .configure(|state| state.max_iters(MAX_ITERATIONS))
        .run()
        .expect("no step of this solver returns an error");
    Solution {
        converged: outcome.state.get_termination_reason()
            == Some(&TerminationReason::SolverConverged),
        cost: outcome.solver.current.cost,
        point: outcome.solver.point,
    }
}

type Objective<'a> = &'a mut dyn FnMut(&[f64]) -> Evaluation;
type Progress = IterState<(), (), (), (), (), f64>;

struct ActiveSetNewton<'a> {
    constraints: &'a Constraints,
    tolerance: f64,
    point: Vec<f64>,
    current: Evaluation,
    curvature: Vec<f64>,
}

impl Solver<Objective<'_>, Progress> for ActiveSetNewton<'_> {
    fn name(&self) -> &str {
        "active-set Newton"
    }

    fn next_iter(
        &mut self,
        problem: &mut Problem<Objective<'_>>,
        state: Progress,
    ) -> Result<(Progress, Option<KV>), argmin::core::Error> {
        let objective = problem.problem.as_mut().expect("the executor holds it");
        let state = match self.iterate(objective) {
            Some(reason) => state.terminate_with(reason),
            None => state,
        };
        Ok((state.cost(self.current.cost), None))
    }
}

impl ActiveSetNewton<'_> {
    /// Takes one step, or says why there is none to take.
    fn iterate(&mut self, objective: Objective) -> Option<TerminationReason> {
        let stuck = || {
            Some(TerminationReason::SolverExit(
                "no step lowers the cost".into(),
            ))
        };
        let gradient = &self.current.gradient;
        let target = step::target(&self.point, gradient, &self.curvature, self.constraints);
        let Some(target) = target.filter(|_| self.current.cost.is_finite()) else {
            return stuck();
        };
        let promised = -dot(gradient, &difference(&target, &self.point));
        if promised <= self.tolerance {
            return Some(TerminationReason::SolverConverged);
        }
        match self.search_line(objective, &target, promised) {
            Some(step) => {
                let (point, evaluation) = self.lengthen(objective, step);
                self.move_to(point, evaluation);
                None
            }
            // A gain this small is lost in the cost's rounding error.
            None if promised <= 100.0 * self.tolerance => Some(TerminationReason::SolverConverged),
            None => stuck(),
        }
    }

    /// Backtracks from `target`, each time to the minimum of an interpolating parabola.
    fn search_line(
        &self,
        objective: Objective,
        target: &[f64],
        promised: f64,
    ) -> Option<(Vec<f64>, Evaluation)> {
        let rounding = COST_ROUNDING * (1.0 + self.current.cost.abs());
        let mut point = target.to_vec();
        let mut length = 1.0;
        for _ in 0..MAX_BACKTRACKS {
            let evaluation = objective(&point);
            let rise = evaluation.cost - self.current.cost;
            if rise.is_finite() && rise <= rounding - SUFFICIENT_DECREASE * length * promised {
                return Some((point, evaluation));
            }
            let vertex = 0.5 * length * promised / (rise + length * promised);
            length *= if vertex > 0.1 { vertex.min(0.5) } else { 0.1 };
            if length * promised < self.tolerance.max(rounding) {
                break;
            }
            for ((value, from), to) in point.iter_mut().zip(&self.point).zip(target) {
                *value = from + length * (to - from);
            }
            self.constraints.make_feasible(&mut point);
        }
        None
    }

    /// Lengthens a step for as long as the cost falls almost in a straight line.
    ///
    /// An indefinite Hessian is damped, and its steps would crawl along a ridge. BFGS learns to take
    /// longer steps by itself.
    fn lengthen(
        &self,
        objective: Objective,
        (mut point, mut evaluation): (Vec<f64>, Evaluation),
    ) -> (Vec<f64>, Evaluation) {
        for _ in 0..MAX_LENGTHENINGS {
            let step = difference(&point, &self.point);
            let gain = self.current.cost - evaluation.cost;
            let promised = -dot(&self.current.gradient, &step);
            if evaluation.hessian.is_none() || gain <= STRAIGHT_DECREASE * promised + self.tolerance
            {
                break;
            }
            let mut further: Vec<f64> = point
                .iter()
                .zip(step)
                .map(|(at, step)| at + 3.0 * step)
                .collect();
            self.constraints.make_feasible(&mut further);
            let candidate = objective(&further);
            if !(candidate.cost.is_finite() && candidate.cost < evaluation.cost) {
                break;
            }
            (point, evaluation) = (further, candidate);
        }
        (point, evaluation)
    }

    fn move_to(&mut self, point: Vec<f64>, mut evaluation: Evaluation) {
        match evaluation.hessian.take() {
            Some(hessian) => self.curvature = hessian,
            None => update_bfgs(
                &mut self.curvature,
                &difference(&point, &self.point),
                difference(&evaluation.gradient, &self.current.gradient),
            ),
        }
        self.point = point;
        self.current = evaluation;
    }
}

/// The BFGS update with Powell's damping, which keeps `curvature` positive definite.
fn update_bfgs(curvature: &mut [f64], step: &[f64], mut gradient_change: Vec<f64>) {
    let size = step.len();
    let expected: Vec<f64> = curvature.chunks(size).map(|row| dot(row, step)).collect();
    let expected_bend = dot(step, &expected);
    if expected_bend <= 0.0 {
        return;
    }
    let mut bend = dot(step, &gradient_change);
    if bend < 0.2 * expected_bend {
        let trust = 0.8 * expected_bend / (expected_bend - bend);
        for (change, expected) in gradient_change.iter_mut().zip(&expected) {
            *change = trust * *change + (1.0 - trust) * expected;
        }
        bend = 0.2 * expected_bend;
    }
    for (i, row) in curvature.chunks_mut(size).enumerate() {
        for (j, entry) in row.iter_mut().enumerate() {
            *entry += gradient_change[i] * gradient_change[j] / bend
                - expected[i] * expected[j] / expected_bend;
        }
    }
}

fn scaled_identity(size: usize, scale: f64) -> Vec<f64> {
    let mut matrix = vec![0.0; size * size];
    matrix
        .iter_mut()
        .step_by(size + 1)
        .for_each(|entry| *entry = scale);
    matrix
}

pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

fn difference(left: &[f64], right: &[f64]) -> Vec<f64> {
    left.iter().zip(right).map(|(a, b)| a - b).collect()
}
