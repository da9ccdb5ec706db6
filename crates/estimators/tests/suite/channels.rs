//! Recordings with several channels.

use garchkit_audio::{mix, read};
use garchkit_estimators::{Algorithm, AlignedEnhancer, Options, Start, enhance};

use crate::signals::{
    MAIN_ALGORITHMS, RATE_HZ, SECOND, clean_up, every_part, noisy, options, scaled, snr_db, speech,
    white,
};

fn interleave(channels: &[Vec<f32>]) -> Vec<f32> {
    let instant = |index| channels.iter().map(move |channel| channel[index]);
    (0..channels[0].len()).flat_map(instant).collect()
}

fn split(samples: &[f32], count: usize) -> Vec<Vec<f32>> {
    let channel = |first| samples[first..].iter().step_by(count).copied().collect();
    (0..count).map(channel).collect()
}

fn clean_together(channels: &[Vec<f32>], options: &Options) -> Vec<Vec<f32>> {
    let output = enhance(&interleave(channels), RATE_HZ, channels.len(), options);
    split(&output.unwrap(), channels.len())
}

fn sum(one: &[f32], other: &[f32]) -> Vec<f32> {
    one.iter().zip(other).map(|(a, b)| a + b).collect()
}

/// The factor by which `output` holds `clean`.
fn projection(clean: &[f32], output: &[f32]) -> f32 {
    let product = |other: &[f32]| clean.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
    product(output) / product(clean)
}

fn si_sdr_db(clean: &[f32], output: &[f32]) -> f64 {
    snr_db(&scaled(clean, projection(clean, output)), output)
}

/// White noise `snr_db` under the bundled sentence.
fn noise_under_speech(snr_db: f64, seed: u64) -> Vec<f32> {
    let clean = speech();
    mix(&clean, &white(clean.len(), seed), snr_db)
        .unwrap()
        .noise
}

fn second_talker() -> Vec<f32> {
    let sentence = read("../../data/timit/dr1-mcpm0/si1194.sph")
        .unwrap()
        .into_mono();
    sentence.into_iter().cycle().take(speech().len()).collect()
}

/// Asserts that no channel is over 0.5 dB worse than when it is cleaned alone, and returns them all.
#[track_caller]
fn clean_no_worse_than_alone(
    clean: &[Vec<f32>],
    noise: &[Vec<f32>],
    algorithm: Algorithm,
) -> Vec<Vec<f32>> {
    let input: Vec<_> = clean.iter().zip(noise).map(|(x, d)| sum(x, d)).collect();
    let output = clean_together(&input, &options(algorithm));
    for (index, clean) in clean.iter().enumerate() {
        let alone_db = si_sdr_db(clean, &clean_up(&input[index], algorithm));
        let together_db = si_sdr_db(clean, &output[index]);
        assert!(
            together_db > alone_db - 0.5,
            "{algorithm}, channel {index}: {together_db} dB, and {alone_db} dB alone"
        );
    }
    output
}

#[test]
fn two_talkers_are_cleaned_as_well_as_alone_whatever_their_bleed_and_noise() {
    let (near, far) = (speech(), second_talker());
    for algorithm in MAIN_ALGORITHMS {
        for (left_level, bleed) in [(0.05, 0.0), (1.0, 0.0), (1.0, 0.2), (0.3, 0.5)] {
            let left = scaled(&sum(&near, &scaled(&far, bleed)), left_level);
            let clean = [left, sum(&far, &scaled(&near, bleed))];
            for right_seed in [1, 2] {
                let left_noise = scaled(&noise_under_speech(25.0, 1), left_level);
                let right_noise = mix(&clean[1], &white(near.len(), right_seed), 0.0)
                    .unwrap()
                    .noise;
                let noise = [left_noise, right_noise];
                clean_no_worse_than_alone(&clean, &noise, algorithm);
            }
        }
    }
}

#[test]
fn a_panned_source_keeps_its_place_to_a_decibel() {
    for algorithm in MAIN_ALGORITHMS {
        for (snr_db, pan) in [
            (15.0, 0.5),
            (15.0, 0.1),
            (5.0, -0.5),
            (5.0, 0.25),
            (0.0, 0.5),
        ] {
            // The noise is the same in both channels, or independent.
            for right_seed in [1, 2] {
                let clean = [speech(), scaled(&speech(), pan)];
                let noise = [1, right_seed].map(|seed| noise_under_speech(snr_db, seed));
                let output = clean_no_worse_than_alone(&clean, &noise, algorithm);
                let [left, right] = [0, 1].map(|side| projection(&clean[side], &output[side]));
                let move_db = 20.0 * (right / left).log10();
                assert!(
                    move_db.abs() < 1.0,
                    "{algorithm} at {snr_db} dB, panned {pan}, seed {right_seed}: {move_db} dB"
                );
            }
        }
    }
}

