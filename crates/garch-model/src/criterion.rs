//! How fits of different sizes are compared.

/// Schwarz's Bayesian information criterion.
pub(super) fn bic(log_likelihood: f64, parameter_count: usize, observation_count: usize) -> f64 {
    parameter_count as f64 * (observation_count as f64).ln() - 2.0 * log_likelihood
}
