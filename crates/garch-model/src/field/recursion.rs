//! The two halves of the variance recursion, a row at a time so that most of the work vectorises.

use ndarray::{Array3, ArrayView3, NdFloat};

use super::{Lag, Term};

pub(super) fn cast<T: NdFloat>(value: f64) -> T {
    T::from(value).expect("any f64 rounds to a float")
}

/// `sums(s) += Σₖ weightₖ · source(s − k)`.
pub(super) fn add_lagged<T: NdFloat>(
    sums: &mut Array3<T>,
    source: ArrayView3<T>,
    weights: impl Iterator<Item = (Lag, f64)>,
    border: T,
) {
    let (_, rows, columns) = sums.dim();
    let source = source.as_standard_layout();
    let source = source.as_slice().expect("standard layout");
    let sums = sums.as_slice_mut().expect("standard layout");
    let weights: Vec<(Lag, T)> = weights.map(|(lag, weight)| (lag, cast(weight))).collect();
    for (line, row) in sums.chunks_exact_mut(columns.max(1)).enumerate() {
        for &(lag, weight) in &weights {
            add_lagged_row(row, source, line, rows, lag, weight, border);
        }
    }
}

/// `values(s) += Σₖ bₖ · values(s − k)`, in causal order.
pub(super) fn feed_back<T: NdFloat>(values: &mut Array3<T>, terms: &[Term], border: T) {
    let (layers, rows, columns) = values.dim();
    let values = values.as_slice_mut().expect("standard layout");
    let (same_row, earlier_rows): (Vec<(Lag, T)>, Vec<_>) = terms
        .iter()
        .map(|term| (term.lag, cast(term.garch)))
        .partition(|(lag, _)| lag.layers == 0 && lag.rows == 0);
    for line in 0..layers * rows {
        let (done, rest) = values.split_at_mut(line * columns);
        let row = &mut rest[..columns];
        for &(lag, weight) in &earlier_rows {
            add_lagged_row(row, done, line, rows, lag, weight, border);
        }
        scan_row(row, &same_row, border);
    }
}

/// Adds one neighbour's share to `row`, which is number `line` counting through all layers.
fn add_lagged_row<T: NdFloat>(
    row: &mut [T],
    source: &[T],
    line: usize,
    rows: usize,
    lag: Lag,
    weight: T,
    border: T,
) {
    let columns = row.len();
    let has_source_row = line / rows >= lag.layers && line % rows >= lag.rows;
    let outside = if has_source_row {
        lag.columns.min(columns)
    } else {
        columns
    };
    let (outside, inside) = row.split_at_mut(outside);
    for sum in outside {
        *sum += weight * border;
    }
    if has_source_row {
        let start = (line - lag.layers * rows - lag.rows) * columns;
        for (sum, &value) in inside.iter_mut().zip(&source[start..]) {
            *sum += weight * value;
        }
    }
}

/// The feedback within one row: the only part that must run in sequence.
fn scan_row<T: NdFloat>(row: &mut [T], weights: &[(Lag, T)], border: T) {
    if let [(Lag { columns: 1, .. }, weight)] = *weights {
        // Two sites a step halve the chain of dependent operations.
        let mut left = border;
        let (pairs, odd) = row.as_chunks_mut::<2>();
        for [first, second] in pairs {
            *second = (*second + weight * *first) + (weight * weight) * left;
            *first += weight * left;
            left = *second;
        }
        if let [last] = odd {
            *last += weight * left;
        }
        return;
    }
    for column in 0..row.len() {
        for &(lag, weight) in weights {
            let left = column.checked_sub(lag.columns).map_or(border, |at| row[at]);
            row[column] += weight * left;
        }
    }
}
