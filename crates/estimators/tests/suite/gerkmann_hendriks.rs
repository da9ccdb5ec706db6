//! The default noise tracker against its direct form.

use garchkit_estimators::{Composition, ParameterSource};

use crate::{
    scene::{Scene, is_close, neighbour_mean},
    signals::speech,
};

#[test]
fn the_tracker_matches_its_direct_form() {
    let scene = Scene::of(&speech());
    let ours = scene.trace(
        Composition::DD_LSA,
        &scene.knowledge(ParameterSource::Stated),
    );
    let (powers, opening) = scene.heard_powers();
    for bin in [0, 1, 15, 16, 100, 255, 256] {
        let (mut smoothed, mut variance, mut mean_presence) = (0.0, 0_f64, 0.0);
        // The very first frame is half padding.
        for (heard, power) in powers[1..].iter().enumerate() {
            let seconds = 0.016 * heard as f64;
            if seconds < 1.45 {
                let retention = (heard as f64 / (heard + 1) as f64).min(0.75);
                let three_bins = (power[bin] + 2.0 * neighbour_mean(power, bin)) / 3.0;
                smoothed = retention * smoothed + (1.0 - retention) * three_bins;
                variance = if seconds < 0.09 {
                    2.0 * smoothed
                } else {
                    variance.min(2.0 * smoothed)
                };
            } else {
                let (power, xi) = (1.25 * power[bin], 10_f64.powf(1.5));
                let presence =
                    1.0 / (1.0 + (1.0 + xi) * (-power / variance * xi / (1.0 + xi)).exp());
                mean_presence = 0.9 * mean_presence + 0.1 * presence;
                let presence = if mean_presence > 0.99 {
                    presence.min(0.99)
                } else {
                    presence
                };
                variance = 0.9 * variance + 0.1 * ((1.0 - presence) * power + presence * variance);
            }
            if let Some(frame) = (heard + 1).checked_sub(opening) {
                // Rounding in f32, which the recursion's feedback on itself enlarges.
                let ours = ours.noise_variance[[frame, bin]];
                assert!(
                    is_close(ours, variance, 1e-3, 0.0),
                    "frame {frame}, bin {bin}: {ours} is not {variance}"
                );
            }
        }
    }
}
