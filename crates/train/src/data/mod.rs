//! Recordings, and the mixtures that are made of them.

mod corpus;
mod effects;
mod mixture;

pub use corpus::{Corpus, Folders};
pub use effects::{excerpt, mean_square};
pub use mixture::{FRAMES, Mixer, Mixture, ROW};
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
