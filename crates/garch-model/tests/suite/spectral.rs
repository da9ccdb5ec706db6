use std::f64::consts::PI;

use garchkit_garch_model::spectral::{
    FitSettings, Fixed, Likelihood, MAX_PERSISTENCE, Parameters, Prior, Region, filter, fit,
    fit_jointly, simulate,
};
use garchkit_garch_model::{Error, Order};
use ndarray::{Array2, Axis, array, concatenate, s};
use num_complex::Complex32;

use crate::{assert_near, rng};

fn parameters(lambda_min: f64, mu: &[f64], delta: &[f64]) -> Parameters {
    Parameters {
        lambda_min,
        mu: mu.to_vec(),
        delta: delta.to_vec(),
    }
}

fn draw(parameters: &Parameters, prior: Prior, shape: (usize, usize)) -> Array2<Complex32> {
    simulate(parameters, prior, shape, &mut rng(7)).unwrap()
}

fn everywhere(spectrum: &Array2<Complex32>) -> Array2<bool> {
    spectrum.mapv(|_| true)
}

/// With 100,000 coefficients the weights' standard errors are under 0.01.
#[track_caller]
fn assert_recovers(fitted: &Parameters, truth: &Parameters) {
    assert_near(fitted.lambda_min / truth.lambda_min, 1.0, 0.06);
    for (a, b) in fitted
        .mu
        .iter()
        .zip(&truth.mu)
        .chain(fitted.delta.iter().zip(&truth.delta))
    {
        assert_near(*a, *b, 0.03);
    }
}

#[test]
fn filter_follows_equation_9() {
    let spectrum = array![[2.0], [1.0], [0.0], [0.0]].mapv(|re| Complex32::new(re, 0.0));
    let region = Region {
        frames: 0..4,
        bins: 0..1,
        parameters: parameters(1.0, &[0.5], &[0.25]),
    };
    assert_eq!(
        filter(spectrum.view(), std::slice::from_ref(&region)).unwrap(),
        array![[1.0], [3.0], [2.0], [1.25]]
    );
    let short = Region {
        frames: 0..3,
        ..region
    };
    assert!(matches!(
        filter(spectrum.view(), &[short]),
        Err(Error::Regions(_))
    ));
}

#[test]
fn simulated_parameters_come_back_under_each_prior_and_order() {
    for truth in [
        parameters(0.02, &[0.4], &[0.45]),
        parameters(3.0, &[0.2, 0.3], &[0.3]),
    ] {
        for prior in [Prior::Gaussian, Prior::Gamma, Prior::Laplacian] {
            let spectrum = draw(&truth, prior, (400, 257));
            let order = Order {
                innovation_lags: truth.mu.len(),
                variance_lags: 1,
            };
            let settings = FitSettings {
                likelihood: prior.into(),
                order,
                ..Default::default()
            };
            let fit = fit(spectrum.view(), everywhere(&spectrum).view(), &settings).unwrap();
            assert!(fit.converged() && !fit.outcomes[0].on_persistence_cap);
            assert_recovers(&fit.regions[0].parameters, &truth);
        }
    }
}

#[test]
fn a_fit_lands_on_the_edges_at_any_scale() {
    let spectrum = draw(&parameters(1.0, &[1.3], &[]), Prior::Gaussian, (60, 100));
    let presence = spectrum.mapv(|x| x.norm() > 0.5);
    let fit_at = |scale: f32| {
        fit(
            spectrum.mapv(|x| x * scale).view(),
            presence.view(),
            &FitSettings::default(),
        )
        .unwrap()
    };
    let unscaled = fit_at(1.0).regions[0].parameters.clone();
    for scale in [1e-20, 1e-5, 1.0, 1e20] {
        let fit = fit_at(scale);
        let fitted = &fit.regions[0].parameters;
        assert!(fit.converged() && fit.outcomes[0].on_persistence_cap);
        assert_near(fitted.mu[0], MAX_PERSISTENCE, 1e-12);
        assert_eq!(fitted.delta, [0.0]);
        assert_near(
            fitted.lambda_min / f64::from(scale).powi(2) / unscaled.lambda_min,
            1.0,
            1e-5,
        );
    }
}

#[test]
fn each_region_gets_its_own_parameters_unless_it_holds_no_speech() {
    let truths = [
        parameters(1.0, &[0.6], &[0.2]),
        parameters(50.0, &[0.2], &[0.6]),
    ];
    let [low, high] = truths
        .each_ref()
        .map(|truth| draw(truth, Prior::Gaussian, (2000, 100)));
    let spectrum = concatenate![Axis(1), low, high];
    let mut presence = everywhere(&spectrum);
    presence.slice_mut(s![1000.., 100..]).fill(false);
    let settings = FitSettings {
        subbands: 2,
        segment_frames: Some(1000),
        ..Default::default()
    };
    let fit = fit(spectrum.view(), presence.view(), &settings).unwrap();
    for (region, truth) in fit.regions[..3].iter().zip(truths.iter().cycle()) {
        assert_recovers(&region.parameters, truth);
    }
    let borrowed: Vec<bool> = fit
        .outcomes
        .iter()
        .map(|outcome| outcome.borrowed)
        .collect();
    assert_eq!(borrowed, [false, false, false, true]);
}

