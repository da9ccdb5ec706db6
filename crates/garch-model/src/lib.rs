//! GARCH models of series, spectra and random fields.

mod cholesky;
mod error;
pub mod field;
mod likelihood;
mod recursion;
mod solver;
pub mod spectral;

pub use error::Error;
pub use recursion::Order;

/// Schwarz's Bayesian information criterion.
fn bic(log_likelihood: f64, parameter_count: usize, observation_count: usize) -> f64 {
    parameter_count as f64 * (observation_count as f64).ln() - 2.0 * log_likelihood
}
