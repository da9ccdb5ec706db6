//! Recordings as users bring them.

use garchkit_audio::{mix, resample};
use garchkit_estimators::{Options, enhance, enhancer_framing};

use crate::signals::{
    MAIN_ALGORITHMS, RATE_HZ, SECOND, clean_up, every_part, level_db, noisy, options, scaled,
    snr_db, speech, white,
};

#[test]
fn zeros_stay_zeros_and_any_length_is_kept() {
    for algorithm in every_part() {
        assert!(
            clean_up(&[0.0; SECOND], algorithm) == [0.0; SECOND],
            "{algorithm}"
        );
        for len in [0, 1, 100, 255, 256, 257, 769] {
            let output = clean_up(&white(len, 1), algorithm);
            assert!(
                output.len() == len && output.iter().all(|sample| sample.is_finite()),
                "{algorithm}, {len} samples"
            );
        }
    }
}

#[test]
fn digital_silence_does_not_change_how_well_the_rest_is_cleaned() {
    let clean = speech().repeat(2);
    let (input, half) = (noisy(&clean), clean.len() / 2);
    for algorithm in MAIN_ALGORITHMS {
        let plain = clean_up(&input, algorithm);
        for (start, zeros) in [
            (0, 3 * SECOND + 77),
            (SECOND / 2, SECOND / 2),
            (half, SECOND / 2 + 5),
        ] {
            let output = clean_up(
                &[&input[..start], &vec![0.0; zeros], &input[start..]].concat(),
                algorithm,
            );
            assert!(
                output[start + 512..start + zeros - 512]
                    .iter()
                    .all(|&sample| sample == 0.0)
            );
            let loss_db = snr_db(&clean[start..], &plain[start..])
                - snr_db(&clean[start..], &output[start + zeros..]);
            assert!(
                loss_db < 0.3,
                "{algorithm} loses {loss_db} dB after zeros at {start}"
            );
        }
    }
}

#[test]
fn a_click_stays_on_its_sample() {
    let mut input = vec![0.0; 16_001];
    input[9_000] = 0.9;
    for algorithm in MAIN_ALGORITHMS {
        let output = clean_up(&input, algorithm);
        let loudest =
            (0..output.len()).max_by(|&a, &b| output[a].abs().total_cmp(&output[b].abs()));
        assert_eq!(
            (output.len(), loudest),
            (16_001, Some(9_000)),
            "{algorithm}"
        );
    }
}

#[test]
fn the_start_keeps_speech_and_drops_noise() {
    let sentence = speech();
    let onset = sentence
        .chunks(160)
        .position(|chunk| level_db(chunk) > level_db(&sentence) + 3.0)
        .unwrap()
        * 160;
    let (clean, noise) = (&sentence[onset..], white(2 * SECOND, 2));
    for algorithm in MAIN_ALGORITHMS {
        let output = clean_up(
            &mix(clean, &white(clean.len(), 1), 15.0).unwrap().noisy,
            algorithm,
        );
        let loss_db = level_db(&clean[..SECOND / 4]) - level_db(&output[..SECOND / 4]);
        assert!(
            loss_db < 1.0,
            "{algorithm} takes {loss_db} dB off the first speech"
        );
        let drop_db = level_db(&noise) - level_db(&clean_up(&noise, algorithm)[..SECOND / 10]);
        assert!(
            drop_db > 15.0,
            "{algorithm} takes {drop_db} dB off the first noise"
        );
    }
}

#[test]
fn level_and_offset_do_not_matter() {
    let input = noisy(&speech());
    for algorithm in MAIN_ALGORITHMS {
        let plain = clean_up(&input, algorithm);
        for factor in [1e-5, 32_768.0] {
            let agreement_db = snr_db(
                &scaled(&plain, factor),
                &clean_up(&scaled(&input, factor), algorithm),
            );
            assert!(
                agreement_db > 60.0,
                "{algorithm} times {factor}: {agreement_db} dB"
            );
        }
        let shifted = clean_up(
            &input.iter().map(|x| x + 0.2).collect::<Vec<_>>(),
            algorithm,
        );
        // The offset is noise, and is turned down by the limit.
        let left = 0.2 * 10_f32.powf(-Options::default().max_attenuation_db / 20.0);
        let agreement_db = snr_db(
            &plain,
            &shifted.iter().map(|x| x - left).collect::<Vec<_>>(),
        );
        assert!(
            agreement_db > 50.0,
            "{algorithm} with an offset: {agreement_db} dB"
        );
    }
}

