//! Awkward input gets a true score or a typed error.

use garchkit_metrics::{Error, Metric, Reference, Role, Settings};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::signals::{RATE_HZ, speech, with_noise};

fn score(metric: Metric, clean: &[f32], processed: &[f32]) -> Result<f64, Error> {
    Reference::new(clean, RATE_HZ)?.score(metric, processed)
}

fn available(metrics: &[Metric]) -> impl Iterator<Item = Metric> {
    metrics
        .iter()
        .copied()
        .filter(|metric| metric.is_available())
}

const PESQ: [Metric; 2] = [Metric::PesqNbRaw, Metric::PesqWb];
const STOI: [Metric; 2] = [Metric::Stoi, Metric::Estoi];

#[test]
fn silence_has_no_score() {
    let speech = speech(1);
    for level in [0.0, 0.25] {
        let silence = vec![level; speech.len()];
        for metric in Metric::standard() {
            assert_eq!(
                score(metric, &silence, &speech),
                Err(Error::Silent { role: Role::Clean })
            );
        }
        for metric in available(&PESQ).chain(STOI).chain([Metric::SiSdr]) {
            assert_eq!(
                score(metric, &speech, &silence),
                Err(Error::Silent {
                    role: Role::Processed
                })
            );
        }
    }
    // Against zeros the error is the speech itself.
    assert_eq!(
        score(Metric::SegSnrAll, &speech, &vec![0.0; speech.len()]),
        Ok(0.0)
    );
}

#[test]
fn short_signals_are_refused() {
    let speech = &speech(1)[8_000..];
    for len in [0, 1, 100, 3_999] {
        for metric in available(&PESQ).chain(STOI) {
            assert!(matches!(
                score(metric, &speech[..len], &speech[..len]),
                Err(Error::TooShort { .. })
            ));
        }
    }
    for metric in [Metric::SegSnr, Metric::LsdWaveform] {
        assert!(matches!(
            score(metric, &speech[..511], &speech[..511]),
            Err(Error::TooShort { .. })
        ));
        assert!(score(metric, &speech[..512], &speech[..512]).is_ok());
    }
}

#[test]
fn a_tenth_of_a_second_of_speech_among_zeros_is_refused() {
    let mut clean = vec![0.0; 32_000];
    clean[16_000..17_600].copy_from_slice(&speech(1)[8_000..9_600]);
    for metric in available(&PESQ).chain(STOI) {
        let result = score(metric, &clean, &with_noise(&clean, 0.001));
        assert!(
            matches!(result, Err(Error::TooLittleSpeech { .. })),
            "{metric}: {result:?}"
        );
    }
}

#[test]
fn five_minutes_score_as_their_parts_do() {
    let part = speech(16);
    let noisy = with_noise(&part, 0.01);
    let repeats = (300 * RATE_HZ as usize).div_ceil(part.len());
    let (whole, noisy_whole) = (
        Reference::new(part.repeat(repeats), RATE_HZ).unwrap(),
        noisy.repeat(repeats),
    );
    let comparison = whole.compare(&noisy_whole).unwrap();
    for metric in Metric::standard() {
        let (long, short) = (
            comparison.score(metric).unwrap(),
            score(metric, &part, &noisy).unwrap(),
        );
        assert!(
            (long / short - 1.0).abs() < 0.02,
            "{metric} is {long}, and {short} for a part"
        );
    }
}

#[test]
fn pesq_states_its_limits_or_that_it_is_not_built() {
    let long = vec![0.0; 901 * 8_000];
    let reference = Reference::new(&long, 8_000).unwrap();
    let [narrow, wide] = PESQ.map(|metric| reference.score(metric, &long).unwrap_err());
    if cfg!(feature = "pesq") {
        assert_eq!(
            narrow,
            Error::TooLong {
                seconds: 901.0,
                maximum_seconds: 900.0
            }
        );
        assert_eq!(
            wide,
            Error::RateTooLow {
                rate_hz: 8_000,
                minimum_hz: 16_000
            }
        );
    } else {
        assert_eq!([narrow, wide], [Error::PesqNotBuilt, Error::PesqNotBuilt]);
    }
}

