use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

/// The Euclidean projection on {x ≥ 0, Σx ≤ cap}, by bisection on the cap's multiplier.
fn project(point: &[f64], cap: f64) -> Vec<f64> {
    let lowered = |by: f64| point.iter().map(move |value| (value - by).max(0.0));
    let (mut low, mut high) = (0.0, 100.0);
    for _ in 0..100 {
        let middle = 0.5 * (low + high);
        if lowered(middle).sum::<f64>() > cap {
            low = middle
        } else {
            high = middle
        }
    }
    lowered(high).collect()
}

#[test]
fn random_convex_problems_end_at_a_fixed_point_of_projected_descent() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for case in 0..300 {
        let size = 1 + case % 15;
        let mut draw = |count| {
            (0..count)
                .map(|_| rng.random_range(-1.0..1.0))
                .collect::<Vec<f64>>()
        };
        let (rows, centre, start) = (draw(2 * size * size), draw(size), draw(size));
        // Σ cosh(row · (x − centre)) is convex but not quadratic.
        let evaluate = |point: &[f64]| {
            let (mut cost, mut gradient) = (0.0, vec![0.0; size]);
            let mut hessian = vec![0.0; size * size];
            for row in rows.chunks(size) {
                let height = dot(row, &difference(point, &centre));
                cost += height.cosh();
                for i in 0..size {
                    gradient[i] += height.sinh() * row[i];
                    for j in 0..size {
                        hessian[i * size + j] += height.cosh() * row[i] * row[j];
                    }
                }
            }
            Evaluation {
                cost,
                gradient,
                hessian: (case % 2 == 0).then_some(hessian),
            }
        };
        let constraints = Constraints {
            bounds: vec![(0.0, f64::INFINITY); size],
            capped: 0..size,
            cap: 0.9,
        };
        let solution = minimize(evaluate, &start, &constraints, 1e-12);
        assert!(solution.converged, "case {case}");
        let descended = difference(&solution.point, &evaluate(&solution.point).gradient);
        for gap in difference(&project(&descended, 0.9), &solution.point) {
            assert!(gap.abs() < 1e-4, "case {case}: {gap}");
        }
    }
}

#[test]
fn a_concave_cost_ends_exactly_in_a_corner() {
    let evaluate = |x: &[f64]| Evaluation {
        cost: -x[0] * x[0] + x[1] - x[2],
        gradient: vec![-2.0 * x[0], 1.0, -1.0],
        hessian: Some(vec![-2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
    };
    let bounds = vec![(0.0, 1.0), (0.0, 1.0), (0.5, 0.5)];
    let constraints = Constraints {
        bounds,
        capped: 0..2,
        cap: 0.9,
    };
    let solution = minimize(evaluate, &[0.3, 0.3, 0.0], &constraints, 1e-12);
    assert!(solution.converged && constraints.is_on_cap(&solution.point));
    assert_eq!(solution.point[1..], [0.0, 0.5]);
}

#[test]
fn a_cost_that_is_not_a_number_does_not_converge() {
    let evaluate = |_: &[f64]| Evaluation {
        cost: f64::NAN,
        gradient: vec![0.0],
        hessian: None,
    };
    let constraints = Constraints {
        bounds: vec![(0.0, 1.0)],
        capped: 0..1,
        cap: 1.0,
    };
    assert!(!minimize(evaluate, &[0.5], &constraints, 1e-12).converged);
}
