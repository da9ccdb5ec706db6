//! The named Wiener filter against its direct form.

use garchkit_estimators::Algorithm;

use crate::scene::{is_close, scene, widen};

#[test]
fn the_wiener_filter_matches_its_direct_form() {
    let (scene, parts) = (
        scene(),
        "wiener".parse::<Algorithm>().unwrap().parts().unwrap(),
    );
    let ours = scene.trace(parts.composition, &parts.knowledge());
    for (bin, noisy) in scene.noisy.columns().into_iter().enumerate() {
        let mut last_power = 0.0;
        for (frame, power) in noisy.iter().map(|&y| widen(y).norm_sqr()).enumerate() {
            let noise = f64::from(ours.noise_variance[[frame, bin]]);
            let variance = f64::max(0.98 * last_power + 0.02 * (power - noise), 0.0);
            let gain = variance / (variance + noise);
            last_power = gain * gain * power;
            // Rounding in f32, which is absolute where |Y|² − σ² cancels.
            assert!(
                is_close(ours.gain[[frame, bin]], gain, 1e-4, 1e-6),
                "frame {frame}, bin {bin}"
            );
        }
    }
}
