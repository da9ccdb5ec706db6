//! GARCH models of a real series (Cohen 2004, section 2):
//!
//! y(t) = μ + ε(t), ε(t) = √h(t)·z(t), h(t) = ω + Σᵢ αᵢ·ε(t−i)² + Σⱼ βⱼ·h(t−j).

mod diagnostics;
mod fit;
mod kinks;
mod model;
mod objective;
mod prepare;
mod search;
mod specification;
mod summary;
mod suspects;

pub use diagnostics::{ChiSquaredTest, Diagnostics};
pub use fit::{ActiveConstraint, Fit, fit};
pub use model::{Filtered, Model, Parameters};
pub use objective::MAX_PERSISTENCE;
pub use prepare::{Prepared, Raw};
pub use specification::{Innovations, Mean, Specification, Start};