#[test]
fn copies_of_one_channel_stay_copies_even_when_dead_or_in_antiphase() {
    let input = noisy(&speech());
    for algorithm in every_part() {
        let mono = clean_up(&input, algorithm);
        for weights in [
            &[1.0, 0.0][..],
            &[0.0, 1.0],
            &[1.0, -1.0],
            &[1.0, 0.5, -0.25],
        ] {
            let spread = |samples: &[f32]| -> Vec<f32> {
                samples.iter().flat_map(|&x| scaled(weights, x)).collect()
            };
            // Linked channels share one gain where a single channel has one for each part of a coefficient.
            let treats_parts_apart = ["gamma", "laplacian"]
                .iter()
                .any(|prior| algorithm.to_string().contains(prior));
            for (link_channels, least_db) in [
                (false, 60.0),
                (true, if treats_parts_apart { 15.0 } else { 60.0 }),
            ] {
                let options = Options {
                    link_channels,
                    ..options(algorithm)
                };
                let output = enhance(&spread(&input), RATE_HZ, weights.len(), &options).unwrap();
                assert!(
                    snr_db(&spread(&mono), &output) > least_db,
                    "{algorithm} with {weights:?}"
                );
            }
        }
    }
}

#[test]
fn linked_channels_share_their_gains() {
    // With shared gains the enhancer is linear, so it keeps any sum of channels.
    let (left, right) = (noisy(&speech()), second_talker());
    let input = [sum(&left, &right), left, right];
    let options = Options {
        link_channels: true,
        ..Options::default()
    };
    let output = clean_together(&input, &options);
    assert!(snr_db(&output[0], &sum(&output[1], &output[2])) > 100.0);
}

#[test]
fn each_channel_has_its_own_opening_after_digital_silence() {
    let late = |samples: &[f32], delay: usize| {
        [&vec![0.0; delay], samples, &vec![0.0; 3 * SECOND - delay]].concat()
    };
    for delays in [[SECOND + 1, 7], [3 * SECOND, 0], [5, 5]] {
        let input = [
            late(&noisy(&speech()), delays[0]),
            late(&second_talker(), delays[1]),
        ];
        let output = clean_together(&input, &Options::default());
        for (input, output) in input.iter().zip(&output) {
            let agreement_db = snr_db(&clean_up(input, Algorithm::STEERED), output);
            assert!(agreement_db > 35.0, "{delays:?}: {agreement_db} dB");
        }
    }
}

#[test]
fn a_channel_that_a_noise_sample_leaves_out_learns_from_its_opening() {
    let input = [second_talker(), noisy(&speech())];
    let sample = interleave(&[scaled(&white(SECOND, 3), 1e-4), vec![0.0; SECOND]]);
    let enhancer = AlignedEnhancer::new(RATE_HZ, 2, &Options::default(), Start::Noise(&sample));
    let output = split(&enhancer.unwrap().enhance(&interleave(&input)).unwrap(), 2);
    assert!(snr_db(&clean_up(&input[1], Algorithm::STEERED), &output[1]) > 35.0);
}

#[test]
fn any_channels_silences_and_blocks_give_the_whole_recording() {
    use rand::prelude::*;

    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(2);
    for case in 0..60 {
        let (count, len) = (
            random.random_range(1..=5),
            random.random_range(0..3 * SECOND),
        );
        let mut channel = |seed| {
            let mut samples = white(len, seed as u64);
            let [start, end] = [0; 2].map(|_| random.random_range(0..=len));
            samples[..start].fill(0.0);
            samples[end.max(start) + (len - end.max(start)) / 2..].fill(0.0);
            samples
        };
        let input = interleave(&(0..count).map(&mut channel).collect::<Vec<_>>());
        let options = Options {
            link_channels: case % 2 == 0,
            ..Options::default()
        };
        let mut enhancer = AlignedEnhancer::new(RATE_HZ, count, &options, Start::Opening).unwrap();
        let mut output = Vec::new();
        for block in input.chunks(random.random_range(1..9_000)) {
            enhancer.push(block, &mut output);
        }
        enhancer.finish(&mut output);
        assert_eq!(output.len(), input.len(), "case {case}");
        assert!(
            output == enhance(&input, RATE_HZ, count, &options).unwrap(),
            "case {case}"
        );
    }
}
