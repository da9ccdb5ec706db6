use ndarray::{Array3, s};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::fit::Objective;
use super::*;

/// Every kind of neighbour: in the row, two along it, above, diagonal, and in the layer before.
const LAGS: [Lag; 5] = [
    Lag::new(0, 0, 1),
    Lag::new(0, 0, 2),
    Lag::new(0, 1, 0),
    Lag::new(0, 1, 1),
    Lag::new(1, 0, 0),
];

fn draw(model: &FieldModel, shape: (usize, usize, usize)) -> SimulatedField {
    model.simulate(shape, &mut ChaCha8Rng::seed_from_u64(5))
}

#[test]
fn filter_gives_back_the_variances_that_simulation_drew_from() {
    for lags in [&LAGS[..], &Lag::CUBE, &Lag::AXIAL] {
        let model = FieldModel::isotropic(0.3, 0.05, 0.07, lags).unwrap();
        for shape in [
            (3, 9, 12),
            (2, 4, 7),
            (1, 1, 1),
            (2, 5, 1),
            (1, 0, 3),
            (1, 3, 0),
        ] {
            let field = draw(&model, shape);
            let filtered = model.filter(field.innovations.view(), model.unconditional_variance());
            assert!(
                (filtered - field.variances)
                    .iter()
                    .all(|error| error.abs() < 1e-12)
            );
        }
    }
}

#[test]
fn response_is_the_difference_of_two_filters() {
    let model = FieldModel::isotropic(0.1, 0.05, 0.07, &Lag::CUBE).unwrap();
    let before = draw(&model, (2, 8, 9)).innovations;
    let mut after = before.clone();
    after.slice_mut(s![0, 2..4, 3..6]).fill(3.0);
    let expected = model.filter(after.view(), 1.0) - model.filter(before.view(), 1.0);
    let response = model.response((after.pow2() - before.pow2()).view());
    assert!(
        (response - expected)
            .iter()
            .all(|error| error.abs() < 1e-12)
    );
}

#[test]
fn gradient_matches_central_differences() {
    let model = FieldModel::isotropic(0.2, 0.06, 0.1, &LAGS).unwrap();
    let mut innovations = draw(&model, (3, 14, 17)).innovations;
    innovations.slice_mut(s![.., 4..7, 2..9]).fill(f64::NAN);
    let objective = Objective::new(innovations.view(), &LAGS).unwrap();
    let point = [
        -1.5, 0.02, 0.05, 0.1, 0.03, 0.07, 0.2, 0.04, 0.11, 0.06, 0.09,
    ];
    for (index, slope) in objective.evaluate(&point).gradient.into_iter().enumerate() {
        let cost_at = |step: f64| {
            let mut moved = point;
            moved[index] += step;
            objective.evaluate(&moved).cost
        };
        // With a step of 1e-6, rounding leaves about 1e-9 and truncation less.
        let expected = (cost_at(1e-6) - cost_at(-1e-6)) / 2e-6;
        assert!(
            (slope - expected).abs() < 1e-7,
            "{index}: {slope} against {expected}"
        );
    }
}

#[test]
fn fit_recovers_the_parameters_at_any_scale() {
    let lags = [Lag::new(0, 0, 1), Lag::new(0, 1, 0), Lag::new(1, 0, 0)];
    let terms = (lags
        .into_iter()
        .zip([0.2, 0.08, 0.12])
        .zip([0.15, 0.35, 0.0]))
    .map(|((lag, arch), garch)| Term { lag, arch, garch })
    .collect();
    let truth = FieldModel::new(0.1, terms).unwrap();
    let field = draw(&truth, (4, 250, 250));
    for scale in [1.0, 1e4] {
        let fitted = fit((&field.innovations * scale).view(), &lags).unwrap();
        assert!(fitted.converged);
        // Standard errors at 250,000 sites are about 0.002 for `a` and 0.007 for `b`.
        assert!((fitted.model.omega() / (scale * scale) - 0.1).abs() < 0.01);
        for (found, expected) in fitted.model.terms().iter().zip(truth.terms()) {
            assert!((found.arch - expected.arch).abs() < 0.008, "{found:?}");
            assert!((found.garch - expected.garch).abs() < 0.025, "{found:?}");
        }
    }
}

#[test]
fn log_likelihood_is_the_sum_of_gaussian_densities() {
    let truth = FieldModel::isotropic(0.5, 0.1, 0.3, &Lag::AXIAL).unwrap();
    let innovations = draw(&truth, (1, 60, 60)).innovations;
    let fitted = fit(innovations.view(), &Lag::AXIAL).unwrap();
    let squares = innovations.pow2();
    let variances = fitted
        .model
        .filter(innovations.view(), squares.mean().unwrap());
    let expected = -0.5 * ((&variances * std::f64::consts::TAU).ln() + squares / variances).sum();
    assert!((fitted.log_likelihood - expected).abs() < 1e-7);
}

#[test]
fn refuses_bad_models_and_data() {
    let model =
        |omega, arch, lags: &[Lag]| FieldModel::isotropic(omega, arch, 0.3, lags).unwrap_err();
    assert_eq!(model(0.0, 0.1, &Lag::AXIAL), FieldError::Parameters);
    assert_eq!(model(0.1, 0.2, &Lag::AXIAL), FieldError::Parameters);
    assert_eq!(model(0.1, f64::NAN, &Lag::AXIAL), FieldError::Parameters);
    for lags in [&[][..], &[Lag::new(0, 0, 0)], &[LAGS[0], LAGS[0]]] {
        assert_eq!(model(0.1, 0.1, lags), FieldError::Neighbourhood);
    }
    for value in [0.0, f64::NAN, f64::INFINITY] {
        let outcome = fit(Array3::from_elem((1, 4, 4), value).view(), &Lag::AXIAL);
        assert_eq!(outcome.unwrap_err(), FieldError::Innovations);
    }
}
