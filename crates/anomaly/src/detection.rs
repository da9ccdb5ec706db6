//! One thing that was found.

use serde::{Deserialize, Serialize};

/// A place that may hold a target.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    /// Input pixels from the left edge: the first pixel's middle is at 0.5.
    pub x: f64,
    /// Input pixels from the top edge.
    pub y: f64,
    /// Higher is more suspicious. One detector's scores compare between images.
    pub score: f64,
}
