//! The metrics against their definitions, against PyPI's packages, and on awkward input.

mod agreement;
mod alignment;
#[cfg(feature = "pesq")]
mod conformance;
mod definitions;
mod inputs;
mod signals;
