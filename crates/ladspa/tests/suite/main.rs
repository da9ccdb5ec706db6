//! The plug-in, driven through its C interface as a host drives it.

#![allow(unsafe_code, reason = "a C interface")]

mod allocations;
mod host;

use garchkit_estimators::{DEFAULT_MAX_ATTENUATION_DB, Enhancer, Options};
use garchkit_ladspa::ladspa_descriptor;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use host::Host;

/// Noise with bursts of a tone, and a stretch of digital silence.
fn signal(frames: usize, seed: u64) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let sample = |index: usize| match index / 4_000 % 5 {
        1 => 0.3 * (0.2 * index as f32).sin() + random.random_range(-0.02..0.02),
        3 => 0.0,
        _ => random.random_range(-0.02..0.02),
    };
    (0..frames).map(sample).collect()
}

fn interleave(channels: &[Vec<f32>]) -> Vec<f32> {
    (0..channels[0].len())
        .flat_map(|index| channels.iter().map(move |channel| channel[index]))
        .collect()
}

#[test]
fn any_blocks_give_the_librarys_samples_with_no_allocation() {
    for (plugin, rate_hz) in [
        (0, 16_000),
        (0, 48_000),
        (1, 44_100),
        (1, 8_000),
        (2, 16_000),
    ] {
        let (channels, link_channels) = [(1, false), (2, false), (2, true)][plugin as usize];
        let input: Vec<_> = (0..channels)
            .map(|seed| signal(40_000, seed as u64))
            .collect();
        let mut expected = interleave(&input);
        let mut host = Host::of_plugin(plugin, rate_hz).unwrap();
        let mut outputs = Vec::new();
        for block_frames in [1, 160, 4_000, 40_000] {
            let mut buffers = input.clone();
            let count = allocations::during(|| {
                host.activate();
                host.run_in_place(&mut buffers, block_frames, DEFAULT_MAX_ATTENUATION_DB);
            });
            assert_eq!(count, 0);
            outputs.push(interleave(&buffers));
        }
        Enhancer::new(
            rate_hz,
            channels,
            &Options {
                link_channels,
                ..Options::default()
            },
        )
        .unwrap()
        .process(&mut expected);
        assert!(
            outputs.iter().all(|output| *output == expected),
            "{channels} channels at {rate_hz} Hz"
        );
    }
}

#[test]
fn at_zero_decibels_the_input_comes_back_after_the_reported_latency() {
    let input = signal(9_000, 1);
    let mut buffers = [input.clone()];
    let latency = Host::new(1, 48_000)
        .unwrap()
        .run_in_place(&mut buffers, 480, 0.0) as usize;
    assert!((1..=48 * 48).contains(&latency));
    assert!(
        input
            .iter()
            .zip(&buffers[0][latency..])
            .all(|(x, y)| (x - y).abs() < 1e-6)
    );
}

#[test]
fn wild_controls_and_samples_leave_the_output_finite() {
    let mut host = Host::new(2, 16_000).unwrap();
    for wild in [
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::MAX,
        -5.0,
        1e11,
        1e-42,
    ] {
        let mut buffers = [signal(8_000, 1), vec![wild; 8_000]];
        buffers[0][700] = wild;
        assert_eq!(
            allocations::during(|| _ = host.run_in_place(&mut buffers, 256, wild)),
            0
        );
        assert!(
            buffers.iter().flatten().all(|sample| sample.is_finite()),
            "{wild}"
        );
    }
}

#[test]
fn unconnected_ports_and_empty_blocks_are_harmless() {
    let mut host = Host::new(2, 16_000).unwrap();
    host.run_unconnected(5_000);
    host.run_unconnected(0);
    let mut buffers = [vec![0.0; 2_000], vec![0.0; 2_000]];
    host.run_in_place(&mut buffers, 2_000, 20.0);
    assert!(buffers.iter().flatten().all(|&sample| sample == 0.0));
}

#[test]
fn an_absurd_rate_and_a_fourth_plugin_are_null() {
    assert!(Host::new(1, 0).is_none() && Host::new(2, u32::MAX).is_none());
    assert!(ladspa_descriptor(3).is_none());
}
