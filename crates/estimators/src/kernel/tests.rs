//! The kernels against 40-digit quadrature, at the best and at the baseline instruction set.

use std::fs;

use garchkit_simd::{Level, dispatch, level, splat};

use super::*;
use crate::Classical;

/// The update step and the real part's gain, at each instruction set.
fn run(kernel: Kernel, xi: f64, gamma: f64, real_share: f32) -> [(f64, f64); 2] {
    [level(), Level::baseline()].map(|level| {
        dispatch!(level, simd => {
            let (xi, gamma) = (splat(simd, xi as f32), splat(simd, gamma as f32));
            let observed = Observation { gamma, real_share: splat(simd, real_share) };
            (kernel.update(xi, observed)[0].into(), kernel.gains(xi, observed)[0][0].into())
        })
    })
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
        let algorithm: crate::Algorithm = format!("garch-{}-mmse", row[0]).parse().unwrap();
        let kernel = Kernel::new(algorithm.classical().unwrap().prior(), Criterion::Mmse);
        let [u, mean, second_moment] = [2, 3, 4].map(|column| row[column].parse::<f64>().unwrap());
        // Both parts equal u, so the update is twice one part's second moment.
        for (update, gain) in run(kernel, from_db(&row[1]), 2.0 * u * u, 0.5) {
            assert_close(gain * u, mean, &row);
            assert_close(update / 2.0, second_moment, &row);
        }
    }
}

#[test]
fn lsa_gain_matches_the_reference() {
    let rows = reference_rows("lsa_gain.csv");
    assert!(!rows.is_empty());
    let kernel = Kernel::new(Prior::Gaussian, Criterion::Lsa);
    for row in rows {
        for (_, gain) in run(kernel, from_db(&row[0]), from_db(&row[1]), 0.5) {
            assert_close(gain, row[2].parse().unwrap(), &row);
        }
    }
}

/// Between the reference's rows, by the midpoint rule on x = ±y², which has no singularity.
#[test]
fn posterior_moments_match_brute_force_between_the_reference_rows() {
    for (prior, shape, rate_squared) in [(Prior::Gamma, 0.5, 1.5), (Prior::Laplacian, 1.0, 4.0)] {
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
            for (update, gain) in run(Kernel::new(prior, Criterion::Mmse), xi, 2.0 * u * u, 0.5) {
                assert_close(gain * u, sums[1] / sums[0], &(prior, xi, u));
                assert_close(update / 2.0, sums[2] / sums[0], &(prior, xi, u));
            }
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
            (Criterion::Stsa, amplitude / mass),
            (Criterion::Lsa, (log_amplitude / mass).exp()),
        ];
        for (criterion, estimate) in expected {
            for (_, gain) in run(Kernel::new(Prior::Gaussian, criterion), xi, gamma, 0.5) {
                assert_close(gain, estimate / gamma.sqrt(), &(criterion, xi, gamma));
            }
        }
    }
}

#[test]
fn every_kernel_is_finite_from_zero_to_the_greatest_ratio() {
    let ratios = || {
        (-20..=15)
            .map(|exponent| 10_f64.powi(exponent))
            .chain([0.0])
    };
    for algorithm in Classical::all() {
        let kernel = Kernel::new(algorithm.prior(), algorithm.criterion());
        for (xi, gamma) in ratios().flat_map(|xi| ratios().map(move |gamma| (xi, gamma))) {
            for (update, gain) in [0.0, 0.3, 1.0]
                .into_iter()
                .flat_map(|share| run(kernel, xi, gamma, share))
            {
                assert!(
                    update.is_finite() && update >= 0.0,
                    "{algorithm} {xi} {gamma}"
                );
                assert!(gain.is_finite() && gain >= 0.0, "{algorithm} {xi} {gamma}");
            }
        }
    }
}
