//! Voice activity, from the envelope of a signal in steps of 4 ms.

use std::ops::Range;

use garchkit_simd::{dispatch, level};

use super::layout::Layout;
use crate::vector::{dot, sum, sum_pairs};

/// A burst of at most this many steps is not speech.
const LONGEST_CLICK: usize = 4;
/// A pause of at most this many steps belongs to the speech around it.
const LONGEST_JOINED_PAUSE: usize = 50;

pub struct Activity {
    /// Whether each step holds speech.
    pub speech: Vec<bool>,
    /// ln(power / threshold) of each step of speech over the threshold, and 0 elsewhere.
    pub log_envelope: Vec<f32>,
}

impl Activity {
    pub fn new(buffer: &[f32], layout: Layout) -> Self {
        let step = layout.step() as usize;
        let mut power = vec![0.0; layout.steps() as usize];
        dispatch!(level(), simd => {
            for (power, samples) in power.iter_mut().zip(buffer.chunks_exact(step)) {
                *power = dot(simd, samples, samples) / step as f32;
            }
        });
        let mean_power = sum(&power) / power.len() as f64;
        let floor = 1e-4 * power.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        power.iter_mut().for_each(|power| *power = power.max(floor));
        let threshold = noise_threshold(&power, mean_power);

        let mut envelope = speech_power(&power, threshold, floor);
        soften_edges(&mut envelope);
        let threshold = if threshold > 0.0 && power.iter().any(|&power| power > threshold) {
            threshold
        } else {
            floor
        };
        let log_ratio = |&power: &f32| {
            if power > threshold {
                (power / threshold).ln()
            } else {
                0.0
            }
        };
        Self {
            speech: envelope.iter().map(|&power| power > 0.0).collect(),
            log_envelope: envelope.iter().map(log_ratio).collect(),
        }
    }
}

/// The longest runs of true flags.
pub fn runs(flags: impl IntoIterator<Item = bool>) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (index, _) in flags.into_iter().enumerate().filter(|&(_, flag)| flag) {
        match runs.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

/// The mean of `term` over the powers that are `chosen`, if any is.
#[inline(always)]
fn mean_where(
    power: &[f32],
    chosen: impl Fn(f64) -> bool,
    term: impl Fn(f64) -> f64,
) -> Option<f64> {
    let count = sum_pairs(power, power, |x, _| if chosen(x) { 1.0 } else { 0.0 });
    (count > 0.0)
        .then(|| sum_pairs(power, power, |x, _| if chosen(x) { term(x) } else { 0.0 }) / count)
}

/// Moves the threshold twelve times to two deviations over the mean of the powers under it.
fn noise_threshold(power: &[f32], start: f64) -> f32 {
    (0..12).fold(start, |threshold, _| {
        let mean = mean_where(power, |x| x <= threshold, |x| x).unwrap_or(0.0);
        let variance = mean_where(power, |x| x <= threshold, |x| (x - mean).powi(2)).unwrap_or(0.0);
        1.001 * (mean + 2.0 * variance.sqrt())
    }) as f32
}

/// The power of the steps with speech, `floor` in the short pauses between them, and 0 elsewhere.
fn speech_power(power: &[f32], threshold: f32, floor: f32) -> Vec<f32> {
    let speech_level = mean_where(power, |x| x > threshold.into(), |x| x).unwrap_or(0.0);
    let noise_level = mean_where(power, |x| x <= threshold.into(), |x| x).unwrap_or(1.0);
    let inner = 1..power.len() - 1;
    let mut bursts = runs((0..power.len()).map(|n| inner.contains(&n) && power[n] > threshold));
    bursts.retain(|burst| {
        let is_faint = speech_level >= 1000.0 * noise_level
            && sum(&power[burst.clone()]) < 3.0 * f64::from(threshold) * burst.len() as f64;
        burst.len() > LONGEST_CLICK && !is_faint
    });
    if bursts.is_empty() {
        bursts.push(inner);
    }

    let mut envelope = vec![0.0; power.len()];
    for burst in &bursts {
        envelope[burst.clone()].copy_from_slice(&power[burst.clone()]);
    }
    for [before, after] in bursts.array_windows() {
        if after.start - before.end <= LONGEST_JOINED_PAUSE {
            envelope[before.end..after.start].fill(floor);
        }
    }
    envelope
}

/// Gives each stretch of speech a rise and a fall of two steps.
fn soften_edges(envelope: &mut [f32]) {
    let mut n = 3;
    while n < envelope.len() - 2 {
        if envelope[n] > 0.0 && envelope[n - 2] <= 0.0 {
            (envelope[n - 2], envelope[n - 1]) = (0.1 * envelope[n], 0.3 * envelope[n]);
            n += 1;
        }
        if envelope[n] <= 0.0 && envelope[n - 1] > 0.0 {
            (envelope[n], envelope[n + 1]) = (0.3 * envelope[n - 1], 0.1 * envelope[n - 1]);
            n += 3;
        }
        n += 1;
    }
}
