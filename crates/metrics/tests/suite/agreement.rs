//! The expected values are those of PyPI's `pesq` 0.0.4 and `pystoi` 0.4.1, and of NumPy for SI-SDR,
//! on the same signals: see `reference_scores` in `scripts/compare_metrics.py`.

use std::ops::Range;

use garchkit_metrics::{Metric, Reference};

use crate::alignment::AS_GIVEN;
use crate::signals::{RATE_HZ, speech, with_noise};

/// With tolerances that leave room for `f32` rounding, and none for a different decision.
const METRICS: [(Metric, f64); 5] = [
    (Metric::Stoi, 2e-5),
    (Metric::Estoi, 2e-5),
    (Metric::SiSdr, 2e-5),
    (Metric::PesqNbRaw, 5e-4),
    (Metric::PesqWb, 5e-4),
];

#[track_caller]
fn assert_scores(rate_hz: u32, clean: &[f32], processed: &[f32], expected: &[f64]) {
    let reference = Reference::new(clean, rate_hz).unwrap();
    let comparison = reference.compare_with(processed, AS_GIVEN).unwrap();
    for (&(metric, tolerance), expected) in METRICS.iter().zip(expected) {
        if metric.is_available() {
            let score = comparison.score(metric).unwrap();
            assert!(
                (score - expected).abs() < tolerance,
                "{metric} is {score}, not {expected}"
            );
        }
    }
}

fn delayed(samples: &[f32], stretch: Range<usize>, delay: isize) -> Vec<f32> {
    let source = |n: usize| (n as isize - delay).rem_euclid(samples.len() as isize) as usize;
    (0..samples.len())
        .map(|n| samples[if stretch.contains(&n) { source(n) } else { n }])
        .collect()
}

#[test]
fn noisy_and_clipped_speech() {
    let clean = speech(1);
    let clipped: Vec<f32> = with_noise(&clean, 0.001)
        .iter()
        .map(|x| x.clamp(-0.01, 0.01))
        .collect();
    assert_scores(
        RATE_HZ,
        &clean,
        &with_noise(&clean, 0.02),
        &[0.94046, 0.82038, 13.50863, 2.48195, 1.31326],
    );
    assert_scores(
        RATE_HZ,
        &clean,
        &clipped,
        &[0.75905, 0.69099, 0.09077, 2.09833, 1.24105],
    );
}

#[test]
fn constant_and_changing_delays() {
    let clean = speech(1);
    let (faint, end) = (with_noise(&clean, 0.001), clean.len());
    for (stretch, delay, expected) in [
        (0..end, 777, [0.37621, 0.17916, -28.90406, 4.11140, 3.82709]),
        (
            end / 2..end,
            600,
            [0.74025, 0.62601, -7.18060, 4.11144, 3.82709],
        ),
        (
            end / 2..end,
            -900,
            [0.64268, 0.50768, -6.35969, 4.13356, 3.85860],
        ),
        (
            20_000..23_000,
            1500,
            [0.94136, 0.92910, 8.69393, 3.65074, 3.19409],
        ),
    ] {
        assert_scores(RATE_HZ, &clean, &delayed(&faint, stretch, delay), &expected);
    }
}

#[test]
fn speech_long_enough_for_the_time_weights() {
    let clean = speech(8);
    let processed = delayed(&with_noise(&clean, 0.005), 200_000..clean.len(), 400);
    assert_scores(
        RATE_HZ,
        &clean,
        &processed,
        &[0.77590, 0.71477, -5.03679, 3.00923, 1.80015],
    );
}

#[test]
fn other_sample_rates() {
    let clean = speech(1);
    let narrow: Vec<f32> = clean.iter().copied().step_by(2).collect();
    assert_scores(
        8_000,
        &narrow,
        &with_noise(&narrow, 0.02),
        &[0.91888, 0.78113, 13.47528, 2.38982],
    );
    assert_scores(
        10_000,
        &clean,
        &with_noise(&clean, 0.02),
        &[0.88451, 0.72590],
    );
    assert_scores(
        44_100,
        &clean,
        &with_noise(&clean, 0.02),
        &[0.74993, 0.68561],
    );
}
