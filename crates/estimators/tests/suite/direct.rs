//! The slides' algorithms in their slow, obvious form: f64, one coefficient at a time.

use std::f64::consts::PI;

use garchkit_estimators::Composition;
use garchkit_garch_model::spectral::{Likelihood, Parameters};

type Complex = num_complex::Complex64;

/// E{x | u} and E{x² | u} for one part, by the midpoint rule.
fn part_moments(prior: Likelihood, xi: f64, u: f64) -> [f64; 2] {
    const NODES: usize = 400;
    let (shape, rate) = match prior {
        Likelihood::Gaussian => {
            let g = xi / (1.0 + xi);
            return [g * u, g / 2.0 + (g * u).powi(2)];
        }
        Likelihood::Gamma => (0.5, (1.5 / xi).sqrt()),
        Likelihood::Laplacian => (1.0, 2.0 / xi.sqrt()),
        Likelihood::StudentT => unreachable!("it is not in the slides"),
    };
    // x = ±y⁴ leaves no singularity, and dx = 4y³·dy.
    let step = (u.abs() + 7.0).powf(0.25) / NODES as f64;
    let log_weight = |x: f64| (shape - 0.25) * x.abs().ln() - rate * x.abs() - (u - x).powi(2);
    let nodes = (0..NODES)
        .map(|node| ((node as f64 + 0.5) * step).powi(4))
        .flat_map(|x| [x, -x]);
    let weighted: Vec<_> = nodes.map(|x| (x, log_weight(x))).collect();
    let peak = weighted
        .iter()
        .fold(f64::MIN, |peak, &(_, log)| peak.max(log));
    let [mass, first, second] = [0, 1, 2].map(|order| {
        weighted
            .iter()
            .map(|(x, log)| x.powi(order) * (log - peak).exp())
            .sum::<f64>()
    });
    [first / mass, second / mass]
}

/// The estimate under H₁, in units of the noise.
fn estimate(algorithm: Composition, xi: f64, u: Complex) -> Complex {
    let (g, prior) = (xi / (1.0 + xi), algorithm.gain.likelihood);
    let v = g * u.norm_sqr();
    match algorithm.gain.about.id {
        "gaussian-mmse" | "gamma-mmse" | "laplacian-mmse" => Complex::new(
            part_moments(prior, xi, u.re)[0],
            part_moments(prior, xi, u.im)[0],
        ),
        "gaussian-lsa" => u * g * (0.5 * xsf::exp1(v)).exp(),
        "gaussian-stsa" => {
            let bessels = (1.0 + v) * xsf::bessel_i0e(v / 2.0) + v * xsf::bessel_i1e(v / 2.0);
            u * (PI * v).sqrt() / (2.0 * u.norm_sqr()) * bessels
        }
        other => unreachable!("{other} is not in the slides"),
    }
}

/// The slides' eight algorithms, and the two for the spectral amplitude.
pub fn algorithms() -> impl Iterator<Item = Composition> {
    let gains = [
        "gaussian-mmse",
        "gaussian-lsa",
        "gaussian-stsa",
        "gamma-mmse",
        "laplacian-mmse",
    ];
    let with_gains = move |variance| gains.map(|gain| format!("{variance}-{gain}"));
    ["garch", "dd"]
        .into_iter()
        .flat_map(with_gains)
        .map(|id| Composition::from_id(&id).unwrap())
}

/// One bin's noisy coefficient, and what the oracles say of it.
pub struct Cell<'a> {
    pub noisy: Complex,
    pub present: bool,
    pub parameters: &'a Parameters,
}

/// The enhanced coefficients of one bin, frame after frame, under the paper's protocol.
pub fn enhance_bin<'a>(
    algorithm: Composition,
    noise_variance: f64,
    cells: impl Iterator<Item = Cell<'a>>,
) -> Vec<Complex> {
    let (mut powers, mut excesses, mut last_estimate) = (Vec::new(), Vec::new(), Complex::ZERO);
    let weigh = |weights: &[f64], past: &[f64]| {
        weights
            .iter()
            .zip(past.iter().rev())
            .map(|(w, x)| w * x)
            .sum::<f64>()
    };
    let step = |Cell {
                    noisy,
                    present,
                    parameters,
                }| {
        let u = noisy / noise_variance.sqrt();
        let xi = match algorithm.speech_variance.is_fitted {
            true => {
                let excess = weigh(&parameters.mu, &powers) + weigh(&parameters.delta, &excesses);
                let predicted = parameters.lambda_min / noise_variance + excess;
                let updated: f64 = [u.re, u.im]
                    .map(|part| part_moments(algorithm.gain.likelihood, predicted, part)[1])
                    .iter()
                    .sum();
                powers.push(if present { updated } else { 0.0 });
                excesses.push(excess);
                updated
            }
            false => (0.98 * last_estimate.norm_sqr() + 0.02 * (u.norm_sqr() - 1.0))
                .max(10_f64.powf(-1.5)),
        };
        last_estimate = estimate(algorithm, xi, u);
        if present {
            last_estimate * noise_variance.sqrt()
        } else {
            0.1 * noisy
        }
    };
    cells.map(step).collect()
}
