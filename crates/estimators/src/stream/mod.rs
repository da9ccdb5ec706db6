//! Blind enhancement of audio, live or recorded.

mod aligned;
mod channel;
mod enhancer;
mod gains;
mod group;
mod options;
mod panning;

pub use aligned::{AlignedEnhancer, OPENING_SECONDS, Start, enhance, require_finite};
pub use enhancer::Enhancer;
pub use options::{DEFAULT_MAX_ATTENUATION_DB, MAX_CHANNELS, Options, RATES_HZ, enhancer_framing};
