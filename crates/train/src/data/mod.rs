//! Recordings, and the mixtures that are made of them.

mod basics;
mod corpus;
mod crowd;
mod effects;
mod mixture;

pub use basics::{RATE_HZ, Random, from_db, random};
pub use corpus::{Corpus, Folders};
pub use effects::{excerpt, mean_square};
pub use mixture::{FRAMES, Mixer, Mixture, ROW};
