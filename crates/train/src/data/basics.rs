//! The rate, the random numbers and the decibels that all mixing shares.

use rand::SeedableRng;

/// Everything is trained at this rate. The enhancer carries it over to the others.
pub const RATE_HZ: u32 = 16_000;

pub type Random = rand_chacha::ChaCha8Rng;

/// A generator for one purpose, which depends on nothing but its arguments.
pub fn random(seed: u64, purpose: u64) -> Random {
    let mut random = Random::seed_from_u64(seed);
    random.set_stream(purpose);
    random
}

pub fn from_db(amplitude_db: f32) -> f32 {
    10_f32.powf(amplitude_db / 20.0)
}
