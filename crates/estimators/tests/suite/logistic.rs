//! Blind presence, and the weighting by it, against their direct forms.

use garchkit_estimators::{Composition, ParameterSource, parts::noise};

use crate::scene::{band_snrs, is_close, neighbour_mean, rough_ln, scene, sigmoid};

#[test]
fn presence_and_the_gain_that_it_weighs_match_their_direct_forms() {
    let scene = scene();
    let (powers, opening) = scene.heard_powers();
    for id in ["garch-gaussian-lsa", "dd-gaussian-mmse"] {
        let composition = Composition::from_id(id)
            .unwrap()
            .with_noise(&noise::oracle::PART);
        let ours = scene.trace(composition, &scene.knowledge(ParameterSource::Blind));
        let curve = |name| scene.curve(composition, name);
        let [bias, band_retention, frame_retention, floor] = [
            "presence_bias",
            "band_retention",
            "frame_retention",
            "gain_floor",
        ]
        .map(curve);
        let weights = [
            "on_band_snr",
            "on_mean_band_snr",
            "on_frame_snr",
            "on_mean_frame_snr",
            "on_xi",
            "on_last_presence",
            "on_neighbours_snr",
        ]
        .map(curve);
        let [mut band_mean, mut frame_mean, mut presence] = [[0.0; 257]; 3];
        for (frame, power) in powers[opening..].iter().enumerate() {
            let gamma: Vec<f64> = power
                .iter()
                .zip(&scene.noise_variance)
                .map(|(y, &d)| y / f64::from(d))
                .collect();
            let (band_snr, frame_snr) = band_snrs(&gamma);
            for bin in 0..256 {
                let noise = f64::from(ours.noise_variance[[frame, bin]]);
                let xi = f64::from(ours.speech_variance[[frame, bin]]) / noise;
                band_mean[bin] += (1.0 - band_retention[bin]) * (band_snr[bin] - band_mean[bin]);
                frame_mean[bin] += (1.0 - frame_retention[bin]) * (frame_snr - frame_mean[bin]);
                let neighbours = rough_ln(neighbour_mean(&gamma, bin) + 0.1);
                let features = [
                    band_snr[bin],
                    band_mean[bin],
                    frame_snr,
                    frame_mean[bin],
                    rough_ln(xi),
                    presence[bin],
                    neighbours,
                ];
                let p = sigmoid(
                    bias[bin]
                        + weights
                            .iter()
                            .zip(features)
                            .map(|(w, x)| w[bin] * x)
                            .sum::<f64>(),
                );
                presence[bin] = p;

                let wiener = xi / (1.0 + xi);
                let gain = if id.ends_with("lsa") {
                    let lsa = wiener * (0.5 * xsf::exp1(wiener * power[bin] / noise)).exp();
                    lsa.min(1.0).powf(p) * floor[bin].powf(1.0 - p)
                } else {
                    p * wiener + (1.0 - p) * floor[bin]
                };
                // The LSA kernel is good to 1e-4, and the rest to the rounding of f32.
                assert!(
                    is_close(ours.presence[[frame, bin]], p, 0.0, 1e-4),
                    "{id}, frame {frame}, bin {bin}"
                );
                assert!(
                    is_close(ours.gain[[frame, bin]], gain, 5e-4, 0.0),
                    "{id}, frame {frame}, bin {bin}"
                );
            }
        }
    }
}
