//! Blind enhancement of audio, live or recorded.

mod aligned;
mod channel;
mod enhancer;
mod group;
mod options;
mod panning;

pub use aligned::{AlignedEnhancer, Start, enhance, require_finite};
pub use enhancer::Enhancer;
pub use options::{DEFAULT_MAX_ATTENUATION_DB, Options};
