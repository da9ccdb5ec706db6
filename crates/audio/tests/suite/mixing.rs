//! Noise and mixtures.

use garchkit_audio::{Container, Encoding, Noise, Recordings, Spec, encode, mix, utterance_seed};
use realfft::RealFftPlanner;

use crate::signals::{chirp, snr_db};

fn recordings(samples: &[f32], rate_hz: u32) -> garchkit_audio::Result<Noise> {
    let folder = tempfile::tempdir()?;
    let (file, _) = encode(
        samples,
        Container::Wav,
        Spec::new(rate_hz, 1, Encoding::Float32),
    )?;
    std::fs::write(folder.path().join("noise.wav"), file)?;
    Recordings::load(&folder).map(Noise::Recordings)
}

#[test]
fn the_mixture_has_the_ratio_asked_for() {
    let (clean, noise) = (
        chirp(5_000),
        Noise::White.generate(5_000, 16_000, 1).unwrap(),
    );
    for wanted_db in [-10.0, 0.0, 17.5] {
        let mixture = mix(&clean, &noise, wanted_db).unwrap();
        assert!((snr_db(&clean, &mixture.noisy) - wanted_db).abs() < 1e-4);
        assert_eq!(mixture.noisy[9], clean[9] + mixture.noise[9]);
    }
    assert!(
        mix(&[0.0; 5_000], &noise, 0.0)
            .unwrap_err()
            .to_string()
            .contains("speech is silent")
    );
    assert!(
        mix(&clean, &[0.0; 5_000], 0.0)
            .unwrap_err()
            .to_string()
            .contains("noise is silent")
    );
    assert!(mix(&clean, &noise, f64::NAN).is_err());
}

#[test]
fn a_seed_depends_on_the_run_and_the_utterance_alone() {
    // FNV-1a of the bytes 1, 0, 0, 0, 0, 0, 0, 0 and "dr1/sx43", computed apart from this crate.
    assert_eq!(utterance_seed(1, "DR1/SX43"), 0x58C3_BFDC_C1E7_1748);
    for noise in [
        Noise::White,
        Noise::Pink,
        recordings(&chirp(9_000), 16_000).unwrap(),
    ] {
        let draw = |seed| noise.generate(500, 16_000, seed).unwrap();
        assert!(draw(1) == draw(1) && draw(1) != draw(2));
    }
}

#[test]
fn white_doubles_and_pink_keeps_its_power_from_octave_to_octave() {
    for (noise, growth) in [(Noise::White, 2.0), (Noise::Pink, 1.0)] {
        let mut samples = noise.generate(160_000, 16_000, 3).unwrap();
        let variance = samples.iter().map(|x| x * x).sum::<f32>() / 160_000.0;
        assert!((variance - 1.0).abs() < 0.05, "{variance}");
        let transform = RealFftPlanner::new().plan_fft_forward(samples.len());
        let mut spectrum = transform.make_output_vec();
        transform.process(&mut samples, &mut spectrum).unwrap();
        let octave = |low_hz: usize| {
            spectrum[10 * low_hz..20 * low_hz]
                .iter()
                .map(|bin| bin.norm_sqr())
                .sum::<f32>()
        };
        // The narrowest octave has 2,500 bins, so a ratio's standard error is under 2.5%.
        for low_hz in [250, 500, 1_000, 2_000] {
            assert!((octave(2 * low_hz) / octave(low_hz) / growth - 1.0).abs() < 0.1);
        }
    }
}

#[test]
fn excerpts_are_cut_looped_resampled_and_never_silent() {
    let recording = chirp(3_000);
    let noise = recordings(&recording, 16_000).unwrap();
    let cut = noise.generate(100, 16_000, 5).unwrap();
    assert!(recording.windows(100).any(|window| window == cut));
    let looped = noise.generate(7_000, 16_000, 5).unwrap();
    assert_eq!(looped[..4_000], looped[3_000..]);
    assert_eq!(noise.generate(1_001, 44_100, 5).unwrap().len(), 1_001);

    let gappy = recordings(
        &[vec![0.0; 9_000], vec![0.5; 10], vec![0.0; 9_000]].concat(),
        16_000,
    )
    .unwrap();
    assert!((0..20).all(|seed| gappy.generate(100, 16_000, seed).unwrap().contains(&0.5)));
    assert!(
        recordings(&[0.0; 100], 16_000)
            .unwrap_err()
            .to_string()
            .contains("noise.wav")
    );
}

#[test]
fn changing_noise_moves_in_level_and_in_colour() {
    let noise = Noise::Changing.generate(60 * 16_000, 16_000, 3).unwrap();
    let transform = RealFftPlanner::new().plan_fft_forward(4000);
    // In each quarter of a second, the levels of 500 Hz to 1 kHz and of 2 to 4 kHz.
    let levels_db: Vec<[f32; 2]> = (noise.chunks(4000))
        .map(|block| {
            let mut spectrum = transform.make_output_vec();
            transform
                .process(&mut block.to_vec(), &mut spectrum)
                .unwrap();
            [125..250, 500..1000].map(|bins| {
                10.0 * spectrum[bins]
                    .iter()
                    .map(|x| x.norm_sqr())
                    .sum::<f32>()
                    .log10()
            })
        })
        .collect();
    let deviation = |value: fn(&[f32; 2]) -> f32| {
        let mean = levels_db.iter().map(value).sum::<f32>() / 240.0;
        (levels_db
            .iter()
            .map(|it| (value(it) - mean).powi(2))
            .sum::<f32>()
            / 240.0)
            .sqrt()
    };
    // A uniform draw within ±6 dB has a variance of 12, and gliding keeps 2/3 of it. A band's level
    // sums two such levels, and so does the difference of two bands: 4 dB each, from 60 draws.
    assert!((deviation(|it| it[0]) - 4.0).abs() < 1.0);
    assert!((deviation(|it| it[0] - it[1]) - 4.0).abs() < 1.0);
    let short = |seed| Noise::Changing.generate(999, 8_000, seed).unwrap();
    assert_eq!(short(1), short(1));
    assert_ne!(short(1), short(2));
}

#[test]
fn babble_is_six_voices_of_unit_power_from_the_files_that_hold_sound() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, level: f32| {
        let spec = Spec::new(16_000, 1, Encoding::Float32);
        let path = folder.path().join(name);
        std::fs::write(
            &path,
            encode(&[level; 700], Container::Wav, spec).unwrap().0,
        )
        .unwrap();
        path
    };
    let mut files = vec![write("silent.wav", 0.0), folder.path().join("missing.wav")];
    assert!(
        Noise::Babble(files.clone())
            .generate(5_000, 16_000, 0)
            .is_err()
    );
    files.extend([write("loud.wav", 0.5), write("quiet.wav", 0.001)]);
    let babble = Noise::Babble(files).generate(5_000, 16_000, 0).unwrap();
    assert_eq!(babble.len(), 5_000);
    assert!(babble.iter().all(|sample| (sample - 6.0).abs() < 1e-4));
}
