//! The scores. Each screens a whole tile and proposes peaks.

mod appearance;
mod guarded;
mod local;
mod matched;
mod ratio;
mod scan;

pub(crate) use guarded::{Guarded, WINDOW};
pub(crate) use local::{Cfar, Rx};
pub(crate) use matched::Matched;
pub use matched::matched_subspace_statistic;
pub(crate) use ratio::{Ratio, Site};
pub(crate) use scan::{Scan, Screen};
