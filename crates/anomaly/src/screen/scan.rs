//! What every screen does, and what it gives for a tile.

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
    pub(super) fn new(statistic: Plane, tile: &Tile) -> Self {
        let statistic = statistic * &tile.searched;
        Self {
            peaks: peaks::find(&statistic),
            statistic,
        }
    }
}
