//! Algorithms that have a name of their own, with their own constants and framing.

mod contract;
pub mod ms_garch;
pub mod steered;

pub use contract::{Design, Named, Parts, Request};

/// Every one.
pub static ALL: &[&Named] = &[&steered::ALGORITHM, &ms_garch::ALGORITHM];
