//! Random changes that make an hour of recordings stand for many more.

use std::{f32::consts::PI, sync::LazyLock};

use garchkit_simd::{Aligned, LANES, aligned, dispatch, level, load, prelude::*};
use rand::prelude::*;
use realfft::RealFftPlanner;

use super::{RATE_HZ, Random, from_db};

pub fn mean_square(samples: &[f32]) -> f32 {
    let samples = ndarray::aview1(samples);
    samples.dot(&samples) / samples.len().max(1) as f32
}

const PHASE_BITS: u32 = 8;

/// A Hann-windowed sinc of sixteen taps, for each fraction of a sample.
static SINC: LazyLock<Aligned<f32>> = LazyLock::new(|| {
    aligned((0..LANES << PHASE_BITS).map(|index| {
        let x = (index % LANES) as f32 - 7.0 - (index / LANES) as f32 / (1 << PHASE_BITS) as f32;
        let sinc = if x == 0.0 {
            1.0
        } else {
            (PI * x).sin() / (PI * x)
        };
        sinc * (PI * x / 16.0).cos().powi(2)
    }))
});

/// `len` samples from a random place in `recording`, played at `speed` and looped if need be.
pub fn excerpt(recording: &[f32], len: usize, speed: f32, random: &mut Random) -> Vec<f32> {
    // Positions are in samples, with 32 bits of fraction.
    let step = (f64::from(speed) * 2_f64.powi(32)) as u64;
    let usable = (recording.len() - LANES) as u64;
    let latest_start = usable
        .checked_sub(((len as u64 * step) >> 32) + 1)
        .unwrap_or(usable - 1);
    let mut position = random.random_range(0..=latest_start) << 32;
    let (mut samples, sinc) = (vec![0.0; len], &SINC[..]);
    dispatch!(level(), simd => for sample in &mut samples {
        let taps = load(simd, sinc, (position as u32 >> (32 - PHASE_BITS)) as usize * LANES);
        *sample = (load(simd, recording, (position >> 32) as usize) * taps).reduce_sum();
        position += step;
        if position >> 32 >= usable {
            position -= usable << 32;
        }
    });
    samples
}

/// A speed within a factor of `widest` of 1, and exactly 1 a quarter of the time.
pub fn random_speed(widest: f32, random: &mut Random) -> f32 {
    if random.random_bool(0.25) {
        1.0
    } else {
        widest.powf(random.random_range(-1.0..1.0))
    }
}

/// White noise at unit power. A frame's worth of uniform samples has Gaussian coefficients.
pub fn white_noise(len: usize, random: &mut Random) -> Vec<f32> {
    let mut draws = vec![0_i16; len];
    random.fill(&mut draws[..]);
    draws
        .iter()
        .map(|&draw| f32::from(draw) * (3_f32.sqrt() / 32_768.0))
        .collect()
}

/// Adds a diffuse tail that falls by 60 dB in `decay_seconds`, at `tail_db` against the direct sound.
pub fn reverberate(samples: &mut Vec<f32>, decay_seconds: f32, tail_db: f32, random: &mut Random) {
    let (len, tail_len) = (samples.len(), (decay_seconds * RATE_HZ as f32) as usize);
    let mut response = white_noise(tail_len, random);
    let (mut envelope, decay) = (1.0, from_db(-60.0 / tail_len as f32));
    for tap in &mut response {
        *tap *= envelope;
        envelope *= decay;
    }
    let scale = from_db(tail_db) / (mean_square(&response) * tail_len as f32).sqrt();
    response.iter_mut().for_each(|tap| *tap *= scale);
    response[0] = 1.0;

    thread_local!(static PLANNER: std::cell::RefCell<RealFftPlanner<f32>> = RealFftPlanner::new().into());
    let size = (len + tail_len).next_power_of_two();
    let (forward, inverse) = PLANNER.with_borrow_mut(|planner| {
        (
            planner.plan_fft_forward(size),
            planner.plan_fft_inverse(size),
        )
    });
    let [mut spectrum, transfer] = [&mut *samples, &mut response].map(|signal| {
        signal.resize(size, 0.0);
        let mut spectrum = forward.make_output_vec();
        forward
            .process(signal, &mut spectrum)
            .expect("the lengths match the plan");
        spectrum
    });
    spectrum
        .iter_mut()
        .zip(transfer)
        .for_each(|(x, h)| *x *= h / size as f32);
    inverse
        .process(&mut spectrum, samples)
        .expect("the product of real signals' spectra is one too");
    samples.truncate(len);
}

/// A smooth random curve over `positions` from 0 to 1: a sum of `terms` cosines, in dB.
pub fn smooth_curve_db(
    positions: &[f32],
    terms: usize,
    deviation_db: f32,
    random: &mut Random,
) -> Vec<f32> {
    let mut curve = vec![0.0; positions.len()];
    for term in 1..=terms {
        let amplitude = random.random_range(-2.0..2.0) * deviation_db / (term as f32).sqrt();
        let phase = if term == 1 {
            0.0
        } else {
            random.random_range(0.0..PI)
        };
        for (value, position) in curve.iter_mut().zip(positions) {
            *value += amplitude * (PI * term as f32 * position + phase).cos();
        }
    }
    curve
}

/// A gain for each of `frames` frames: steady, drifting, pulsing, or switching on or off.
pub fn envelope(frames: usize, random: &mut Random) -> Vec<f32> {
    let times: Vec<f32> = (0..frames)
        .map(|frame| frame as f32 / frames as f32)
        .collect();
    let curve_db = match random.random_range(0..20) {
        0..=2 => smooth_curve_db(&times, random.random_range(1..10), 3.0, random),
        3..=4 => {
            let (when, before_db) = (
                random.random_range(0.1..0.9),
                random.random_range(-30.0..20.0),
            );
            times
                .iter()
                .map(|&time| if time < when { before_db } else { 0.0 })
                .collect()
        }
        5 => {
            let (fall_db, mut level_db) = (random.random_range(0.7..5.0), -30_f32);
            let mut strike = |_| {
                let struck = random
                    .random_bool(0.02)
                    .then(|| random.random_range(-10.0..0.0));
                level_db = struck.unwrap_or((level_db - fall_db).max(-40.0));
                level_db
            };
            times.iter().map(&mut strike).collect()
        }
        _ => vec![0.0; frames],
    };
    curve_db.into_iter().map(from_db).collect()
}
