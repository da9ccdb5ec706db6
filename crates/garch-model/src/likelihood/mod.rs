//! The negative log-likelihood of a GARCH recursion, with its exact gradient and Hessian.
//!
//! Series and spectra share this code. It runs eight sequences side by side: eight frequency bins,
//! or eight stretches of one series. Each variance is carried as a *jet*: its value, then its first
//! derivatives, then the lower triangle of its second derivatives. A series under more lags
//! mostly takes the [`adjoint`] method instead.

mod adjoint;
mod carry;
mod density;
mod layout;
mod signal;
mod stretches;
mod sweep;

pub(crate) use adjoint::{Lagged, Wanted};
pub(crate) use density::{Density, TAIL_BOUNDS};
#[cfg(test)]
pub(crate) use layout::assert_derivatives;
pub(crate) use layout::{LANES, Layout, Model, Observations, Row, Sums};
pub(crate) use stretches::Stretches;
pub(crate) use sweep::{Task, sweep};
