use std::f64::consts::{PI, SQRT_2};

use garchkit_garch_model::series::{
    ActiveConstraint, Diagnostics, Innovations, Mean, Model, Parameters, Specification, Start, fit,
};
use garchkit_garch_model::{Error, Order};
use statrs::distribution::{Continuous, StudentsT};

use crate::{assert_near, rng};

const DENSITIES: [Innovations; 3] = [
    Innovations::Gaussian,
    Innovations::Laplacian,
    Innovations::StudentT,
];

fn model(alpha: &[f64], beta: &[f64], innovations: Innovations) -> Model {
    let nu = (innovations == Innovations::StudentT).then_some(6.0);
    let parameters = Parameters {
        mu: 0.3,
        omega: 0.2,
        alpha: alpha.to_vec(),
        beta: beta.to_vec(),
        nu,
    };
    Model::new(parameters, innovations).unwrap()
}

fn specification(model: &Model, innovations: Innovations) -> Specification {
    let Parameters { alpha, beta, .. } = model.parameters();
    let order = Order {
        innovation_lags: alpha.len(),
        variance_lags: beta.len(),
    };
    Specification {
        order,
        innovations,
        ..Specification::default()
    }
}

/// The log-likelihood by the plain filter and the textbook densities.
fn log_likelihood(model: &Model, series: &[f64], specification: &Specification) -> f64 {
    let filtered = model.filter(series, specification.start).unwrap();
    let density = |z: f64| match (specification.innovations, model.parameters().nu) {
        (_, Some(nu)) => StudentsT::new(0.0, (1.0 - 2.0 / nu).sqrt(), nu)
            .unwrap()
            .ln_pdf(z),
        (Innovations::Laplacian, _) => -SQRT_2 * z.abs() - SQRT_2.ln(),
        _ => -0.5 * (z * z + (2.0 * PI).ln()),
    };
    let terms = filtered
        .standardized_residuals
        .iter()
        .zip(&filtered.variances);
    terms
        .map(|(&z, variance)| density(z) - 0.5 * variance.ln())
        .sum()
}

#[test]
fn filter_and_forecast_follow_equation_5() {
    let parameters = Parameters {
        mu: 1.0,
        omega: 1.0,
        alpha: vec![0.25, 0.125],
        beta: vec![0.5],
        nu: None,
    };
    let model = Model::new(parameters, Innovations::Gaussian).unwrap();
    let filtered = model.filter(&[3.0, 1.0], Start::Fixed(8.0)).unwrap();
    assert_eq!(filtered.variances, [8.0, 7.0]);
    assert_eq!(filtered.forecast().take(2).collect::<Vec<_>>(), [5.0, 4.75]);
    assert_near(
        filtered.forecast().nth(500).unwrap(),
        model.parameters().unconditional_variance().unwrap(),
        1e-12,
    );
}

#[test]
fn estimates_lie_within_four_standard_errors_of_the_truth() {
    let weights: [(&[f64], &[f64]); 3] = [
        (&[0.1], &[0.85]),
        (&[0.3, 0.2], &[]),
        (&[0.1, 0.15], &[0.2, 0.4]),
    ];
    for (alpha, beta) in weights {
        for innovations in DENSITIES {
            let truth = model(alpha, beta, innovations);
            let fit = fit(
                &truth.simulate(30_000, &mut rng(3)),
                &specification(&truth, innovations),
            )
            .unwrap();
            assert!(fit.converged && fit.active_constraints.is_empty(), "{fit}");
            for (index, (_, estimate)) in fit.model.parameters().named().into_iter().enumerate() {
                let error = fit.standard_errors.named()[index].1.unwrap();
                assert_near(estimate, truth.parameters().named()[index].1, 4.0 * error);
                // Under the true density the two kinds of error agree.
                assert_near(
                    fit.robust_standard_errors.named()[index].1.unwrap() / error,
                    1.0,
                    0.15,
                );
            }
        }
    }
}

#[test]
fn robust_errors_match_the_spread_of_estimates_under_a_wrong_density() {
    let truth = model(&[0.2], &[0.6], Innovations::Laplacian);
    let fits: Vec<_> = (0..300)
        .map(|seed| {
            fit(
                &truth.simulate(5000, &mut rng(seed)),
                &Specification::default(),
            )
            .unwrap()
        })
        .collect();
    let mean = |of: &dyn Fn(&garchkit_garch_model::series::Fit) -> f64| {
        fits.iter().map(of).sum::<f64>() / 300.0
    };
    let spread = mean(&|fit| (fit.model.parameters().alpha[0] - 0.2).powi(2)).sqrt();
    // 300 draws measure a spread to 4%. A kurtosis of 6 makes classical errors √2.5 too small.
    assert_near(
        mean(&|fit| fit.robust_standard_errors.alpha[0].unwrap()) / spread,
        1.0,
        0.12,
    );
    assert_near(
        mean(&|fit| fit.standard_errors.alpha[0].unwrap()) / spread,
        0.63,
        0.1,
    );
}

