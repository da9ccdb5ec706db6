//! GARCH models of series, spectra and random fields.
//!
//! Each model can be simulated, filtered and fitted by maximum likelihood. All fits share one
//! constrained Newton solver, which reaches the edges of the constraints and ignores the data's scale.
//!
//! ```
//! use garchkit_garch_model::series::{self, Innovations, Model, Parameters, Specification};
//! use rand::SeedableRng;
//!
//! let truth = Parameters { mu: 0.0, omega: 0.1, alpha: vec![0.1], beta: vec![0.8], nu: None };
//! let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
//! let returns = Model::new(truth, Innovations::Gaussian)?.simulate(20_000, &mut rng);
//!
//! let fit = series::fit(&returns, &Specification::default())?;
//! assert!(fit.converged && (fit.model.parameters().beta[0] - 0.8).abs() < 0.05);
//!
//! let filtered = fit.model.filter(&returns, fit.specification.start)?;
//! let next_week: Vec<f64> = filtered.forecast().take(5).collect();
//! println!("{fit}\n{next_week:?}");
//! # Ok::<(), garchkit_garch_model::Error>(())
//! ```

mod cholesky;
mod criterion;
mod error;
pub mod field;
mod likelihood;
mod order;
mod recursion;
pub mod series;
mod solver;
pub mod spectral;

pub use error::Error;
pub use order::Order;
