//! The scores. Each screens a whole tile and proposes peaks.

mod appearance;
mod guarded;
mod local;
mod matched;
mod ratio;

pub(crate) use guarded::{Guarded, WINDOW};
pub(crate) use local::{Cfar, Rx};
pub(crate) use matched::Matched;
pub use matched::matched_subspace_statistic;
pub(crate) use ratio::{Ratio, Site};

use crate::Error;
use crate::peaks::{self, Peak};
use crate::plane::Plane;
use crate::tile::Tile;

/// A way to score every pixel of a tile.
pub(crate) trait Screen: Send + Sync {
    /// Scores the tile, and finds its peaks.
    fn scan(&self, tile: &Tile) -> Result<Scan, Error>;
}

/// What a screen saw in a tile.
pub(crate) struct Scan {
    /// Not negative, and zero where masked.
    pub statistic: Plane,
    pub peaks: Vec<Peak>,
}

impl Scan {
    fn new(statistic: Plane, tile: &Tile) -> Self {
        let statistic = statistic * &tile.searched;
        Self {
            peaks: peaks::find(&statistic),
            statistic,
        }
    }
}
