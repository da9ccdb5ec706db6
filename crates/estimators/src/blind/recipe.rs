//! The coefficients of blind enhancement, each a smooth function of frequency.

use garchkit_simd::{Aligned, blocks, dispatch, exp, level, ln, load, padded, sigmoid, store};

use crate::{
    VarianceEstimator,
    bands::Bands,
    frame::{Grid, NOMINAL_HOP_SECONDS},
};

const KNOTS: usize = 6;
const WARP_CORNER_HZ: f32 = 312.0;
const TOP_KNOT_HZ: f32 = 8_000.0;

/// A roughly auditory frequency scale, ln(1 + f/312 Hz), on which 8 kHz is 1.
pub fn warp(frequency_hz: f32) -> f32 {
    (frequency_hz / WARP_CORNER_HZ).ln_1p() / (TOP_KNOT_HZ / WARP_CORNER_HZ).ln_1p()
}

/// Sixteen coefficients, in the order of [`Recipe::ROWS`], at six knots that are evenly spaced in
/// warped frequency from 0 to 8 kHz. Any real values make a valid recipe.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe(pub [[f32; KNOTS]; 16]);

impl Recipe {
    /// What each row holds.
    pub const ROWS: [&str; 16] = [
        "ln of the factor on σ²",
        "ln ξmin",
        "logit of μ",
        "logit of δ/(1 − μ)",
        "logit of the neighbouring bins' share",
        "ln Gmin",
        "logit of the band SNR's retention",
        "logit of the frame SNR's retention",
        "presence: bias",
        "presence: band SNR",
        "presence: its running mean",
        "presence: frame SNR",
        "presence: its running mean",
        "presence: ln ξ",
        "presence: the last frame's",
        "presence: the neighbouring bins' SNR",
    ];

    /// The rows that decision-directed estimation has no use for.
    pub const GARCH_ROWS: std::ops::Range<usize> = 1..5;

    /// The recipe that was tuned for a variance estimator.
    pub fn tuned(variance: VarianceEstimator) -> &'static Self {
        match variance {
            VarianceEstimator::Garch => &super::tuned::GARCH,
            VarianceEstimator::DecisionDirected => &super::tuned::DECISION_DIRECTED,
        }
    }
}

/// A [`Recipe`] at each bin of a grid.
pub struct Curves {
    pub noise_factor: Aligned<f32>,
    pub xi_min: Aligned<f32>,
    pub mu: Aligned<f32>,
    pub delta: Aligned<f32>,
    pub neighbour_share: Aligned<f32>,
    pub absent_gain: Aligned<f32>,
    pub presence: PresenceCurves,
}

#[derive(Clone)]
pub struct PresenceCurves {
    pub local_retention: Aligned<f32>,
    pub frame_retention: Aligned<f32>,
    pub bias: Aligned<f32>,
    pub weights: [Aligned<f32>; 7],
}

impl Curves {
    pub fn new(recipe: &Recipe, grid: Grid) -> Self {
        let knot_bins: [f32; KNOTS] = std::array::from_fn(|knot| {
            let warped = knot as f32 / (KNOTS - 1) as f32 * (TOP_KNOT_HZ / WARP_CORNER_HZ).ln_1p();
            warped.exp_m1() * WARP_CORNER_HZ / grid.bin_hz
        });
        let spread = Bands::new(&knot_bins, padded(grid.bins).len()).spread();
        let hops = grid.hop_seconds / NOMINAL_HOP_SECONDS;
        let mut rows: [Aligned<f32>; 16] = std::array::from_fn(|_| padded(grid.bins));
        dispatch!(level(), simd => for (index, (row, knots)) in rows.iter_mut().zip(&recipe.0).enumerate() {
            spread.apply(simd, knots, row);
            for at in blocks(row.len()) {
                let raw = load(simd, row, at);
                let value = match index {
                    0 | 1 | 5 => exp(raw),
                    2..=4 => sigmoid(raw),
                    6 | 7 => exp(ln(sigmoid(raw)) * hops),
                    _ => raw,
                };
                store(value, row, at);
            }
        });
        let [
            noise_factor,
            xi_min,
            mu,
            mut delta,
            neighbour_share,
            absent_gain,
            presence @ ..,
        ] = rows;
        let [local_retention, frame_retention, bias, weights @ ..] = presence;
        for (delta, mu) in delta.iter_mut().zip(mu.iter()) {
            *delta *= 1.0 - mu;
        }
        let presence = PresenceCurves {
            local_retention,
            frame_retention,
            bias,
            weights,
        };
        Self {
            noise_factor,
            xi_min,
            mu,
            delta,
            neighbour_share,
            absent_gain,
            presence,
        }
    }
}
