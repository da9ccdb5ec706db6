//! The GARCH model of speech in the STFT domain (Cohen 2004, sections 3 and 4).

mod fit;
mod fixed;
mod objective;
mod process;

pub use garchkit_garch_parameters::{Likelihood, Parameters, Prior, Region};
pub use objective::MAX_PERSISTENCE;

pub use fit::{Fit, FitSettings, Outcome, Score, fit, fit_jointly};
pub use fixed::Fixed;
pub use process::{filter, simulate};
