//! GARCH under the Student-t prior against its direct form.

use garchkit_estimators::{Composition, Knowledge, ParameterSource, Settings, parts::presence};

use crate::scene::{is_close, scene, widen};

/// E{X | u}/u and E{|X|² | u}, from the density that the fit maximises. No scale mixture is used:
/// the phase integrates to a Bessel function, and the midpoint rule takes ln|X|.
fn moments(nu: f64, xi: f64, gamma: f64) -> [f64; 2] {
    const NODES: u32 = 500;
    let (u, spread) = (gamma.sqrt(), xi * (nu - 2.0) / 2.0);
    let (least, most) = ((u - 12.0).max(1e-4 * spread.sqrt().min(1.0)), u + 6.0);
    let mut sums = [0.0; 3];
    for node in 0..NODES {
        let radius = least * (most / least).powf((f64::from(node) + 0.5) / f64::from(NODES));
        let prior = (1.0 + radius * radius / spread).powf(-nu / 2.0 - 1.0);
        let weight = radius * radius * prior * (-(radius - u).powi(2)).exp();
        let mass = weight * xsf::bessel_i0e(2.0 * radius * u);
        sums[0] += mass;
        sums[1] += weight * radius * xsf::bessel_i1e(2.0 * radius * u);
        sums[2] += mass * radius * radius;
    }
    [sums[1] / sums[0] / u, sums[2] / sums[0]]
}

#[test]
fn garch_with_the_student_t_prior_matches_its_direct_form() {
    let scene = scene();
    let composition = Composition::from_id("garch-student-t-mmse").unwrap();
    let composition = composition.with_presence(&presence::everywhere::PART);
    for degrees_of_freedom in [2.05, 6.0] {
        let knowledge = Knowledge {
            settings: Settings {
                degrees_of_freedom,
                ..Settings::PAPER
            },
            ..scene.knowledge(ParameterSource::Stated)
        };
        let (ours, nu) = (
            scene.trace(composition, &knowledge),
            degrees_of_freedom.into(),
        );
        for bin in [7, 16, 100, 256] {
            let mut variance = 0.0;
            for (frame, &y) in scene.noisy.column(bin).iter().enumerate() {
                let noise = f64::from(ours.noise_variance[[frame, bin]]);
                let gamma = widen(y).norm_sqr() / noise;
                let [_, xi] = moments(nu, f64::max(variance / noise, 10_f64.powf(-1.5)), gamma);
                let [gain, _] = moments(nu, xi, gamma);
                variance = xi * noise;
                // Each step is good to 1e-4, and the recursion carries errors on.
                assert!(
                    is_close(ours.speech_variance[[frame, bin]], variance, 1e-3, 0.0)
                        && is_close(ours.gain[[frame, bin]], gain, 1e-3, 0.0),
                    "ν {nu}, frame {frame}, bin {bin}"
                );
            }
        }
    }
}
