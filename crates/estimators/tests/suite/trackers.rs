//! What the direct forms of the trackers that search for minima share, and what all of them must do.

use garchkit_estimators::{
    Composition, Knowledge, ParameterSource, Trace, fast_framing, oracle,
    parts::{NoisePart, noise},
    trace,
};
use garchkit_stft::{Framing, Window};
use ndarray::s;

use crate::{
    scene::{is_close, neighbour_mean, widen},
    signals::{RATE_HZ, noisy, scaled, speech, white},
};

const TRACKERS: [&NoisePart; 3] = [
    &noise::minimum_statistics::PART,
    &noise::mcra::PART,
    &noise::imcra::PART,
];

/// The mean of a bin and its neighbours under a Hann window.
pub fn three_bin_mean(values: &[f64], bin: usize) -> f64 {
    0.5 * (values[bin] + neighbour_mean(values, bin))
}

fn run(part: &'static NoisePart, samples: &[f32], framing: &Framing, rate_hz: u32) -> Trace {
    let knowledge = Knowledge {
        parameters: ParameterSource::Stated,
        ..Knowledge::default()
    };
    let spectrogram = framing.analyze(samples);
    trace(
        Composition::DD_LSA.with_noise(part),
        spectrogram.view(),
        framing,
        rate_hz,
        &knowledge,
    )
    .unwrap()
}

/// Compares a tracker with `direct`, which takes a first σ² and the powers that follow, and gives σ² after each.
///
/// Rounding in f32 leaves relative errors near 1e-6, which feedback enlarges: 1e-3 is allowed. These trackers
/// also compare values with thresholds. Among a million comparisons a few are closer than the rounding,
/// and the bin then takes another path for a while, so one value in a thousand may differ.
pub fn assert_matches(
    part: &'static NoisePart,
    hop: usize,
    direct: impl Fn(&[f64], &[Vec<f64>]) -> Vec<Vec<f64>>,
) {
    let framing = Framing::new(Window::Hamming, 512, hop).unwrap();
    // The noise rises by 6 dB half way.
    let mut samples = noisy(&speech());
    let half = samples.len() / 2;
    samples[half..].iter_mut().for_each(|sample| *sample *= 2.0);
    let ours = run(part, &samples, &framing, RATE_HZ).noise_variance;

    let spectrogram = framing.analyze(&samples);
    let powers: Vec<Vec<f64>> = (spectrogram.rows().into_iter())
        .map(|row| row.iter().map(|&y| widen(y).norm_sqr()).collect())
        .collect();
    // The opening 1.5 s is heard first, less the frames that are partly padding. Its first 112 ms give the start.
    let heard = [&powers[(512 - hop).div_ceil(hop)..24_000 / hop], &powers].concat();
    let (settling, rest) = heard.split_at(1_792 / hop);
    let start: Vec<f64> = (0..257)
        .map(|bin| {
            settling
                .iter()
                .map(|power| three_bin_mean(power, bin))
                .sum::<f64>()
                / settling.len() as f64
        })
        .collect();
    let variances = direct(&start, rest);
    let variances = &variances[variances.len() - powers.len()..];

    let differs = |&((frame, bin), &ours): &((usize, usize), &f32)| {
        !is_close(ours, variances[frame][bin], 1e-3, 0.0)
    };
    let differing: Vec<_> = ours.indexed_iter().filter(differs).collect();
    assert!(
        differing.len() * 1_000 < ours.len(),
        "{part:?}, hop {hop}: {} differ, first {:?}",
        differing.len(),
        differing[0]
    );
}

#[test]
fn steady_noise_is_found_and_a_rise_is_followed_at_any_rate_and_hop() {
    for (rate_hz, hops_per_frame) in [(8_000, 2), (16_000, 2), (16_000, 4), (44_100, 3)] {
        let framing = fast_framing(rate_hz, Window::Hamming, hops_per_frame).unwrap();
        let frame_at = |seconds: usize| seconds * rate_hz as usize / framing.hop();
        let quiet = white(4 * rate_hz as usize, 1);
        let samples = [
            quiet.clone(),
            scaled(&white(5 * rate_hz as usize, 2), 10_f32.sqrt()),
        ]
        .concat();
        let variance = oracle::noise_variance(framing.analyze(&quiet).view())
            .mean()
            .unwrap();
        for part in TRACKERS {
            let found = run(part, &samples, &framing, rate_hz).noise_variance;
            for (second, expected_db) in [(2, 0.0), (7, 10.0)] {
                let mean = found
                    .slice(s![frame_at(second)..frame_at(second + 1), ..])
                    .mean()
                    .unwrap();
                let error_db = 10.0 * (mean / variance).log10() - expected_db;
                assert!(
                    error_db.abs() < 0.5,
                    "{part:?}, {rate_hz} Hz, {hops_per_frame} hops, second {second}: {error_db} dB"
                );
            }
        }
    }
}

/// Scaling by a power of two rounds nothing, so no threshold can fall differently.
#[test]
fn the_level_does_not_matter() {
    let (framing, samples) = (
        Framing::new(Window::Hamming, 512, 256).unwrap(),
        noisy(&speech()),
    );
    for part in TRACKERS {
        let plain = run(part, &samples, &framing, RATE_HZ).noise_variance;
        for factor in [2_f32.powi(-30), 2_f32.powi(40)] {
            let found = run(part, &scaled(&samples, factor), &framing, RATE_HZ).noise_variance;
            assert!(
                found == &plain * (factor * factor),
                "{part:?} times {factor}"
            );
        }
    }
}
