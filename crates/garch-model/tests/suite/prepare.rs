use garchkit_garch_model::Error;
use garchkit_garch_model::series::{Prepared, Raw};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::rng;

fn noise(length: usize, seed: u64) -> Vec<f64> {
    let mut rng = rng(seed);
    (0..length).map(|_| rng.sample(StandardNormal)).collect()
}

fn prepare(values: Vec<f64>, are_prices: bool) -> Result<Prepared, Error> {
    let raw = Raw {
        values,
        are_prices,
        ..Raw::default()
    };
    raw.prepare(|row| format!("row {row}"))
}

#[test]
fn a_stale_end_is_refused() {
    let message = |values, are_prices| prepare(values, are_prices).unwrap_err().to_string();
    let zeros = [noise(500, 1), vec![0.0; 60]].concat();
    assert!(message(zeros, false).contains("60 zeros, from row 500 to row 559"));
    let prices = noise(500, 1).into_iter().map(|value| 100.0 + value);
    assert!(message(prices.chain([99.0; 16]).collect(), true).contains("15 zero returns"));
}

#[test]
fn a_stale_run_elsewhere_is_left_out() {
    let live = noise(500, 2);
    let values = [&[0.0; 30], &live[..200], &[0.25; 12], &live[200..]].concat();
    let prepared = prepare(values, false).unwrap();
    assert_eq!(prepared.values, live);
    assert_eq!((prepared.rows[0], prepared.rows[200]), (30, 242));
    assert!(prepared.warnings[0].contains("30 zeros, from row 0 to row 29"));
}

#[test]
fn ordinary_series_lose_nothing() {
    for seed in 0..300 {
        let smooth = noise(100 + 10 * seed as usize, seed);
        // Whole ticks, of which two in three are zero.
        let ticks = smooth.iter().map(|value| value.trunc()).collect();
        for values in [smooth, ticks] {
            assert!(
                prepare(values.clone(), false).unwrap().values == values,
                "seed {seed}"
            );
        }
    }
}
