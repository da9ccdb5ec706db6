//! Test signals, and measures of them.

use garchkit_audio::{Noise, mix, read};
use garchkit_estimators::{
    Algorithm, Composition, Options, enhance, named,
    parts::{noise, presence},
};

pub const RATE_HZ: u32 = 16_000;
pub const SECOND: usize = RATE_HZ as usize;

/// The default, the paper's method, and its author's later one.
pub const MAIN_ALGORITHMS: [Algorithm; 3] = [
    Algorithm::STEERED,
    Algorithm::Composed(Composition::GARCH_LSA),
    Algorithm::Named(&named::ms_garch::ALGORITHM),
];

/// Every algorithm with an id of its own, and the baseline with each blind noise and presence part.
pub fn every_part() -> impl Iterator<Item = Algorithm> {
    let noises = noise::ALL.iter().filter(|part| !part.is_oracle);
    let presences = presence::ALL.iter().filter(|part| !part.is_oracle);
    let variants = (noises.map(|part| Composition::DD_LSA.with_noise(part)))
        .chain(presences.map(|part| Composition::DD_LSA.with_presence(part)));
    Algorithm::all().chain(variants.map(Algorithm::from))
}

pub fn options(algorithm: Algorithm) -> Options {
    Options {
        algorithm,
        ..Options::default()
    }
}

/// Enhances mono audio at 16 kHz.
pub fn clean_up(samples: &[f32], algorithm: Algorithm) -> Vec<f32> {
    enhance(samples, RATE_HZ, 1, &options(algorithm)).unwrap()
}

/// A bundled sentence.
pub fn speech() -> Vec<f32> {
    read("../../data/timit/dr1-fvmh0/si1466.sph")
        .unwrap()
        .into_mono()
}

pub fn white(len: usize, seed: u64) -> Vec<f32> {
    Noise::White.generate(len, RATE_HZ, seed).unwrap()
}

/// `clean` in white noise at 5 dB.
pub fn noisy(clean: &[f32]) -> Vec<f32> {
    mix(clean, &white(clean.len(), 1), 5.0).unwrap().noisy
}

pub fn level_db(samples: &[f32]) -> f64 {
    10.0 * (samples.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / samples.len() as f64)
        .log10()
}

/// The power of `reference` over that of its difference from `other`.
pub fn snr_db(reference: &[f32], other: &[f32]) -> f64 {
    assert_eq!(reference.len(), other.len());
    let difference: Vec<f32> = reference.iter().zip(other).map(|(a, b)| a - b).collect();
    level_db(reference) - level_db(&difference)
}

pub fn scaled(samples: &[f32], factor: f32) -> Vec<f32> {
    samples.iter().map(|x| x * factor).collect()
}