#[test]
fn higher_rates_give_the_same_perceptual_scores() {
    let clean = speech(1);
    let noisy = with_noise(&clean, 0.02);
    for rate_hz in [22_050, 44_100, 48_000, 192_000] {
        let [x, y] =
            [&clean, &noisy].map(|s| garchkit_audio::resample(s, RATE_HZ, rate_hz).unwrap());
        let reference = Reference::new(x, rate_hz).unwrap();
        // The two conversions take away a little of the noise just under 8 kHz.
        for (metric, tolerance) in available(&PESQ)
            .map(|m| (m, 0.02))
            .chain(STOI.map(|m| (m, 0.001)))
        {
            let gap = reference.score(metric, &y).unwrap() - score(metric, &clean, &noisy).unwrap();
            assert!(
                gap.abs() < tolerance,
                "{metric} at {rate_hz} Hz is off by {gap}"
            );
        }
    }
}

#[test]
fn the_scale_of_the_pair_does_not_matter() {
    let clean = speech(1);
    let noisy = with_noise(&clean, 0.01);
    for scale in [1e-25, 1e-5, 32_768.0, 1e25] {
        let [x, y] = [&clean, &noisy].map(|s| s.iter().map(|x| x * scale).collect::<Vec<f32>>());
        for metric in Metric::standard() {
            let gap = score(metric, &x, &y).unwrap() - score(metric, &clean, &noisy).unwrap();
            assert!(
                gap.abs() < 2e-4,
                "{metric} at scale {scale} is off by {gap}"
            );
        }
    }
}

#[test]
fn faults_are_named() {
    let clean = speech(1);
    let mut broken = clean.clone();
    broken[77] = f32::NAN;
    let mismatch = Error::LengthMismatch {
        clean: clean.len(),
        processed: 30_000,
    };
    assert_eq!(score(Metric::Stoi, &clean, &clean[..30_000]), Err(mismatch));
    assert_eq!(
        score(Metric::Stoi, &clean, &broken),
        Err(Error::NotFinite {
            role: Role::Processed,
            index: 77
        })
    );
    broken[3] = f32::NEG_INFINITY;
    assert_eq!(
        score(Metric::Stoi, &broken, &clean),
        Err(Error::NotFinite {
            role: Role::Clean,
            index: 3
        })
    );
    assert_eq!(
        score(Metric::Lsd, &clean, &clean),
        Err(Error::NeedsCoefficients {
            metric: Metric::Lsd.column()
        })
    );
    assert_eq!(
        Reference::new(&clean, 0).err(),
        Some(Error::UnsupportedRate { rate_hz: 0 })
    );
    let settings = Settings {
        segsnr_max_db: -20.0,
        ..Settings::default()
    };
    assert!(matches!(
        settings.validate(),
        Err(Error::InvalidSetting {
            name: "segsnr_max_db",
            ..
        })
    ));
}

#[test]
fn threads_share_a_reference() {
    let clean = speech(1);
    let reference = Reference::new(&clean, RATE_HZ).unwrap();
    std::thread::scope(|scope| {
        for width in [0.001, 0.01, 0.1] {
            let (clean, reference) = (&clean, &reference);
            scope.spawn(move || {
                let noisy = with_noise(clean, width);
                for metric in Metric::standard() {
                    assert_eq!(
                        reference.score(metric, &noisy),
                        score(metric, clean, &noisy)
                    );
                }
            });
        }
    });
}

/// Pieces of speech, each (start, length, gain), which make wild delays, dropouts and bursts.
fn collage() -> impl Strategy<Value = Vec<(usize, usize, f32)>> {
    let gain = prop::sample::select(vec![0.0, 1e-6, 0.1, 1.0, 1.0, 1.0]);
    prop::collection::vec((0..40_000usize, 1..25_000usize, gain), 1..6)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(862),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn unrelated_signals_never_panic_or_give_nan(
        clean in collage(),
        processed in collage(),
        has_one_length: bool,
        rate_hz in prop::sample::select(vec![8_000, 11_025, 16_000]),
    ) {
        static SPEECH: std::sync::LazyLock<Vec<f32>> = std::sync::LazyLock::new(|| speech(1));
        let [clean, mut processed] = [clean, processed].map(|pieces| -> Vec<f32> {
            let piece = |(start, len, gain)| SPEECH[start..start + len].iter().map(move |x| x * gain);
            pieces.into_iter().flat_map(piece).collect()
        });
        if has_one_length {
            processed.resize(clean.len(), 0.0);
        }
        let reference = Reference::new(clean, rate_hz).unwrap();
        let comparison = reference.compare(&processed).unwrap();
        prop_assert!(comparison.evident_lag().is_none_or(|lag| lag.abs() <= 2 * rate_hz as isize));
        for metric in Metric::ALL {
            prop_assert!(comparison.score(metric).map_or(true, f64::is_finite), "{metric}");
        }
    }
}
