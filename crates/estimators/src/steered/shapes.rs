//! The network's size.

use super::{features::FEATURES, steering::OUTPUTS};

/// Units in each hidden layer.
pub const HIDDEN: usize = 128;

/// The inputs and outputs of each layer: the encoder; each unit's weights on its input and on its
/// state, with the gates in the order reset, update, candidate; and the last layer.
pub const LAYER_SHAPES: [(usize, usize); 6] = [
    (FEATURES, HIDDEN),
    (HIDDEN, 3 * HIDDEN),
    (HIDDEN, 3 * HIDDEN),
    (HIDDEN, 3 * HIDDEN),
    (HIDDEN, 3 * HIDDEN),
    (2 * HIDDEN, OUTPUTS),
];
