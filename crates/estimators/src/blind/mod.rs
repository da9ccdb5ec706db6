//! What stands in for the paper's oracles when only the noisy signal is at hand.

mod noise;
mod presence;
mod recipe;
mod tuned;

pub use noise::NoiseTracker;
pub use presence::PresenceEstimator;
pub use recipe::{Curves, Recipe};
