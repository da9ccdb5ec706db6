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

pub fn affine_gradient(gradient: &mut Weights, layer: usize, inputs: &[f32], by_outputs: &[f32]) {
    let (by_weights, by_biases) = gradient.layer_mut(layer);
    let outputs = by_biases.len();
    multiply(
        by_weights,
        0.0,
        matrix(inputs, by_weights.len() / outputs).t(),
        matrix(by_outputs, outputs),
    );
    sum_rows(by_biases, by_outputs);
}

pub fn sum_rows(sums: &mut [f32], rows: &[f32]) {
    sums.fill(0.0);
    dispatch!(level(), _simd => for row in rows.chunks_exact(sums.len()) {
        sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    });
}
