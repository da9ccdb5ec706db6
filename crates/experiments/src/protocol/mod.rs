//! The paper's protocol for one utterance: analyse, fit, add noise, and enhance with oracles.
//!
//! A [`Clean`] signal is mixed into a [`Noisy`] one, which any composition of parts can enhance.

mod choice;
mod fitting;
mod noise;
mod scoring;
mod settings;
mod signals;
mod sweep;
mod values;

pub use self::choice::Choice;
pub use self::fitting::{Fitted, Spectrum};
pub use self::noise::{NoiseName, NoiseSource};
pub use self::scoring::{Output, check_available};
pub use self::settings::{Axis, MAX_OVERLAP, Protocol, Role, Stage, Sweeps};
pub use self::signals::{Clean, Noisy};
pub use self::sweep::check_list;
pub use self::values::{FitScope, Fixable, ParameterOrigin};
