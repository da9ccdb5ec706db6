//! The gains against 40-digit quadrature, and against their defining integrals.

use std::fs;

use super::{ALL, gamma, laplacian, lsa, stsa, student_t};
use crate::{
    frame::Frame,
    grid::Grid,
    knowledge::Knowledge,
    parts::{Estimates, Gain, GainPart, Setup},
    recipe::{Curves, Recipe},
    settings::Settings,
};

const GRID: Grid = Grid {
    bins: 16,
    bin_hz: 500.0,
    hop_seconds: 0.001,
    overlapping_frames: 1,
};

fn build(part: &GainPart, settings: Settings) -> Box<dyn Gain> {
    let recipe = Recipe::untuned("");
    let setup = Setup {
        grid: GRID,
        knowledge: Knowledge {
            settings,
            ..Knowledge::default()
        },
        curves: Curves::new(&recipe, GRID),
    };
    (part.build)(&setup).unwrap()
}

/// The update step, and the real part's gain.
fn run(part: &GainPart, xi: f64, gamma: f64, real_share: f32) -> (f64, f64) {
    run_built(&*build(part, Settings::PAPER), xi, gamma, real_share)
}

fn run_built(gain: &dyn Gain, xi: f64, gamma: f64, real_share: f32) -> (f64, f64) {
    let (mut frame, mut estimates) = (Frame::new(GRID, true), Estimates::new(GRID));
    frame.real_share.fill(real_share);
    frame.power.fill(gamma as f32);
    estimates.noise.fill(1.0);
    estimates.gamma.fill(gamma as f32);
    estimates.predicted_xi.fill(xi as f32);
    estimates.xi.fill(xi as f32);
    gain.estimate(&frame, &mut estimates);
    gain.update(&frame, &mut estimates);
    (estimates.xi[0].into(), estimates.gains[0][0].into())
}

fn reference_rows(name: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(format!("../../reference/{name}")).unwrap();
    text.lines()
        .skip(1)
        .map(|line| line.split(',').map(String::from).collect())
        .collect()
}

#[track_caller]
fn assert_close(ours: f64, exact: f64, case: &dyn std::fmt::Debug) {
    assert!(
        (ours - exact).abs() <= 1e-4 * exact.abs() + 1e-6,
        "{ours} against {exact}: {case:?}"
    );
}

fn from_db(db: &str) -> f64 {
    10_f64.powf(db.parse::<f64>().unwrap() / 10.0)
}

#[test]
fn posterior_moments_match_the_reference() {
    let rows = reference_rows("posterior_moments.csv");
    assert_eq!(rows.len(), 126);
    for row in rows {
        let id = format!("{}-mmse", row[0]);
        let part = ALL.iter().find(|part| part.about.id == id).unwrap();
        let [u, mean, second_moment] = [2, 3, 4].map(|column| row[column].parse::<f64>().unwrap());
        // Both parts equal u, so the update is twice one part's second moment.
        let (update, gain) = run(part, from_db(&row[1]), 2.0 * u * u, 0.5);
        assert_close(gain * u, mean, &row);
        assert_close(update / 2.0, second_moment, &row);
    }
}

#[test]
fn lsa_gain_matches_the_reference() {
    let rows = reference_rows("lsa_gain.csv");
    assert!(!rows.is_empty());
    let part = &lsa::PART;
    for row in rows {
        let (_, gain) = run(part, from_db(&row[0]), from_db(&row[1]), 0.5);
        assert_close(gain, row[2].parse().unwrap(), &row);
    }
}

/// Between the reference's rows, by the midpoint rule on x = ±y², which has no singularity.
#[test]
fn posterior_moments_match_brute_force_between_the_reference_rows() {
    for (prior, shape, rate_squared) in [(&gamma::PART, 0.5, 1.5), (&laplacian::PART, 1.0, 4.0)] {
        for (xi, step) in [0.01, 0.3, 4.0, 1e3]
            .into_iter()
            .flat_map(|xi| (1..40).map(move |n| (xi, n)))
        {
            let (u, rate) = (0.33 * f64::from(step), f64::sqrt(rate_squared / xi));
            let mut sums = [0.0; 3];
            for node in -5_000..5_000 {
                let y = (f64::from(node) + 0.5) * 1e-3;
                let x = y * y.abs();
                let density =
                    y.abs().powf(2.0 * shape - 1.0) * (-rate * x.abs() - (u - x).powi(2)).exp();
                sums = [
                    sums[0] + density,
                    sums[1] + density * x,
                    sums[2] + density * x * x,
                ];
            }
            let (update, gain) = run(prior, xi, 2.0 * u * u, 0.5);
            assert_close(gain * u, sums[1] / sums[0], &(prior, xi, u));
            assert_close(update / 2.0, sums[2] / sums[0], &(prior, xi, u));
        }
    }
}

