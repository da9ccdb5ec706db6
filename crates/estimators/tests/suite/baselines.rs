//! The baselines and the Student-t gain, at any level and sample rate.

use garchkit_audio::resample;
use garchkit_estimators::{Algorithm, enhance};

use crate::signals::{RATE_HZ, clean_up, noisy, options, scaled, snr_db, speech};

fn algorithms() -> [Algorithm; 5] {
    [
        "wiener",
        "spectral-subtraction",
        "tsnr-gaussian-mmse",
        "cepstral-gaussian-mmse",
        "garch-student-t-mmse",
    ]
    .map(|id| id.parse().unwrap())
}

#[test]
fn the_level_does_not_matter() {
    let input = noisy(&speech());
    for algorithm in algorithms() {
        let plain = clean_up(&input, algorithm);
        for factor in [1e-5, 32_768.0] {
            let agreement_db = snr_db(
                &scaled(&plain, factor),
                &clean_up(&scaled(&input, factor), algorithm),
            );
            assert!(
                agreement_db > 60.0,
                "{algorithm} times {factor}: {agreement_db} dB"
            );
        }
    }
}

#[test]
fn every_rate_is_cleaned() {
    for rate_hz in [8_000, 11_025, 44_100, 192_000] {
        let clean = resample(&speech(), RATE_HZ, rate_hz).unwrap();
        let input = noisy(&clean);
        for algorithm in algorithms() {
            let snr_db = snr_db(
                &clean,
                &enhance(&input, rate_hz, 1, &options(algorithm)).unwrap(),
            );
            assert!(
                snr_db > 9.0,
                "{algorithm} takes 5 dB to {snr_db} at {rate_hz} Hz"
            );
        }
    }
}
