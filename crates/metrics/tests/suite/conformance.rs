//! PESQ of signals that differ in length, against the ITU's program and its conformance scores.

use std::{env, fs, path::PathBuf};

use garchkit_metrics::{Metric, Reference};

use crate::signals::{RATE_HZ, speech, with_noise};

#[test]
fn signals_of_different_lengths_score_as_in_the_itus_program() {
    let clean = speech(2);
    let noisy = with_noise(&clean, 0.005);
    let reference = Reference::new(&clean, RATE_HZ).unwrap();
    // By PyPI's `pesq` 0.0.4: the raw narrowband score, and wideband MOS-LQO.
    let cases = [
        ([&[0.0; 20_000], &noisy[..]].concat(), [3.0595, 1.9107]),
        ([&noisy[..], &noisy[..30_000]].concat(), [3.0960, 1.9797]),
        (noisy[..70_000].to_vec(), [2.2029, 1.3946]),
        (
            [&noisy[..40_000], &noisy[48_000..]].concat(),
            [3.1195, 2.0564],
        ),
    ];
    for (processed, expected) in cases {
        for (metric, expected) in [Metric::PesqNbRaw, Metric::PesqWb]
            .into_iter()
            .zip(expected)
        {
            let score = reference.score(metric, &processed).unwrap();
            // The expected values have four decimals, from arithmetic in single precision.
            assert!((score - expected).abs() < 2e-4, "{score}, not {expected}");
        }
    }
}

/// Test 2(b) of P.862 Annex A lets one pair be off by over 0.05. Its scores have three decimals.
#[test]
#[ignore = "needs pesq-conformance/ in GARCHKIT_TEST_DATA: the ITU's 40 pairs, and expected.csv"]
fn the_itus_conformance_scores_are_met_to_their_last_decimal() {
    let folder = PathBuf::from(env::var("GARCHKIT_TEST_DATA").unwrap()).join("pesq-conformance");
    let list = fs::read_to_string(folder.join("expected.csv")).unwrap();
    let rows: Vec<Vec<&str>> = list.lines().map(|row| row.split(',').collect()).collect();
    assert_eq!(rows[0], ["clean", "degraded", "pesq_nb_raw"]);
    assert_eq!(rows.len(), 1 + 40);
    for row in &rows[1..] {
        let read = |name| garchkit_audio::read(folder.join(name)).unwrap().samples;
        let reference = Reference::new(read(row[0]), 8_000).unwrap();
        let score = reference.score(Metric::PesqNbRaw, &read(row[1])).unwrap();
        let error = score - row[2].parse::<f64>().unwrap();
        assert!(error.abs() < 1e-3, "{} is off by {error}", row[1]);
    }
}
