//! What an anomaly experiment saves.

use anyhow::Result;
use garchkit_anomaly::Method;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::evaluation::SetResult;

pub const RESULTS_VERSION: u32 = 1;
/// The false-alarm probabilities at which the χ² thresholds are tried.
pub const NOMINAL_RATES: [f64; 2] = [0.01, 0.001];

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub version: u32,
    pub sets: Vec<SetResult>,
    /// For a simulation.
    pub illustration: Option<Illustration>,
    pub clutter_checks: Vec<ClutterCheck>,
}

/// One field of the first clutter, as pictures.
#[derive(Serialize, Deserialize)]
pub struct Illustration {
    pub image: Picture,
    pub variances: Picture,
    pub scores: Vec<(Method, Picture)>,
    /// Left, top, right and bottom, as shares of the side.
    pub boxes: Vec<[f64; 4]>,
}

#[derive(Serialize, Deserialize)]
pub struct Picture {
    side: usize,
    values: Vec<f32>,
}

impl Picture {
    pub fn new(square: &Array2<f32>) -> Self {
        Self {
            side: square.nrows(),
            // Two decimals show all that a picture can, in a third of the bytes.
            values: square
                .iter()
                .map(|value| (value * 100.0).round() / 100.0)
                .collect(),
        }
    }

    pub fn view(&self) -> Result<ArrayView2<'_, f32>> {
        Ok(ArrayView2::from_shape(
            (self.side, self.side),
            &self.values,
        )?)
    }
}

/// How one clutter, without its targets, agrees with the theory.
#[derive(Serialize, Deserialize)]
pub struct ClutterCheck {
    pub name: String,
    /// ω, `a` and `b`: the truth, then the mean of the fits to single fields.
    pub parameters: [[f64; 3]; 2],
    /// How often the statistic passes the thresholds for [`NOMINAL_RATES`]: with the true
    /// conditional variances, then with a constant one.
    pub exceedances: [[f64; 2]; 2],
    /// Multiples of the deviation, and the share of `|e|` beyond each: as they are, then over `√h`.
    pub tails: [Vec<(f64, f64)>; 2],
}
