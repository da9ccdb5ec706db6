//! The keys of `[spectral]`.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub scatter_hz: f64,
    pub max_lag_frames: usize,
    pub sequences: Vec<Sequence>,
    pub overlaps: Vec<f64>,
    pub overlap_frequencies_hz: Vec<f64>,
}

/// An autocorrelation sequence along time.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sequence {
    pub of: Quantity,
    pub frequency_hz: f64,
    pub overlap: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quantity {
    Magnitude,
    Phase,
}

impl Default for Settings {
    fn default() -> Self {
        let sequences = [
            (Quantity::Magnitude, 500.0, 0.5),
            (Quantity::Phase, 500.0, 0.5),
            (Quantity::Magnitude, 2000.0, 0.5),
            (Quantity::Magnitude, 500.0, 0.75),
        ];
        Self {
            scatter_hz: 500.0,
            max_lag_frames: 20,
            sequences: sequences
                .map(|(of, frequency_hz, overlap)| Sequence {
                    of,
                    frequency_hz,
                    overlap,
                })
                .into(),
            overlaps: (0..8).map(|eighths| f64::from(eighths) / 8.0).collect(),
            overlap_frequencies_hz: vec![1000.0, 2000.0],
        }
    }
}