#[test]
fn a_fit_reports_the_plain_likelihood_and_no_neighbour_beats_it() {
    for seed in 0..180 {
        let case = seed as usize;
        let innovations = DENSITIES[case % 3];
        let weights: [(&[f64], &[f64]); 4] = [
            (&[0.1], &[0.6]),
            (&[0.02], &[0.979]),
            (&[0.3], &[]),
            (&[0.1, 0.1], &[0.3, 0.4]),
        ];
        let truth = model(weights[case % 4].0, weights[case % 4].1, innovations);
        let series = truth.simulate([41, 100, 333, 1000, 4001][case % 5], &mut rng(seed));
        let specification = Specification {
            mean: if case.is_multiple_of(7) {
                Mean::Zero
            } else {
                Mean::Constant
            },
            start: [Start::SampleVariance, Start::Backcast, Start::Fixed(2.0)][case / 60],
            ..specification(&truth, innovations)
        };
        let fit = fit(&series, &specification).unwrap();
        assert!(fit.converged, "seed {seed}: {fit}");
        assert_near(
            fit.log_likelihood,
            log_likelihood(&fit.model, &series, &specification),
            1e-8,
        );
        for factor in [0.999, 1.001] {
            let mut moved = [(); 3].map(|()| fit.model.parameters().clone());
            moved[0].mu *= factor;
            moved[1].omega *= factor;
            moved[2].alpha[0] *= factor;
            for neighbour in moved
                .into_iter()
                .filter(|moved| moved.persistence() < 1.0 - 1e-9)
            {
                let neighbour = Model::new(neighbour, innovations).unwrap();
                assert!(
                    log_likelihood(&neighbour, &series, &specification) < fit.log_likelihood + 1e-8,
                    "seed {seed}"
                );
            }
        }
    }
}

/// Long enough for the search to begin on the opening eighth, which may mislead it.
#[test]
fn a_long_fit_beats_the_fits_of_its_parts() {
    let specification = Specification::default();
    let steady = model(&[0.1], &[0.85], Innovations::Gaussian).simulate(40_000, &mut rng(5));
    let mut changing = model(&[0.3], &[0.1], Innovations::Gaussian).simulate(40_000, &mut rng(5));
    for (block, level) in changing
        .chunks_mut(1000)
        .skip(5)
        .zip([0.4, 2.0, 1.0].iter().cycle())
    {
        block.iter_mut().for_each(|value| *value *= level);
    }
    let late = [&[0.0; 5000], &steady[5000..]].concat();
    for series in [steady, changing, late] {
        let whole = fit(&series, &specification).unwrap();
        let of = |model: &Model| log_likelihood(model, &series, &specification);
        assert!(whole.converged, "{whole}");
        assert_near(whole.log_likelihood, of(&whole.model), 1e-5);
        for part in series.chunks(20_000) {
            assert!(of(&fit(part, &specification).unwrap().model) < whole.log_likelihood);
        }
    }
}

/// A model holds every model with fewer lags, so its peak is at least as high.
#[test]
fn twenty_lags_of_each_kind_fit_white_noise_no_worse_than_fewer() {
    let series = model(&[0.0], &[], Innovations::Gaussian).simulate(2000, &mut rng(7));
    let fits = [1, 2, 20].map(|lags| {
        let shape = model(&vec![0.0; lags], &vec![0.0; lags], Innovations::Gaussian);
        let specification = specification(&shape, Innovations::Gaussian);
        let fit = fit(&series, &specification).unwrap();
        assert!(fit.converged, "{fit}");
        assert_near(
            fit.log_likelihood,
            log_likelihood(&fit.model, &series, &specification),
            1e-8,
        );
        fit.log_likelihood
    });
    assert!(
        fits.is_sorted_by(|fewer, more| fewer - more < 1e-6),
        "{fits:?}"
    );
}

#[test]
fn scale_changes_only_the_mean_and_the_constant() {
    let series = model(&[0.1], &[0.85], Innovations::StudentT).simulate(2000, &mut rng(4));
    for innovations in DENSITIES {
        let fit_at = |scale: f64| {
            let scaled: Vec<f64> = series.iter().map(|value| value * scale).collect();
            fit(
                &scaled,
                &Specification {
                    innovations,
                    ..Specification::default()
                },
            )
            .unwrap()
            .model
            .parameters()
            .clone()
        };
        let unscaled = fit_at(1.0);
        for scale in [1e-50, 1e-4, 0.01, 1e4, 1e50] {
            let scaled = fit_at(scale);
            assert_near(scaled.alpha[0], unscaled.alpha[0], 1e-7);
            assert_near(scaled.beta[0], unscaled.beta[0], 1e-7);
            assert_near(scaled.mu / scale, unscaled.mu, 1e-7);
            assert_near(scaled.omega / scale / scale, unscaled.omega, 1e-6);
        }
    }
}

