//! The live enhancer's contract, for every algorithm.

use garchkit_estimators::{Algorithm, AlignedEnhancer, Enhancer, Error, Options, Start, enhance};
use rand::prelude::*;

use crate::signals::{
    MAIN_ALGORITHMS, RATE_HZ, SECOND, clean_up, every_part, level_db, noisy, options, snr_db,
    speech, white,
};

fn live(algorithm: Algorithm, channels: usize) -> Enhancer {
    Enhancer::new(RATE_HZ, channels, &options(algorithm)).unwrap()
}

fn processed(enhancer: &mut Enhancer, samples: &[f32]) -> Vec<f32> {
    let mut block = samples.to_vec();
    enhancer.process(&mut block);
    block
}

#[test]
fn every_algorithm_raises_the_snr() {
    let clean = speech();
    for algorithm in every_part() {
        let snr_db = snr_db(&clean, &clean_up(&noisy(&clean), algorithm));
        // The second step of `tsnr` squares a gain, and so takes more of the weak speech.
        let least_db = if algorithm.to_string() == "tsnr-gaussian-lsa" {
            9.5
        } else {
            10.0
        };
        assert!(snr_db > least_db, "{algorithm} takes 5 dB to {snr_db}");
    }
}

#[test]
fn block_sizes_do_not_change_the_output() {
    let input = [&[0.0; 999], &noisy(&speech())[..3 * SECOND + 1]].concat();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for (algorithm, channels) in MAIN_ALGORITHMS
        .into_iter()
        .flat_map(|it| [(it, 1), (it, 2)])
    {
        let whole = processed(&mut live(algorithm, channels), &input);
        let aligned = enhance(&input, RATE_HZ, channels, &options(algorithm)).unwrap();
        for sizes in [1..=1, 160..=160, 4_000..=4_000, 0..=900] {
            let (mut enhancer, mut streamed, mut pushed) =
                (live(algorithm, channels), Vec::new(), Vec::new());
            let mut recording =
                AlignedEnhancer::new(RATE_HZ, channels, &options(algorithm), Start::Opening)
                    .unwrap();
            while streamed.len() < input.len() {
                let rest = &input[streamed.len()..];
                let block = &rest[..random.random_range(sizes.clone()).min(rest.len())];
                streamed.extend(processed(&mut enhancer, block));
                recording.push(block, &mut pushed);
            }
            recording.finish(&mut pushed);
            assert!(
                streamed == whole && pushed == aligned,
                "{algorithm}, {channels} channels, blocks of {sizes:?}"
            );
        }
    }
}

#[test]
fn the_reported_latency_is_the_delay_and_at_most_48_ms() {
    for algorithm in MAIN_ALGORITHMS {
        for rate_hz in [
            8_000, 11_025, 16_000, 22_050, 44_100, 48_000, 96_000, 192_000,
        ] {
            let transparent = Options {
                max_attenuation_db: 0.0,
                ..options(algorithm)
            };
            let mut enhancer = Enhancer::new(rate_hz, 1, &transparent).unwrap();
            let (input, latency) = (white(rate_hz as usize / 4, 3), enhancer.latency());
            let output = processed(&mut enhancer, &input);
            assert!(latency * 1_000 <= 48 * rate_hz as usize);
            assert!(output[..latency].iter().all(|&sample| sample == 0.0));
            assert!(
                snr_db(&input[..input.len() - latency], &output[latency..]) > 110.0,
                "{algorithm} at {rate_hz} Hz"
            );
        }
    }
}

#[test]
fn a_reset_enhancer_is_as_new_and_nothing_allocates() {
    let input = &noisy(&speech())[..4 * SECOND - 3];
    for algorithm in every_part() {
        let (mut enhancer, mut first, mut second) =
            (live(algorithm, 2), input.to_vec(), input.to_vec());
        let counts = allocation_counter::measure(|| {
            enhancer.process(&mut first);
            enhancer.reset();
            enhancer.process(&mut second);
            enhancer.set_max_attenuation_db(12.0).unwrap();
        });
        assert_eq!(counts.count_total, 0, "{algorithm}");
        assert!(first == second, "{algorithm}");
    }
}

#[test]
fn wild_samples_do_not_poison_a_stream() {
    let clean = speech().repeat(3);
    let mut input = noisy(&clean);
    input[SECOND..][..4].copy_from_slice(&[f32::NAN, f32::INFINITY, f32::MAX, 1e9]);
    for algorithm in every_part() {
        let mut enhancer = live(algorithm, 1);
        let (output, last) = (processed(&mut enhancer, &input), 2 * clean.len() / 3);
        assert!(
            output.iter().all(|sample| sample.is_finite()),
            "{algorithm}"
        );
        let snr_db = snr_db(
            &clean[last..clean.len() - enhancer.latency()],
            &output[last + enhancer.latency()..],
        );
        assert!(snr_db > 10.0, "{algorithm} reaches {snr_db} dB");
    }
}

#[test]
fn a_noise_sample_quietens_the_first_frames() {
    for algorithm in MAIN_ALGORITHMS {
        let mut enhancer = live(algorithm, 1);
        assert_eq!(
            enhancer.prime_with_noise(&[0.0; SECOND]),
            Err(Error::NoNoise)
        );
        enhancer.prime_with_noise(&white(SECOND, 4)).unwrap();
        let input = white(SECOND / 4, 5);
        let drop_db = level_db(&input) - level_db(&processed(&mut enhancer, &input));
        assert!(drop_db > 15.0, "{algorithm} takes off {drop_db} dB");
    }
}

#[test]
fn the_last_minute_of_an_hour_is_cleaned_as_well_as_the_first() {
    let sentence = speech();
    let clean = sentence.repeat(60 * SECOND / sentence.len() + 1);
    let (input, mut enhancer) = (noisy(&clean), live(Algorithm::STEERED, 1));
    let latency = enhancer.latency();
    let minutes: Vec<f64> = (0..60)
        .map(|_| {
            snr_db(
                &clean[..clean.len() - latency],
                &processed(&mut enhancer, &input)[latency..],
            )
        })
        .collect();
    assert!(minutes[59] > minutes[0] - 0.1, "{minutes:?}");
}

#[test]
fn impossible_requests_name_their_cause() {
    let default = Options::default();
    assert_eq!(enhance(&[], 10, 1, &default), Err(Error::Rate(10)));
    assert_eq!(enhance(&[], RATE_HZ, 0, &default), Err(Error::Channels(0)));
    assert_eq!(
        enhance(&[0.0; 3], RATE_HZ, 2, &default),
        Err(Error::RaggedChannels {
            samples: 3,
            channels: 2
        })
    );
    let infinite = Error::NotFinite {
        sample: 1,
        channel: 1,
        value: f32::INFINITY,
    };
    assert_eq!(
        enhance(&[0.0, 0.0, 0.0, f32::INFINITY], RATE_HZ, 2, &default),
        Err(infinite)
    );
    assert_eq!(
        enhance(
            &[],
            RATE_HZ,
            1,
            &Options {
                max_attenuation_db: -1.0,
                ..default
            }
        ),
        Err(Error::Attenuation(-1.0))
    );
}
