//! Spectral subtraction against its direct form.

use garchkit_estimators::{
    Composition, Knowledge, ParameterSource, Setting, Settings, named,
    parts::{gain, noise, presence, speech_variance},
};
use ndarray::{Array2, Axis};

use crate::{
    scene::{Scene, is_close, scene, widen},
    signals::{SECOND, speech},
};

#[test]
fn subtraction_matches_its_direct_form_at_every_snr() {
    let scene = scene();
    let named::Design::Parts(parts) = named::spectral_subtraction::ALGORITHM.design else {
        panic!("it is made of parts");
    };
    // The stated noise sweeps from 25 dB under the true one to 15 dB over it, past both ends of α's line.
    let factor = |frame: usize| 10_f32.powf((frame % 9) as f32 / 2.0 - 2.5);
    let stated = Array2::from_shape_fn(scene.noisy.dim(), |(frame, bin)| {
        scene.noise_variance[bin] * factor(frame)
    });
    let knowledge = Knowledge {
        noise_variance: Some(stated.view()),
        ..parts.knowledge()
    };
    let ours = scene.trace(
        parts.composition.with_noise(&noise::oracle::PART),
        &knowledge,
    );
    let mut alphas = Vec::new();
    for (frame, noisy) in scene.noisy.axis_iter(Axis(0)).enumerate() {
        let (power, noise) = (
            noisy.mapv(|y| widen(y).norm_sqr()),
            stated.row(frame).mapv(f64::from),
        );
        let alpha = match 10.0 * (power.sum() / noise.sum()).log10() {
            ..-5.0 => 4.75,
            20.0.. => 1.0,
            snr_db => 4.0 - 0.15 * snr_db,
        };
        for bin in 0..noisy.len() {
            let direct = (power[bin] - alpha * noise[bin]).max(0.01 * noise[bin]);
            let ours = ours.coefficients[[frame, bin]].norm_sqr();
            // Rounding in f32. That of α·σ² stays whole in the difference.
            assert!(
                is_close(ours, direct, 1e-5, 1e-5 * noise[bin]),
                "frame {frame}, bin {bin}: {ours} is not {direct}"
            );
        }
        alphas.push(alpha);
    }
    assert!(alphas.contains(&1.0) && alphas.contains(&4.75));
}

#[test]
fn the_speech_variance_matters_to_subtraction_only_through_the_presence() {
    let scene = Scene::of(&speech()[SECOND / 2..SECOND]);
    let pair = Composition::new(
        &speech_variance::decision_directed::PART,
        &gain::subtraction::PART,
    );
    for composition in presence::ALL.iter().map(|part| pair.with_presence(part)) {
        let output = |alpha| {
            let knowledge = Knowledge {
                settings: Settings {
                    alpha,
                    ..Settings::PAPER
                },
                ..scene.knowledge(ParameterSource::Stated)
            };
            scene.trace(composition, &knowledge).coefficients
        };
        let is_used = output(0.98) != output(0.8);
        assert_eq!(
            composition.uses(Setting::Alpha, ParameterSource::Stated),
            is_used,
            "{composition}"
        );
    }
}
