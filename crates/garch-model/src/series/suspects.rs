//! Values that are no observations of returns, though they stand among them.

use std::collections::HashMap;
use std::ops::Range;

use super::specification::mean_of;

/// Holidays leave shorter runs of equal values than this.
const LEAST_STALE_RUN: usize = 10;
/// A run is stale if its value, as common as it is elsewhere, would form one so long less often
/// than this.
const STALE_RUN_CHANCE: f64 = 1e-4;
/// The most rows of statistics at one end of a column.
const MAX_SUMMARY_ROWS: usize = 4;
/// A value this near to the sum of the others, relative to its size, is no coincidence.
const EXACT_MISS: f64 = 1e-6;
/// Rounding may spoil a sum by this much; but then it takes a second sign to call it a total.
const ROUNDED_MISS: f64 = 0.02;

/// The few rows at either end of which the innermost is the sum or the mean of the rest.
pub(super) fn totals(values: &[f64], breaks: &[usize]) -> Vec<usize> {
    let rows = || (0..values.len()).filter(|&row| !values[row].is_nan());
    let (whole_sum, whole_count) =
        rows().fold((0.0, 0), |(sum, count), row| (sum + values[row], count + 1));
    let reach = MAX_SUMMARY_ROWS.min(whole_count / 10);
    let ends: [Vec<usize>; 2] = [
        rows().take(reach + 1).collect(),
        rows().rev().take(reach + 1).collect(),
    ];
    let summaries = ends.into_iter().flat_map(|mut end| {
        let is_total = |&count: &usize| {
            let (outer, row, inner) = (&end[..count], end[count - 1], end[count]);
            let (value, step) = (values[row], (values[row] - values[inner]).abs());
            let sum = whole_sum - outer.iter().map(|&row| values[row]).sum::<f64>();
            let misses =
                [sum, sum / (whole_count - count) as f64].map(|total| (value - total).abs());
            let miss = misses[0].min(misses[1]) / value.abs().min(step);
            let rest = || {
                rows()
                    .filter(|row| !outer.contains(row))
                    .map(|row| values[row])
            };
            let stands_out = || {
                rest()
                    .zip(rest().skip(1))
                    .all(|(a, b)| (a - b).abs() < step)
            };
            miss < ROUNDED_MISS
                && rest().all(|other| other != value)
                && (miss < EXACT_MISS || breaks.contains(&row.max(inner)) || stands_out())
        };
        end.truncate((1..=reach).rfind(is_total).unwrap_or(0));
        end
    });
    summaries.collect()
}

/// The runs of equal values that are too long for chance. A constant series has none.
pub(super) fn stale_runs(values: &[f64]) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for len in values.chunk_by(|a, b| a == b).map(<[f64]>::len) {
        if (LEAST_STALE_RUN..values.len()).contains(&len) {
            runs.push(start..start + len);
        }
        start += len;
    }
    if runs.is_empty() {
        return runs;
    }
    // Adding zero turns −0 into 0.
    let key = |value: f64| (value + 0.0).to_bits();
    let mut counts: HashMap<u64, usize> =
        runs.iter().map(|run| (key(values[run.start]), 0)).collect();
    for &value in values {
        counts.entry(key(value)).and_modify(|count| *count += 1);
    }
    runs.retain(|run| {
        let others = (values.len() - run.len()) as f64;
        let share = (counts[&key(values[run.start])] - run.len() + 1) as f64 / (others + 2.0);
        others * share.powf(run.len() as f64) < STALE_RUN_CHANCE
    });
    runs
}

/// A number such as −99.99 or 9999, if it lies far beyond all the others.
pub(super) fn missing_value_code(values: &[f64]) -> Option<f64> {
    let further = |a: f64, &b: &f64| if b.abs() > a.abs() { b } else { a };
    let extreme = values.iter().fold(0.0, further);
    let digits = extreme.abs().to_string().replace('.', "");
    let is_code = extreme.abs() >= 99.0 && digits.bytes().all(|digit| digit == b'9');
    let others = || values.iter().filter(|&&value| value != extreme);
    let is_apart =
        || others().count() > 0 && 2.0 * others().fold(0.0, further).abs() < extreme.abs();
    (is_code && is_apart()).then_some(extreme)
}

/// Prices are positive, and a step between two of them is small beside their spread.
pub(super) fn looks_like_prices(values: &[f64]) -> bool {
    if !values.iter().all(|&value| value > 0.0) {
        return false;
    }
    let mean = mean_of(values, |value| value);
    let spread: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let steps = values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2));
    steps.sum::<f64>() < 0.2 * spread
}
