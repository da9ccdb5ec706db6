//! Estimators of a coefficient that holds speech, given ξ and γ.

mod amplitude;
mod curve;
pub mod gamma;
pub mod laplacian;
pub mod lsa;
pub mod stsa;
pub mod student_t;
pub mod subtraction;
mod super_gaussian;
#[cfg(test)]
mod tests;
pub mod wiener;

use super::contract::GainPart;

/// Every choice.
pub static ALL: &[&GainPart] = &[
    &wiener::PART,
    &lsa::PART,
    &stsa::PART,
    &gamma::PART,
    &laplacian::PART,
    &student_t::PART,
    &subtraction::PART,
];
