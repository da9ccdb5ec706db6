//! The soft presence oracle against its direct form.

use garchkit_estimators::{
    Composition, Error, Knowledge, ParameterSource, estimate, parts::presence::soft_oracle,
};

use crate::{
    scene::{is_close, scene, sigmoid, widen},
    signals::RATE_HZ,
};

const COMPOSITION: Composition = Composition::DD_LSA.with_presence(&soft_oracle::PART);

#[test]
fn the_soft_oracle_is_logistic_in_level_and_crosses_one_half_with_the_binary_one() {
    let scene = scene();
    let ours = scene.trace(COMPOSITION, &scene.knowledge(ParameterSource::Stated));
    let log_powers = scene.clean.map(|&x| widen(x).norm_sqr().ln());
    let log_threshold = log_powers.fold(f64::MIN, |peak, &it| peak.max(it)) - 1e5_f64.ln();
    for (at, &ours) in ours.presence.indexed_iter() {
        // A few roundings in f32.
        assert!(
            is_close(ours, sigmoid(log_powers[at] - log_threshold), 1e-5, 0.0),
            "{at:?}"
        );
        assert_eq!(ours >= 0.5, scene.presence[at], "{at:?}");
    }
}

#[test]
fn the_soft_oracle_needs_the_clean_spectrum_and_finds_no_speech_in_silence() {
    let mut scene = scene();
    let outcome = estimate(
        COMPOSITION,
        scene.noisy.view(),
        &scene.framing,
        RATE_HZ,
        &Knowledge::default(),
    );
    assert_eq!(outcome, Err(Error::NoOracle("clean spectrogram")));

    scene.clean.fill(0.0.into());
    let ours = scene.trace(COMPOSITION, &scene.knowledge(ParameterSource::Stated));
    assert!(ours.presence.iter().all(|&presence| presence == 0.0));
}
