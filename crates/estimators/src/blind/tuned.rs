//! The tuned recipes. `just tune` writes this file.

use super::Recipe;

#[rustfmt::skip]
#[allow(clippy::approx_constant)]
pub static GARCH: Recipe = Recipe([
    [ 0.078, -0.136,  0.161,  0.074,  0.607, -0.675], // ln of the factor on σ²
    [-1.623, -0.766, -1.493, -0.789, -1.395, -0.881], // ln ξmin
    [ 0.694,  0.376,  0.361, -0.257,  0.357,  0.906], // logit of μ
    [-2.176, -1.894, -1.491, -1.640, -2.479, -1.415], // logit of δ/(1 − μ)
    [-2.079, -2.985, -3.422, -1.625, -1.597, -1.002], // logit of the neighbouring bins' share
    [-2.752, -3.275, -5.251, -4.423, -4.282, -4.575], // ln Gmin
    [ 1.914,  3.084,  2.645,  1.415,  1.861,  2.512], // logit of the band SNR's retention
    [ 3.498,  1.961,  3.485,  3.095,  1.011,  0.918], // logit of the frame SNR's retention
    [-1.174, -0.618, -1.075, -1.813, -1.884, -2.271], // presence: bias
    [-0.005,  0.453,  0.448,  1.207,  1.510,  0.769], // presence: band SNR
    [ 1.035,  0.321,  0.679,  0.762,  0.249,  0.702], // presence: its running mean
    [ 0.170,  0.779,  1.053,  0.812,  0.576, -0.072], // presence: frame SNR
    [ 0.591, -0.229, -0.483, -0.018,  0.013, -0.082], // presence: its running mean
    [ 0.206, -0.068, -0.259, -0.654, -0.402, -0.292], // presence: ln ξ
    [-1.358,  0.912,  0.499,  0.058, -0.708, -0.273], // presence: the last frame's
    [ 0.275,  0.156, -0.192, -0.257, -0.006,  0.067], // presence: the neighbouring bins' SNR
]);

#[rustfmt::skip]
#[allow(clippy::approx_constant)]
pub static DECISION_DIRECTED: Recipe = Recipe([
    [-1.082, -1.916, -1.242, -1.405, -0.575, -0.773], // ln of the factor on σ²
    [-1.903, -0.608, -1.895, -0.983, -1.785, -0.670], // ln ξmin
    [ 0.560,  0.778,  0.328,  0.099,  0.168,  1.019], // logit of μ
    [-1.984, -1.729, -1.789, -1.838, -2.386, -1.341], // logit of δ/(1 − μ)
    [-2.029, -2.661, -3.452, -1.902, -1.577, -0.765], // logit of the neighbouring bins' share
    [-2.713, -3.135, -5.054, -4.404, -4.123, -4.426], // ln Gmin
    [ 1.898,  3.386,  2.054,  1.750,  1.444,  2.650], // logit of the band SNR's retention
    [ 3.562,  1.114,  3.452,  3.259,  1.182,  0.738], // logit of the frame SNR's retention
    [-1.556, -0.374, -0.965, -1.715, -1.428, -1.867], // presence: bias
    [ 0.005,  0.411,  0.188,  1.339,  1.325,  0.791], // presence: band SNR
    [ 0.495,  0.371,  0.645,  0.660,  0.009,  0.447], // presence: its running mean
    [ 0.249,  0.810,  1.120,  0.867,  0.819, -0.145], // presence: frame SNR
    [ 0.885, -0.242, -0.419,  0.072,  0.261, -0.243], // presence: its running mean
    [ 0.157, -0.002, -0.252, -0.347, -0.120,  0.034], // presence: ln ξ
    [-1.565,  0.403,  0.690,  0.283, -0.664, -0.065], // presence: the last frame's
    [ 0.236,  0.119, -0.009, -0.500, -0.128, -0.262], // presence: the neighbouring bins' SNR
]);
