//! Algorithms that have a name of their own, with their own constants and framing.

mod contract;
pub mod ms_garch;
pub mod om_lsa;
pub mod spectral_subtraction;
pub mod steered;
pub mod wiener;

pub use contract::{Design, Named, Parts, Request};

/// Every one.
pub static ALL: &[&Named] = &[
    &steered::ALGORITHM,
    &ms_garch::ALGORITHM,
    &om_lsa::ALGORITHM,
    &wiener::ALGORITHM,
    &spectral_subtraction::ALGORITHM,
];
