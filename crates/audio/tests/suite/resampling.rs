//! Resampling against sines computed at the new rate.

use garchkit_audio::resample;

use crate::signals::snr_db;

fn sine(frequency_hz: f64, rate_hz: u32) -> Vec<f32> {
    let phase = |n| std::f64::consts::TAU * frequency_hz * f64::from(n) / f64::from(rate_hz);
    (0..rate_hz).map(|n| phase(n).sin() as f32).collect()
}

#[test]
fn the_passband_keeps_its_level_and_timing() {
    for (from_hz, to_hz) in [
        (48_000, 16_000),
        (44_100, 16_000),
        (8_000, 16_000),
        (16_000, 10_000),
        (16_000, 11_025),
        (192_000, 8_000),
    ] {
        for share in [0.01, 0.95] {
            let frequency_hz = share * f64::from(from_hz.min(to_hz)) / 2.0;
            let actual = resample(&sine(frequency_hz, from_hz), from_hz, to_hz).unwrap();
            assert_eq!(actual.len(), to_hz as usize);
            let middle = 1_500..actual.len() - 1_500;
            let snr_db = snr_db(&sine(frequency_hz, to_hz)[middle.clone()], &actual[middle]);
            assert!(
                snr_db > 80.0,
                "{from_hz} to {to_hz} at {frequency_hz} Hz: {snr_db} dB"
            );
        }
    }
}

#[test]
fn what_the_new_rate_cannot_hold_is_removed() {
    let output = resample(&sine(8_100.0, 48_000), 48_000, 16_000).unwrap();
    assert!(
        output[1_500..14_500]
            .iter()
            .all(|sample| sample.abs() < 1e-4)
    );
}

#[test]
fn short_signals_and_absurd_rates() {
    for (length, expected) in [(0, 0), (1, 1), (100, 37)] {
        assert_eq!(
            resample(&vec![0.5; length], 44_100, 16_000).unwrap().len(),
            expected
        );
    }
    assert!(resample(&[0.5], 0, 16_000).is_err());
}
