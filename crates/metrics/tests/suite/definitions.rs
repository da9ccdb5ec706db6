//! SegSNR and LSD against their definitions, written out plainly in double precision.

use garchkit_metrics::{Error, Metric, Reference, ReferenceSpectrum, Settings};
use garchkit_stft::{Framing, Window};
use ndarray::{Array2, s};
use num_complex::Complex32;

use crate::signals::{RATE_HZ, speech, with_noise};

const OTHER_SETTINGS: Settings = Settings {
    segsnr_frame_ms: 20.0,
    segsnr_min_db: -5.0,
    segsnr_max_db: 15.0,
    segsnr_active_range_db: 30.0,
    lsd_range_db: 60.0,
    lsd_active_range_db: 25.0,
};

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn spectrum(samples: &[f32]) -> Array2<Complex32> {
    Framing::new(Window::Hamming, 512, 256)
        .unwrap()
        .analyze(samples)
}

#[test]
fn segmental_snr() {
    let clean = speech(1);
    let noisy = with_noise(&clean, 0.01);
    let error: Vec<f32> = clean.iter().zip(&noisy).map(|(x, y)| x - y).collect();
    for (settings, frame_len) in [(Settings::default(), 512), (OTHER_SETTINGS, 320)] {
        let frames_db = |samples: &[f32]| -> Vec<f64> {
            let db =
                |frame: &[f32]| 10.0 * mean(frame.iter().map(|&x| f64::from(x).powi(2))).log10();
            samples
                .windows(frame_len)
                .step_by(frame_len / 2)
                .map(db)
                .collect()
        };
        let (clean_db, error_db) = (frames_db(&clean), frames_db(&error));
        let loudest = clean_db.iter().copied().fold(f64::MIN, f64::max);
        let reference = Reference::with_settings(&clean, RATE_HZ, settings).unwrap();
        for (metric, range) in [
            (Metric::SegSnr, settings.segsnr_active_range_db),
            (Metric::SegSnrAll, 1e9),
        ] {
            let frames = clean_db
                .iter()
                .zip(&error_db)
                .filter(|&(&x, _)| x >= loudest - range);
            let expected = mean(
                frames.map(|(x, e)| (x - e).clamp(settings.segsnr_min_db, settings.segsnr_max_db)),
            );
            assert!((reference.score(metric, &noisy).unwrap() - expected).abs() < 1e-6);
        }
    }
}

#[test]
fn log_spectral_distortions() {
    let clean = speech(1);
    let noisy = with_noise(&clean, 0.01);
    let (clean_spectrum, estimate) = (spectrum(&clean), spectrum(&noisy));
    let [x, y] =
        [&clean_spectrum, &estimate].map(|s| s.mapv(|c| 20.0 * f64::from(c.norm()).log10()));
    let peak = x.iter().copied().fold(f64::MIN, f64::max);
    for settings in [Settings::default(), OTHER_SETTINGS] {
        let clip = |db: &Array2<f64>| {
            db.slice(s![.., 1..])
                .mapv(|db| db.max(peak - settings.lsd_range_db))
        };
        let squares = (clip(&x) - clip(&y)).pow2();
        let lsd = mean(
            squares
                .rows()
                .into_iter()
                .map(|row| row.mean().unwrap().sqrt()),
        );
        let active = x
            .iter()
            .zip(&y)
            .filter(|&(&x, _)| x >= peak - settings.lsd_active_range_db);
        let lsd_active = mean(active.map(|(x, y)| (x - y).powi(2))).sqrt();

        let prepared = ReferenceSpectrum::new(clean_spectrum.view(), settings).unwrap();
        let reference = Reference::with_settings(&clean, RATE_HZ, settings).unwrap();
        assert!((prepared.lsd(estimate.view()).unwrap() - lsd).abs() < 1e-5);
        assert!((prepared.lsd_active(estimate.view()).unwrap() - lsd_active).abs() < 1e-5);
        assert!((reference.score(Metric::LsdWaveform, &noisy).unwrap() - lsd).abs() < 1e-5);
    }
}

#[test]
fn spectra_of_any_layout_and_awkward_ones() {
    let clean = spectrum(&speech(1));
    let prepared = ReferenceSpectrum::new(clean.view(), Settings::default()).unwrap();
    let column_major = clean.t().as_standard_layout().into_owned().reversed_axes();
    assert_eq!(prepared.lsd(column_major.view()), Ok(0.0));
    assert!(matches!(
        prepared.lsd(clean.slice(s![1.., ..])),
        Err(Error::ShapeMismatch { .. })
    ));

    let mut estimate = Array2::zeros(clean.dim());
    assert!((115.0..150.0).contains(&prepared.lsd_active(estimate.view()).unwrap()));
    assert!(matches!(
        ReferenceSpectrum::new(estimate.view(), Settings::default()),
        Err(Error::Silent { .. })
    ));
    estimate[(1, 2)].im = f32::NAN;
    assert!(matches!(
        prepared.lsd(estimate.view()),
        Err(Error::NotFinite { index: 259, .. })
    ));
}

#[test]
fn a_perfect_copy_gets_the_best_scores() {
    let clean = speech(1);
    let reference = Reference::new(&clean, RATE_HZ).unwrap();
    for metric in Metric::standard() {
        let best = match metric {
            Metric::SegSnrAll => 35.0,
            Metric::LsdWaveform => 0.0,
            Metric::PesqNbRaw => 4.5,
            Metric::PesqWb => 4.643_889,
            Metric::SiSdr => 150.0,
            _ => 1.0,
        };
        let score = reference.score(metric, &clean).unwrap();
        let noisy_score = reference.score(metric, &with_noise(&clean, 0.01)).unwrap();
        assert!((score - best).abs() < 1e-6, "{metric} is {score}");
        assert_eq!(score > noisy_score, metric.higher_is_better());
    }
}

#[test]
fn names_parse_and_a_wrong_one_lists_the_choices() {
    for metric in Metric::ALL {
        assert_eq!(metric.to_string().parse(), Ok(metric));
        assert_eq!(metric.key().parse(), Ok(metric));
    }
    let message = "psq".parse::<Metric>().unwrap_err().to_string();
    assert!(message.contains("`psq`") && message.contains("pesq, pesq_wb"));
}
