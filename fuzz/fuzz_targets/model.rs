//! Any bytes give an error, or a network or recipe that turns finite samples into finite samples.

#![no_main]

use garchkit_estimators::{Algorithm, Model, Options, enhance};

/// A quarter of a second at 16 kHz: a quiet chirp, digital silence, and the chirp at full scale.
fn signal() -> Vec<f32> {
    let sample = |n: usize| [1e-3, 0.0, 1.0][n / 1_334] * (4e-4 * (n * n) as f32).sin();
    (0..4_000).map(sample).collect()
}

/// Gives a network's file the right checksum, since no mutation would get past a wrong one.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    match bytes.split_last_chunk::<4>() {
        Some((contents, _)) if contents.starts_with(b"GARCHKIT") => {
            [contents, &crc32fast::hash(contents).to_le_bytes()].concat()
        }
        _ => bytes.to_vec(),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Model::from_bytes(&resealed(bytes)) else {
        return;
    };
    if let Model::Network(weights) = &model {
        assert!(Model::from_bytes(&weights.to_bytes()).is_ok());
    }
    let choice = crc32fast::hash(bytes) as usize;
    let (signal, rate_hz) = (signal(), [8_000, 16_000, 48_000][choice % 3]);
    for algorithm in Algorithm::all() {
        let options = Options {
            algorithm,
            model: Some(model.clone()),
            ..Options::default()
        };
        // An algorithm refuses a model that was made for another.
        if let Ok(output) = enhance(&signal, rate_hz, 1, &options) {
            assert_eq!(output.len(), signal.len());
            assert!(output.iter().all(|sample| sample.is_finite()));
        }
    }
});
