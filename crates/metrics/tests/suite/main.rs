//! The metrics against their definitions, against PyPI's packages, and on awkward input.

mod agreement;
mod definitions;
mod inputs;
mod signals;