#[test]
fn clean_speech_is_nearly_untouched() {
    let clean = speech();
    for algorithm in MAIN_ALGORITHMS {
        let output = clean_up(&clean, algorithm);
        let (change_db, snr_db) = (
            level_db(&output) - level_db(&clean),
            snr_db(&clean, &output),
        );
        assert!(
            change_db.abs() < 0.5 && snr_db > 20.0,
            "{algorithm}: level {change_db} dB, SNR {snr_db} dB"
        );
    }
}

#[test]
fn attenuation_stops_at_the_limit() {
    let noise = white(2 * SECOND, 3);
    for algorithm in MAIN_ALGORITHMS {
        for limit_db in [0.0, 6.0, 12.0] {
            let output = enhance(
                &noise,
                RATE_HZ,
                1,
                &Options {
                    max_attenuation_db: limit_db,
                    ..options(algorithm)
                },
            )
            .unwrap();
            let short_db = f64::from(limit_db) - (level_db(&noise) - level_db(&output));
            assert!(
                (-1e-3..0.5).contains(&short_db),
                "{algorithm} is {short_db} dB short of {limit_db}"
            );
        }
    }
}

#[test]
fn every_rate_is_cleaned_and_steering_leads() {
    for rate_hz in [8_000, 11_025, 22_050, 44_100, 48_000, 192_000] {
        let clean = resample(&speech(), RATE_HZ, rate_hz).unwrap();
        let [steered, blind, switching] = MAIN_ALGORITHMS.map(|algorithm| {
            snr_db(
                &clean,
                &enhance(&noisy(&clean), rate_hz, 1, &options(algorithm)).unwrap(),
            )
        });
        assert!(
            steered > blind && blind.min(switching) > 9.0,
            "from 5 dB to {steered}, {blind} and {switching} at {rate_hz} Hz"
        );
    }
}

#[test]
fn speech_above_8_khz_is_kept() {
    const FULL_BAND_HZ: u32 = 48_000;
    // The sentence's band from 4 to 8 kHz is repeated up to 16 kHz, as fricatives go on there.
    let (framing, narrow) = (
        enhancer_framing(FULL_BAND_HZ).unwrap(),
        resample(&speech(), RATE_HZ, FULL_BAND_HZ).unwrap(),
    );
    let mut spectrogram = framing.analyze(&narrow);
    for mut frame in spectrogram.rows_mut() {
        (256..512).for_each(|bin| frame[bin] = frame[bin - 128] * 0.7);
    }
    let clean = framing
        .synthesize(spectrogram.view(), narrow.len())
        .to_vec();
    let band_db = |samples: &[f32], bins| {
        10.0 * framing
            .analyze(samples)
            .slice(ndarray::s![.., bins])
            .map(|y| y.norm_sqr())
            .sum()
            .log10()
    };
    // The blind recipe keeps high frequencies only where they stand well clear of the noise.
    for (algorithm, snr_db) in MAIN_ALGORITHMS.into_iter().zip([20.0, 35.0, 35.0]) {
        let input = mix(&clean, &white(clean.len(), 1), snr_db).unwrap().noisy;
        let output = enhance(&input, FULL_BAND_HZ, 1, &options(algorithm)).unwrap();
        let speech_loss_db = band_db(&clean, 260..512) - band_db(&output, 260..512);
        let noise_drop_db = band_db(&input, 520..768) - band_db(&output, 520..768);
        assert!(
            speech_loss_db < 3.0 && noise_drop_db > 10.0,
            "{algorithm}: {speech_loss_db} dB and {noise_drop_db} dB"
        );
    }
}
