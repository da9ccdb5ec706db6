//! The size of a layer, and its limits.

use std::fmt;

/// The inputs and outputs of a dense layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The values that it reads.
    pub inputs: usize,
    /// The values that it writes.
    pub outputs: usize,
}

impl Shape {
    /// Inputs and outputs come in multiples of this: the 16-bit values in one vector.
    pub const MULTIPLE: usize = 32;
    /// With more inputs than this, a sum of products could overflow 32 bits.
    pub const MAX_INPUTS: usize = 512;

    /// A layer from `inputs` values to `outputs` values.
    pub const fn new(inputs: usize, outputs: usize) -> Self {
        Self { inputs, outputs }
    }

    pub(crate) fn is_supported(self) -> bool {
        let is_whole = |count: usize| count > 0 && count.is_multiple_of(Self::MULTIPLE);
        is_whole(self.inputs) && is_whole(self.outputs) && self.inputs <= Self::MAX_INPUTS
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} inputs and {} outputs",
            self.inputs, self.outputs
        )
    }
}
