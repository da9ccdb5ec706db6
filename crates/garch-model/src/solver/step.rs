//! The minimum of a quadratic model over the feasible set, by the primal active-set method.

use super::{Constraints, difference, dot};
use crate::cholesky::Cholesky;

/// The feasible point that a Newton step from `point` aims at; `None` if the model is not finite.
///
/// The Hessian need only be positive definite on the faces that the method visits, so convergence
/// stays quadratic at an optimum on an edge. Otherwise its diagonal is raised until it is.
pub(super) fn target(
    point: &[f64],
    gradient: &[f64],
    hessian: &[f64],
    constraints: &Constraints,
) -> Option<Vec<f64>> {
    if !gradient
        .iter()
        .chain(hessian)
        .all(|value| value.is_finite())
    {
        return None;
    }
    let size = point.len();
    let mut damped = hessian.to_vec();
    let mut damping = 0.0;
    while damping < 1e12 {
        for index in (0..size * size).step_by(size + 1) {
            damped[index] = hessian[index] + damping * (hessian[index].abs() + 1e-6);
        }
        let model = Model {
            origin: point,
            gradient,
            hessian: &damped,
            constraints,
        };
        let descends = |target: &Vec<f64>| dot(gradient, &difference(target, point)) <= 1e-15;
        if let Some(target) = model.minimum().filter(descends) {
            return Some(target);
        }
        damping = if damping < 1e-3 {
            (100.0 * damping).max(1e-7)
        } else {
            3.0 * damping
        };
    }
    None
}

#[derive(Clone, Copy, PartialEq)]
enum Constraint {
    Bound(usize),
    Cap,
}

struct Model<'a> {
    origin: &'a [f64],
    gradient: &'a [f64],
    hessian: &'a [f64],
    constraints: &'a Constraints,
}

impl Model<'_> {
    /// `None` if the model is not convex on some face on the way.
    fn minimum(&self) -> Option<Vec<f64>> {
        let size = self.origin.len();
        let mut point = self.origin.to_vec();
        let mut held: Vec<Constraint> = (0..size)
            .filter(|&index| self.constraints.is_on_bound(&point, index))
            .map(Constraint::Bound)
            .collect();
        if self.constraints.is_on_cap(&point) && self.pivot(&held).is_some() {
            held.push(Constraint::Cap);
        }
        // The limit only ends cycles that rounding causes at a degenerate corner.
        for _ in 0..10 * (size + 1) {
            let step = self.step_on_face(&point, &held)?;
            if let Some(blocking) = self.advance(&mut point, &step, &held) {
                held.push(blocking);
            } else if let Some(position) = self.most_hindering(&point, &held) {
                held.swap_remove(position);
            } else {
                break;
            }
        }
        Some(point)
    }

    fn slope(&self, point: &[f64]) -> Vec<f64> {
        let shift = difference(point, self.origin);
        let rows = self.hessian.chunks(point.len());
        rows.zip(self.gradient)
            .map(|(row, slope)| slope + dot(row, &shift))
            .collect()
    }

    /// A free capped parameter, which can make up for the others' moves along the cap.
    fn pivot(&self, held: &[Constraint]) -> Option<usize> {
        let mut capped = self.constraints.capped.clone();
        capped.find(|&index| !held.contains(&Constraint::Bound(index)))
    }

    /// The Newton step that keeps every held constraint active.
    fn step_on_face(&self, point: &[f64], held: &[Constraint]) -> Option<Vec<f64>> {
        let size = point.len();
        let pivot = self.pivot(held).filter(|_| held.contains(&Constraint::Cap));
        // Each direction of the face raises one parameter and, on the cap, lowers the pivot.
        let directions: Vec<(usize, Option<usize>)> = (0..size)
            .filter(|&index| Some(index) != pivot && !held.contains(&Constraint::Bound(index)))
            .map(|index| {
                (
                    index,
                    pivot.filter(|_| self.constraints.capped.contains(&index)),
                )
            })
            .collect();
        let along = |(raised, lowered): (usize, Option<usize>), vector: &[f64]| {
            vector[raised] - lowered.map_or(0.0, |index| vector[index])
        };
        let row = |index: usize| &self.hessian[index * size..][..size];
        let factor = Cholesky::new(directions.len(), |i, j| {
            let (raised, lowered) = directions[i];
            along(directions[j], row(raised))
                - lowered.map_or(0.0, |index| along(directions[j], row(index)))
        })?;
        let slope = self.slope(point);
        let lengths = factor.solve(directions.iter().map(|&d| -along(d, &slope)).collect());
        let mut step = vec![0.0; size];
        for ((raised, lowered), length) in directions.into_iter().zip(lengths) {
            step[raised] = length;
            if let Some(index) = lowered {
                step[index] -= length;
            }
        }
        Some(step)
    }

    /// Moves along `step` as far as is feasible, and returns the constraint that cut it short.
    fn advance(&self, point: &mut [f64], step: &[f64], held: &[Constraint]) -> Option<Constraint> {
        let bound_ahead = |index: usize| {
            let (lower, upper) = self.constraints.bounds[index];
            if step[index] < 0.0 { lower } else { upper }
        };
        let rise: f64 = step[self.constraints.capped.clone()].iter().sum();
        let cap = (rise > 0.0 && !held.contains(&Constraint::Cap)).then(|| {
            (
                self.constraints.room_under_cap(point) / rise,
                Constraint::Cap,
            )
        });
        let nearest = (0..point.len())
            .filter(|&index| step[index] != 0.0)
            .map(|i| ((bound_ahead(i) - point[i]) / step[i], Constraint::Bound(i)))
            .chain(cap)
            .filter(|&(length, _)| length < 1.0)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let length = nearest.map_or(1.0, |(length, _)| length.max(0.0));
        for ((value, step), &(lower, upper)) in
            point.iter_mut().zip(step).zip(&self.constraints.bounds)
        {
            *value = (*value + length * step).clamp(lower, upper);
        }
        if let Some((_, Constraint::Bound(index))) = nearest {
            point[index] = bound_ahead(index);
        }
        nearest.map(|(_, constraint)| constraint)
    }

    /// The position in `held` of the constraint with the most negative Lagrange multiplier.
    fn most_hindering(&self, point: &[f64], held: &[Constraint]) -> Option<usize> {
        let slope = self.slope(point);
        let cap_multiplier = match self.pivot(held) {
            Some(pivot) if held.contains(&Constraint::Cap) => -slope[pivot],
            _ => 0.0,
        };
        let multiplier = |constraint: &Constraint| {
            let &Constraint::Bound(index) = constraint else {
                return cap_multiplier;
            };
            let is_capped = self.constraints.capped.contains(&index);
            let push = slope[index] + if is_capped { cap_multiplier } else { 0.0 };
            match self.constraints.bounds[index] {
                (lower, upper) if lower == upper => 0.0,
                (lower, _) if point[index] <= lower => push,
                _ => -push,
            }
        };
        held.iter()
            .map(multiplier)
            .enumerate()
            .filter(|&(_, multiplier)| multiplier < -1e-14)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(position, _)| position)
    }
}
