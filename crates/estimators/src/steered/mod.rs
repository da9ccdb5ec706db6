//! Steered GARCH: a small recurrent network sets the recursion's parameters for each band and
//! frame, and proposes a gain that the recursion corrects bin by bin.
//!
//! Its pieces are public so that training runs the same code as enhancement does.

mod estimator;
mod features;
mod listener;
mod network;
mod shapes;
mod steering;
mod upper_band;
mod weights;

pub use estimator::{LOOKAHEAD_FRAMES, Steered};
pub use features::{FEATURES, NETWORK_BINS};
pub use listener::{Heard, Listener};
pub use network::Network;
pub use shapes::{HiddenSize, HiddenSizeError, LAYERS};
pub use steering::{
    CONTROL_RANGES, Controls, LOG_LIMIT, OUTPUTS, SteeredBins, control_bands, corrected_gain, steer,
};
pub use weights::{Weights, WeightsError};
