//! The network's size.

use garchkit_network::{Gru, Shape};
use serde::{Deserialize, Serialize};

use super::{features::FEATURES, steering::OUTPUTS};

/// The dense layers in the network, of which a GRU layer has two.
pub const LAYERS: usize = 6;

/// The output layer reads two hidden layers.
const MAX_HIDDEN: usize = Shape::MAX_INPUTS / 2;

/// A number of units that the network cannot have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the hidden size of `steered` must be a multiple of {step} from {step} to {MAX_HIDDEN}, not {0}",
    step = Shape::MULTIPLE
)]
pub struct HiddenSizeError(usize);

/// The units in each hidden layer: a multiple of 32, from 32 to 256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "usize")]
pub struct HiddenSize(usize);

impl TryFrom<usize> for HiddenSize {
    type Error = HiddenSizeError;

    fn try_from(units: usize) -> Result<Self, HiddenSizeError> {
        if (1..=MAX_HIDDEN).contains(&units) && units.is_multiple_of(Shape::MULTIPLE) {
            Ok(Self(units))
        } else {
            Err(HiddenSizeError(units))
        }
    }
}

impl HiddenSize {
    /// The number of units.
    pub const fn get(self) -> usize {
        self.0
    }

    /// The name and shape of each dense layer, in the order in which they run.
    pub const fn layers(self) -> [(&'static str, Shape); LAYERS] {
        let hidden = self.0;
        let [on_input, on_state] = Gru::shapes(hidden, hidden);
        [
            ("encoder", Shape::new(FEATURES, hidden)),
            ("gru1.input", on_input),
            ("gru1.state", on_state),
            ("gru2.input", on_input),
            ("gru2.state", on_state),
            ("output", Shape::new(2 * hidden, OUTPUTS)),
        ]
    }
}