#[test]
fn the_score_is_the_sum_of_the_textbook_densities() {
    use Likelihood::*;
    let mut spectrum = draw(&parameters(0.3, &[0.5], &[0.3]), Prior::Laplacian, (90, 21));
    spectrum
        .column_mut(0)
        .mapv_inplace(|x| Complex32::new(x.re, 0.0));
    let presence = spectrum.mapv(|x| x.norm() > 0.1);
    for likelihood in [Gaussian, Gamma, Laplacian, StudentT] {
        let order = Order {
            innovation_lags: 2,
            variance_lags: 2,
        };
        let settings = FitSettings {
            likelihood,
            order,
            subbands: 2,
            segment_frames: Some(40),
        };
        let fit = fit(spectrum.view(), presence.view(), &settings).unwrap();
        let variances = filter(spectrum.view(), &fit.regions).unwrap();
        let mut expected = 0.0;
        for ((frame, bin), x) in spectrum.indexed_iter() {
            if frame == 0 || bin == 0 || !presence[(frame, bin)] {
                continue;
            }
            let region = fit
                .regions
                .iter()
                .position(|r| r.frames.contains(&frame) && r.bins.contains(&bin));
            let variance = variances[(frame, bin)];
            let [re, im] = [x.re, x.im].map(|part| f64::from(part).abs() / variance.sqrt());
            let rate = 1.5_f64.sqrt();
            let gamma = |v: f64| (rate / (4.0 * PI * v)).sqrt() * (-rate * v).exp();
            let density = match likelihood {
                Gaussian => (-re * re - im * im).exp() / PI,
                Gamma => gamma(re) * gamma(im),
                Laplacian => (-2.0 * (re + im)).exp(),
                StudentT => {
                    let nu = fit.outcomes[region.unwrap()].degrees_of_freedom.unwrap();
                    let base = 1.0 + 2.0 * (re * re + im * im) / (nu - 2.0);
                    nu / (PI * (nu - 2.0)) * base.powf(-0.5 * nu - 1.0)
                }
            };
            expected += (density / variance).ln();
        }
        let score = fit.score(spectrum.view(), presence.view()).unwrap();
        assert_near(score.log_likelihood, expected, 1e-8);
    }
}

#[test]
fn unusable_spectra_are_refused() {
    let settings = FitSettings::default();
    let refusal =
        |x: &Array2<Complex32>| fit(x.view(), everywhere(x).view(), &settings).unwrap_err();
    assert_eq!(refusal(&Array2::zeros((9, 4))), Error::NoSpeech);
    assert_eq!(refusal(&Array2::zeros((0, 4))), Error::NoSpeech);
    assert_eq!(refusal(&Array2::ones((1, 4))), Error::NoSpeech);
    let mut spectrum = Array2::<Complex32>::ones((9, 4));
    spectrum[(5, 1)].im = f32::NAN;
    assert_eq!(refusal(&spectrum), Error::NotFinite(5));
}

/// Equation 16 by the plain recursion, summed over the spectra.
fn gaussian_cost(spectra: &[Array2<Complex32>], [lambda_min, mu, delta]: [f64; 3]) -> f64 {
    let mut cost = 0.0;
    for bin in spectra.iter().flat_map(|spectrum| spectrum.columns()) {
        let mut variance = lambda_min;
        for frame in 1..bin.len() {
            variance = lambda_min
                + mu * f64::from(bin[frame - 1].norm_sqr())
                + delta * (variance - lambda_min);
            cost += f64::from(bin[frame].norm_sqr()) / variance + variance.ln();
        }
    }
    cost
}

#[test]
fn a_joint_fit_minimises_the_summed_cost_over_what_is_not_fixed() {
    let spectra = [
        draw(&parameters(0.3, &[0.5], &[0.3]), Prior::Gaussian, (60, 21)),
        draw(&parameters(2.0, &[0.2], &[0.4]), Prior::Gaussian, (95, 21)),
    ];
    let masks = spectra.each_ref().map(everywhere);
    let views = [0, 1].map(|index| (spectra[index].view(), masks[index].view()));
    for choice in 0..8 {
        let given =
            [0, 1, 2].map(|index| (choice >> index & 1 == 1).then_some([0.7, 0.45, 0.1][index]));
        let [lambda_min, mu, delta] = given;
        let fixed = Fixed {
            lambda_min,
            mu,
            delta,
            degrees_of_freedom: None,
        };
        let fit = fit_jointly(&views, &FitSettings::default(), &fixed).unwrap();
        assert!(fit.converged(), "{fixed:?}");
        assert_eq!(fit.regions[0].frames, 0..95);
        assert_eq!(fit.spanning(60).regions[0].frames, 0..60);
        let found = &fit.regions[0].parameters;
        let found = [found.lambda_min, found.mu[0], found.delta[0]];
        for (index, given) in given.into_iter().enumerate() {
            if let Some(value) = given {
                assert!((found[index] - value).abs() < 1e-12);
                continue;
            }
            for step in [-1e-3, 1e-3] {
                let mut moved = found;
                moved[index] += step;
                if moved[index] < 0.0 || moved[1] + moved[2] > MAX_PERSISTENCE + 1e-9 {
                    continue;
                }
                assert!(
                    gaussian_cost(&spectra, moved) > gaussian_cost(&spectra, found),
                    "{fixed:?}"
                );
            }
        }
    }
}

#[test]
fn fixed_weights_may_sum_to_one_and_no_more() {
    let spectrum = draw(&parameters(0.3, &[0.5], &[0.3]), Prior::Gaussian, (60, 21));
    let mask = everywhere(&spectrum);
    let with = |mu, delta| {
        let fixed = Fixed {
            mu,
            delta,
            ..Fixed::default()
        };
        fit_jointly(
            &[(spectrum.view(), mask.view())],
            &FitSettings::default(),
            &fixed,
        )
    };
    let fit = with(Some(1.0), None).unwrap();
    assert!(fit.converged());
    assert!(fit.regions[0].parameters.delta[0].abs() < 1e-12);
    for (mu, delta) in [(0.8, 0.3), (-0.1, 0.3), (f64::NAN, 0.3)] {
        assert!(matches!(with(Some(mu), Some(delta)), Err(Error::Fixed(_))));
    }
}
