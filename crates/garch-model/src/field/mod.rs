//! The causal GARCH random field over layers, rows and columns.
//!
//! At each site `s`, the innovation is `e(s) = √h(s) z(s)` with `z` standard normal, and
//!
//! ```text
//! h(s) = ω + Σₖ aₖ e(s−k)² + Σₖ bₖ h(s−k)
//! ```
//!
//! where `k` runs over a chosen neighbourhood of [`Lag`]s. Arrays are indexed
//! `[layer, row, column]`. Outside the array, `h` and `e²` take one given border value.

mod fit;
mod lag;
mod model;
mod recursion;
#[cfg(test)]
mod tests;

pub use lag::{Lag, Term};
use model::check_neighbourhood;
pub use model::{FieldError, FieldModel, SimulatedField};

pub use fit::{FieldFit, fit};
