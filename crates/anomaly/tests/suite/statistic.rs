//! The literal statistic against its definition and its null distribution.

use garchkit_anomaly::matched_subspace_statistic;
use garchkit_anomaly::simulate::target_shape;
use ndarray::{Array2, s};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::strong_clutter;

#[test]
fn equals_the_fall_in_the_weighted_residual() {
    let scene = strong_clutter(4.0).draw(1, 0);
    let (shape, offset) = (target_shape(), Array2::ones((7, 7)));
    let map = matched_subspace_statistic(
        scene.example.image.view(),
        scene.variances.view(),
        std::slice::from_ref(&shape),
        &[offset],
    )
    .unwrap();
    for (row, column) in ndarray::indices((30, 30)) {
        let window = s![row..row + 7, column..column + 7];
        let [values, weights, shape] = [
            scene.example.image.slice(window).to_owned(),
            scene.variances.slice(window).recip(),
            shape.clone(),
        ]
        .map(|plane| plane.mapv(f64::from));
        // With an offset as interference, this is a weighted regression of centred values.
        let centred = |plane: &Array2<f64>| plane - (plane * &weights).sum() / weights.sum();
        let (values, shape) = (centred(&values), centred(&shape));
        let expected =
            (&values * &shape * &weights).sum().powi(2) / (&shape * &shape * &weights).sum();
        let found = f64::from(map[(row + 3, column + 3)]);
        assert!(
            (found - expected).abs() < 1e-4 * (1.0 + expected),
            "{found} against {expected}"
        );
    }
}

#[test]
fn passes_its_chi_squared_thresholds_at_about_their_rates() {
    let shape = target_shape();
    let three = [shape.clone(), shape.t().to_owned(), shape.abs()];
    for (targets, interference) in [
        (&three[..1], vec![]),
        (&three[..], vec![Array2::ones((7, 7))]),
    ] {
        let mut statistics: Vec<f32> = Vec::new();
        for index in 0..30 {
            let scene = strong_clutter(4.0).draw(2, index);
            let map = matched_subspace_statistic(
                scene.innovations.view(),
                scene.variances.view(),
                targets,
                &interference,
            );
            statistics.extend(map.unwrap().slice(s![3..125, 3..125]));
        }
        for nominal in [0.01, 0.001] {
            let threshold = ChiSquared::new(targets.len() as f64)
                .unwrap()
                .inverse_cdf(1.0 - nominal);
            let passed = statistics
                .iter()
                .filter(|&&statistic| f64::from(statistic) > threshold)
                .count();
            let ratio = passed as f64 / statistics.len() as f64 / nominal;
            assert!(
                (0.5..2.0).contains(&ratio),
                "rank {}: {ratio} times {nominal}",
                targets.len()
            );
        }
    }
}