/// The posterior is complex Gaussian with mean g·u and variance g, so both amplitude criteria are
/// plain expectations over the plane.
#[test]
fn amplitude_gains_match_their_defining_integrals() {
    for (xi, gamma) in [
        (0.1, 0.2),
        (1.0, 1.0),
        (3.0, 4.0),
        (10.0, 9.0),
        (30.0, 25.0_f64),
    ] {
        let g = xi / (1.0 + xi);
        let (mut mass, mut amplitude, mut log_amplitude) = (0.0, 0.0, 0.0);
        for (radial, angular) in (0..2_000).flat_map(|r| (0..64).map(move |a| (r, a))) {
            let root = (f64::from(radial) + 0.5) * 1.7e-3;
            let (radius, centre) = (root * root, g * gamma.sqrt());
            let cosine = ((f64::from(angular) + 0.5) * std::f64::consts::PI / 64.0).cos();
            let distance_squared =
                radius * radius + centre * centre - 2.0 * radius * centre * cosine;
            let weight = radius * root * (-distance_squared / g).exp();
            mass += weight;
            amplitude += weight * radius;
            log_amplitude += weight * radius.ln();
        }
        let expected = [
            (&stsa::PART, amplitude / mass),
            (&lsa::PART, (log_amplitude / mass).exp()),
        ];
        for (criterion, estimate) in expected {
            let (_, gain) = run(criterion, xi, gamma, 0.5);
            assert_close(gain, estimate / gamma.sqrt(), &(criterion, xi, gamma));
        }
    }
}

/// The update step and the gain of the scale mixture, on a fine grid of ln τ that is the same for all ξ and γ.
fn student_t_moments(nu: f64, xi: f64, gamma: f64) -> (f64, f64) {
    let (shape, step) = (nu / 2.0, 0.5 / (nu / 2.0 + 1.0).sqrt());
    let scale = (shape - 1.0) * xi;
    let log_taus = (0..).map(|node| 7.0 - step * f64::from(node));
    let points: Vec<(f64, f64)> = (log_taus.take_while(|&log_tau| log_tau > -80.0))
        .map(|log_tau| {
            let (tau, variance) = (log_tau.exp(), scale / log_tau.exp());
            let log_likelihood = -variance.ln_1p() - gamma / (1.0 + variance);
            (
                variance / (1.0 + variance),
                shape * log_tau - tau + log_likelihood,
            )
        })
        .collect();
    let peak = points
        .iter()
        .fold(f64::MIN, |peak, point| peak.max(point.1));
    let [mass, first, second] = [0, 1, 2].map(|order| {
        let terms = points
            .iter()
            .map(|(g, log_mass)| g.powi(order) * (log_mass - peak).max(-200.0).exp());
        terms.sum::<f64>()
    });
    ((first + gamma * second) / mass, first / mass)
}

/// The error is relative, however small the moment. The rule's step accounts for up to 7e-5 of it.
#[test]
fn student_t_moments_match_fine_quadrature_over_the_whole_range() {
    let power = |exponent: f64| f64::from(10_f64.powf(exponent) as f32);
    let gammas = (-8..68)
        .map(|step| f64::from(step) / 16.0)
        .chain([-40.0, -3.0, 6.0, 10.0, 15.0]);
    let xis = [
        -12.0, -7.0, -4.0, -2.5, -1.5, -0.7, 0.0, 0.6, 1.5, 3.0, 8.0, 15.0,
    ];
    for degrees_of_freedom in [2.05, 2.4, 3.0, 5.0, 12.0, 60.0, 500.0] {
        let gain = build(
            &student_t::PART,
            Settings {
                degrees_of_freedom,
                ..Settings::PAPER
            },
        );
        for (xi, gamma) in gammas
            .clone()
            .flat_map(|gamma| xis.map(|xi| (power(xi), power(gamma))))
        {
            let ours = run_built(&*gain, xi, gamma, 0.5);
            let exact = student_t_moments(degrees_of_freedom.into(), xi, gamma);
            let error = (ours.0 / exact.0 - 1.0)
                .abs()
                .max((ours.1 / exact.1 - 1.0).abs());
            assert!(
                error < 1e-4,
                "ν {degrees_of_freedom}, ξ {xi}, γ {gamma}: {ours:?} is not {exact:?}"
            );
        }
    }
}

#[test]
fn every_gain_is_finite_from_zero_to_the_greatest_ratio() {
    let ratios = || {
        (-20..=15)
            .map(|exponent| 10_f64.powi(exponent))
            .chain([0.0])
    };
    for part in ALL {
        for (xi, gamma) in ratios().flat_map(|xi| ratios().map(move |gamma| (xi, gamma))) {
            for (update, gain) in [0.0, 0.3, 1.0]
                .into_iter()
                .map(|share| run(part, xi, gamma, share))
            {
                assert!(update.is_finite() && update >= 0.0, "{part:?} {xi} {gamma}");
                assert!(gain.is_finite() && gain >= 0.0, "{part:?} {xi} {gamma}");
            }
        }
    }
}
