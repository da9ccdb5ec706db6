//! The tuned recipes. `just tune` writes this file.

use super::Recipe;

#[rustfmt::skip]
#[allow(clippy::approx_constant)]
pub static GARCH: Recipe = Recipe([
    [ 0.057, -0.352,  0.067,  0.274,  0.488, -0.369], // ln of the factor on σ²
    [-2.012, -0.541, -1.129, -0.718, -1.033, -0.863], // ln ξmin
    [ 0.397,  0.334,  0.394,  0.477,  0.346,  0.554], // logit of μ
    [-2.183, -1.900, -1.790, -2.011, -2.276, -1.584], // logit of δ/(1 − μ)
    [-2.391, -2.660, -2.488, -1.778, -1.762, -1.589], // logit of the neighbouring bins' share
    [-2.330, -2.565, -4.311, -3.858, -3.759, -4.215], // ln Gmin
    [ 2.269,  2.845,  2.752,  1.800,  2.095,  2.280], // logit of the band SNR's retention
    [ 2.750,  1.746,  2.794,  2.577,  1.742,  1.510], // logit of the frame SNR's retention
    [-1.233, -1.090, -1.160, -1.597, -1.724, -1.952], // presence: bias
    [ 0.056,  0.949,  0.527,  1.285,  1.149,  0.624], // presence: band SNR
    [ 1.200,  0.571,  0.795,  0.885,  0.429,  0.724], // presence: its running mean
    [ 0.241,  0.933,  1.358,  0.676,  0.488, -0.152], // presence: frame SNR
    [ 0.319, -0.242, -0.547, -0.144,  0.089, -0.167], // presence: its running mean
    [ 0.291, -0.275,  0.003, -0.574, -0.223, -0.255], // presence: ln ξ
    [-0.489,  1.001,  0.312,  0.059, -0.372, -0.206], // presence: the last frame's
    [ 0.324,  0.257, -0.428, -0.193,  0.169,  0.290], // presence: the neighbouring bins' SNR
]);

#[rustfmt::skip]
#[allow(clippy::approx_constant)]
pub static DECISION_DIRECTED: Recipe = Recipe([
    [-0.684, -2.430, -1.473, -1.336, -0.690, -0.426], // ln of the factor on σ²
    [-1.200, -1.200, -1.200, -1.200, -1.200, -1.200], // ln ξmin
    [ 0.600,  0.600,  0.600,  0.600,  0.600,  0.600], // logit of μ
    [-2.000, -2.000, -2.000, -2.000, -2.000, -2.000], // logit of δ/(1 − μ)
    [-2.000, -2.000, -2.000, -2.000, -2.000, -2.000], // logit of the neighbouring bins' share
    [-2.318, -2.662, -4.193, -3.922, -3.786, -4.093], // ln Gmin
    [ 2.324,  2.646,  2.315,  1.856,  1.768,  2.555], // logit of the band SNR's retention
    [ 2.730,  1.370,  2.670,  2.820,  1.822,  1.363], // logit of the frame SNR's retention
    [-1.532, -1.042, -1.146, -1.654, -1.354, -1.752], // presence: bias
    [ 0.020,  0.730,  0.436,  1.383,  0.987,  0.664], // presence: band SNR
    [ 0.857,  0.599,  0.772,  0.816,  0.344,  0.767], // presence: its running mean
    [ 0.743,  1.011,  1.387,  0.880,  0.757,  0.040], // presence: frame SNR
    [ 0.484, -0.336, -0.598,  0.130,  0.114, -0.482], // presence: its running mean
    [ 0.124, -0.019, -0.220, -0.371, -0.204,  0.013], // presence: ln ξ
    [-0.531,  0.675,  0.580,  0.063, -0.226, -0.176], // presence: the last frame's
    [ 0.160,  0.234, -0.221, -0.384,  0.147,  0.060], // presence: the neighbouring bins' SNR
]);
