//! Signals that are out of step, or of different lengths.

use garchkit_metrics::{Alignment, Error, Metric, Reference, Warning};

use crate::signals::{RATE_HZ, speech, with_noise};

/// As the reference packages compare signals.
pub const AS_GIVEN: Alignment = Alignment {
    keep_delay: true,
    trim: false,
};

/// As a program gives it that keeps the length.
fn delayed(samples: &[f32], lag: isize) -> Vec<f32> {
    let at = |n: usize| samples.get(n.checked_add_signed(-lag)?).copied();
    (0..samples.len()).map(|n| at(n).unwrap_or(0.0)).collect()
}

fn lag_of(clean: &[f32], processed: &[f32]) -> Option<isize> {
    let reference = Reference::new(clean, RATE_HZ).unwrap();
    reference.compare(processed).unwrap().evident_lag()
}

#[test]
fn a_delay_of_up_to_two_seconds_is_named_and_taken_out() {
    for clean in [speech(1), speech(6)] {
        let reference = Reference::new(&clean, RATE_HZ).unwrap();
        let noisy = with_noise(&clean, 0.02);
        for lag in [-32_000isize, -3_000, -1, 1, 160, 4_800, 32_000] {
            let late = delayed(&noisy, lag);
            let comparison = reference.compare(&late).unwrap();
            let named = Warning::Delay {
                samples: lag,
                rate_hz: RATE_HZ,
            };
            assert_eq!(comparison.warnings(), [named]);

            let kept = (-lag).max(0) as usize..clean.len() - lag.max(0) as usize;
            let part = Reference::new(&clean[kept.clone()], RATE_HZ).unwrap();
            let in_step = part.compare_with(&noisy[kept], AS_GIVEN).unwrap();
            for metric in [
                Metric::SegSnr,
                Metric::LsdWaveform,
                Metric::Stoi,
                Metric::SiSdr,
            ] {
                assert_eq!(comparison.score(metric), Ok(in_step.score(metric).unwrap()));
            }
        }
    }
}

#[test]
fn a_delay_is_found_in_loud_noise_and_in_either_polarity() {
    let clean = speech(1);
    let drowned: Vec<f32> = with_noise(&clean, 0.3).iter().map(|x| 0.1 - x).collect();
    let reference = Reference::new(&clean, RATE_HZ).unwrap();
    assert!(reference.score(Metric::SiSdr, &drowned).unwrap() < -5.0);
    assert_eq!(lag_of(&clean, &delayed(&drowned, 4_800)), Some(4_800));
}

#[test]
fn speech_that_keeps_only_its_envelope_is_placed_to_a_few_milliseconds() {
    let clean = speech(1);
    let signs = with_noise(&vec![0.0; clean.len()], 1.0);
    let whisper: Vec<f32> = clean
        .iter()
        .zip(signs)
        .map(|(x, s)| x * s.signum())
        .collect();
    assert_eq!(lag_of(&clean, &whisper), None);
    let lag = lag_of(&clean, &delayed(&whisper, 9_000)).unwrap();
    assert!(lag.abs_diff(9_000) <= 32, "{lag}");
}

#[test]
fn neither_noise_nor_an_echo_nor_other_speech_is_taken_for_a_delay() {
    let clean = speech(1);
    for width in [0.0, 0.1, 1.0, 100.0] {
        assert_eq!(lag_of(&clean, &with_noise(&clean, width)), None);
    }
    let echo = delayed(&clean, 2_000);
    let echoing: Vec<f32> = clean.iter().zip(echo).map(|(x, e)| x + e).collect();
    assert_eq!(lag_of(&clean, &echoing), None);

    let reference = Reference::new(&clean, RATE_HZ).unwrap();
    let other = &speech(4)[clean.len()..][..clean.len()];
    let comparison = reference.compare(other).unwrap();
    assert_eq!(comparison.warnings(), [Warning::NoMatch]);
}

#[test]
fn a_delay_that_changes_leaves_only_pesq() {
    let clean = speech(2);
    let half = clean.len() / 2;
    let jumping = [&clean[..half], &delayed(&clean, 800)[half..]].concat();
    let reference = Reference::new(&clean, RATE_HZ).unwrap();
    let delays_ms = [0.0, 50.0];
    assert_eq!(
        reference.score(Metric::Stoi, &jumping),
        Err(Error::VaryingDelay { delays_ms })
    );
    if cfg!(feature = "pesq") {
        assert!(reference.score(Metric::PesqNbRaw, &jumping).unwrap() > 4.0);
    }
}

#[test]
fn lengths_may_differ_by_a_delay_or_a_pause_but_not_by_speech() {
    let clean = [speech(1), vec![0.0; 8_000]].concat();
    let reference = Reference::new(&clean, RATE_HZ).unwrap();
    let padded = [&[0.0; 4_800], &clean[..], &[0.0; 100]].concat();
    for processed in [&padded[..], &clean[4_800..], &clean[..clean.len() - 8_000]] {
        let comparison = reference.compare(processed).unwrap();
        assert_eq!(comparison.score(Metric::SegSnrAll), Ok(35.0));
        let last = comparison.warnings().last();
        assert!(matches!(last, Some(Warning::Lengths { .. })));
    }

    let other = &speech(4)[clean.len()..];
    for processed in [&clean[..40_000], other] {
        let refusal = reference.score(Metric::SegSnrAll, processed);
        assert!(matches!(refusal, Err(Error::LengthMismatch { .. })));
    }
}