#[test]
fn active_constraints_are_named_and_have_no_standard_error() {
    // Each square is 1.21 times the last, which α would match but for the cap.
    let series: Vec<f64> = (0..60).map(|t| (-1.1_f64).powi(t)).collect();
    let specification = Specification {
        mean: Mean::Zero,
        start: Start::Fixed(1.0),
        ..Specification::default()
    };
    let fit = fit(&series, &specification).unwrap();
    assert_eq!(
        fit.active_constraints,
        [ActiveConstraint::Beta(1), ActiveConstraint::Persistence]
    );
    assert!(
        fit.converged && fit.standard_errors.beta == [None] && fit.standard_errors.omega.is_some()
    );
}

#[test]
fn unusable_series_are_refused() {
    let refusal = |series: &[f64]| fit(series, &Specification::default()).unwrap_err();
    assert_eq!(refusal(&[0.1; 100]), Error::Constant(0.1));
    assert_eq!(
        refusal(&[1.0, 2.0]),
        Error::TooShort {
            length: 2,
            needed: 20
        }
    );
    assert_eq!(refusal(&[1.0, f64::NAN]), Error::NotFinite(1));
    assert_eq!(refusal(&[1e200, -1e200].repeat(20)), Error::Scale);

    let mut illiquid = model(&[0.1], &[0.8], Innovations::Gaussian).simulate(800, &mut rng(8));
    illiquid.chunks_mut(4).for_each(|days| days[1..].fill(0.0));
    let specification = Specification {
        innovations: Innovations::StudentT,
        ..Specification::default()
    };
    assert_eq!(fit(&illiquid, &specification), Err(Error::Collapse));
}

#[test]
fn diagnostics_match_statsmodels() {
    // acorr_ljungbox(z**2, [5]) and het_arch(z, nlags=5)
    let residuals: Vec<f64> = (0..200)
        .map(|t| f64::from(t * t).sin() * (1.0 + 0.5 * (f64::from(t) / 9.0).sin()))
        .collect();
    let diagnostics = Diagnostics::new(&residuals, 5);
    for (test, [statistic, p_value]) in [
        (
            diagnostics.ljung_box,
            [124.59401011488029, 3.336056870469157e-25],
        ),
        (
            diagnostics.arch_lm,
            [51.46353934877899, 6.949682430044402e-10],
        ),
    ] {
        assert_near(test.unwrap().statistic, statistic, 1e-9);
        assert_near(test.unwrap().p_value / p_value, 1.0, 1e-8);
    }
    assert_eq!(
        Diagnostics::new(&[1.0, -1.0].repeat(20), 5),
        Diagnostics {
            ljung_box: None,
            arch_lm: None
        }
    );
}

#[test]
fn quantiles_match_simulated_innovations() {
    for innovations in DENSITIES {
        let model = model(&[0.0], &[], innovations);
        let threshold = 0.3 + 0.2_f64.sqrt() * model.innovation_quantile(0.9);
        let below = model
            .simulate(100_000, &mut rng(6))
            .into_iter()
            .filter(|&y| y < threshold);
        assert_near(below.count() as f64 / 1e5, 0.9, 0.003);
    }
}

/// Fiorentini, Calzolari and Panattoni's estimates, to the digits that they give.
#[test]
#[ignore = "needs dem2gbp.csv in the folder GARCHKIT_TEST_DATA"]
fn the_dem_gbp_benchmark_is_met_at_any_scale() {
    let folder = std::path::PathBuf::from(std::env::var_os("GARCHKIT_TEST_DATA").unwrap());
    let text = std::fs::read_to_string(folder.join("dem2gbp.csv")).unwrap();
    for scale in [1e-4, 1e-2, 1.0, 1e2, 1e4] {
        let series: Vec<f64> = text
            .lines()
            .skip(1)
            .map(|line| scale * line.parse::<f64>().unwrap())
            .collect();
        let fit = fit(&series, &Specification::default()).unwrap();
        let expected = [
            -0.00619041 * scale,
            0.0107613 * scale * scale,
            0.153134,
            0.805974,
        ];
        for ((_, estimate), expected) in fit.model.parameters().named().into_iter().zip(expected) {
            assert_near(estimate / expected, 1.0, 2e-5);
        }
        assert_near(
            fit.log_likelihood + 1974.0 * f64::ln(scale),
            -1106.6079,
            1e-4,
        );
    }
}
