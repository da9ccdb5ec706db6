//! A dense layer over many rows, and its gradient.

use garchkit_simd::{dispatch, level};

use super::{
    matrix::{matrix, multiply},
    weights::Weights,
};

pub fn affine(outputs: &mut [f32], inputs: &[f32], weights: &Weights, layer: usize) {
    let (biases, weights) = (weights.layer(layer).1, weights.matrix(layer));
    outputs
        .chunks_exact_mut(biases.len())
        .for_each(|row| row.copy_from_slice(biases));
    multiply(outputs, 1.0, matrix(inputs, weights.nrows()), weights);
}

pub fn affine_gradient(
    gradient: &mut Weights,
    layer: usize,
    inputs: &[f32],
    outputs_gradient: &[f32],
) {
    let (weights_gradient, biases_gradient) = gradient.layer_mut(layer);
    let outputs = biases_gradient.len();
    multiply(
        weights_gradient,
        0.0,
        matrix(inputs, weights_gradient.len() / outputs).t(),
        matrix(outputs_gradient, outputs),
    );
    sum_rows(biases_gradient, outputs_gradient);
}

pub fn sum_rows(sums: &mut [f32], rows: &[f32]) {
    sums.fill(0.0);
    dispatch!(level(), _simd => for row in rows.chunks_exact(sums.len()) {
        sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    });
}
