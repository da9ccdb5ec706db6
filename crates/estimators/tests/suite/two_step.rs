//! Two-step noise reduction against its direct form.

use garchkit_estimators::{Composition, ParameterSource};

use crate::scene::{is_close, scene, widen};

#[test]
fn two_step_noise_reduction_matches_its_direct_form() {
    let (scene, xi_min) = (scene(), 10_f64.powf(-1.5));
    let composition = Composition::from_id("tsnr-gaussian-lsa").unwrap();
    for source in [ParameterSource::Stated, ParameterSource::Blind] {
        let ours = scene.trace(composition, &scene.knowledge(source));
        for (bin, noisy) in scene.noisy.columns().into_iter().enumerate() {
            let mut first_estimate = num_complex::Complex64::ZERO;
            for (frame, y) in noisy.iter().copied().map(widen).enumerate() {
                let noise = f64::from(ours.noise_variance[[frame, bin]]);
                let excess = (y.norm_sqr() / noise - 1.0).max(0.0);
                let first_xi =
                    (0.98 * first_estimate.norm_sqr() / noise + 0.02 * excess).max(xi_min);
                first_estimate = y * first_xi / (1.0 + first_xi);
                let direct = first_estimate.norm_sqr().max(xi_min * noise);
                let ours = ours.speech_variance[[frame, bin]];
                // Rounding in f32, which doubles with each frame while ξ rises from its floor.
                assert!(
                    is_close(ours, direct, 1e-4, 0.0),
                    "frame {frame}, bin {bin}: {ours} is not {direct}"
                );
            }
        }
    }
}
