//! The polyphase resampler that belongs to STOI's definition in `pystoi`: Octave's `resample`.
//!
//! STOI's top band reaches into the filter's transition, so another filter gives another score.

use std::f64::consts::PI;

use garchkit_simd::{LANES, dispatch, level};

use crate::vector::dot;

const REJECTION_DB: f64 = 60.0;
/// The width of the transition, as a part of the cutoff frequency.
const ROLL_OFF: f64 = 0.1;

/// Converts by the ratio `up / down`, with a Kaiser-windowed sinc and no delay.
pub(crate) struct Resampler {
    up: usize,
    down: usize,
    /// How many input samples before an output's position its taps begin.
    reach: usize,
    /// One row of taps for each of the `up` phases, padded with zeros to whole vectors.
    taps: Vec<f32>,
}

impl Resampler {
    pub fn new(from_hz: u32, to_hz: u32) -> Self {
        let divisor = greatest_common_divisor(from_hz, to_hz);
        let (up, down) = ((to_hz / divisor) as usize, (from_hz / divisor) as usize);
        if up == down {
            return Self {
                up,
                down,
                reach: 0,
                taps: Vec::new(),
            };
        }
        let response = half_response(0.5 / up.max(down) as f64);
        let gain = up as f64 / (2.0 * response.iter().sum::<f64>() - response[0]);
        let reach = (response.len() - 1) / up;
        let row_len = (2 * reach + 2).next_multiple_of(LANES);
        let tap = |phase: usize, index: usize| {
            let distance = (phase + reach * up).abs_diff(index * up);
            response
                .get(distance)
                .map_or(0.0, |value| (value * gain) as f32)
        };
        let taps = (0..up * row_len)
            .map(|i| tap(i / row_len, i % row_len))
            .collect();
        Self {
            up,
            down,
            reach,
            taps,
        }
    }

    /// How many samples `len` become.
    pub fn converted_len(&self, len: usize) -> usize {
        (len as u64 * self.up as u64).div_ceil(self.down as u64) as usize
    }

    /// The samples at the new rate, times `gain`.
    pub fn convert(&self, samples: &[f32], gain: f32) -> Vec<f32> {
        let scaled = samples.iter().map(|sample| sample * gain);
        if self.up == self.down {
            return scaled.collect();
        }
        let row_len = self.taps.len() / self.up;
        let mut padded = Vec::with_capacity(self.reach + samples.len() + row_len);
        padded.resize(self.reach, 0.0);
        padded.extend(scaled);
        padded.resize(padded.len() + row_len, 0.0);

        let mut output = vec![0.0; self.converted_len(samples.len())];
        let (whole_step, phase_step) = (self.down / self.up, self.down % self.up);
        let (mut position, mut phase) = (0, 0);
        dispatch!(level(), simd => {
            for sample in &mut output {
                let taps = &self.taps[phase * row_len..][..row_len];
                *sample = dot(simd, taps, &padded[position..][..row_len]);
                position += whole_step;
                phase += phase_step;
                if phase >= self.up {
                    phase -= self.up;
                    position += 1;
                }
            }
        });
        output
    }
}

/// The centre tap and one side of a low-pass filter, up to a factor. `cutoff` is in cycles per
/// sample; the length and the window's shape follow Kaiser's formulas.
fn half_response(cutoff: f64) -> Vec<f64> {
    let half_len = ((REJECTION_DB - 8.0) / (28.714 * ROLL_OFF * cutoff)).ceil();
    let beta = 0.1102 * (REJECTION_DB - 8.7);
    let tap = |t: f64| {
        let angle = 2.0 * PI * cutoff * t;
        let sinc = if t == 0.0 { 1.0 } else { angle.sin() / angle };
        sinc * bessel_i0(beta * (1.0 - (t / half_len).powi(2)).sqrt())
    };
    (0..=half_len as usize).map(|t| tap(t as f64)).collect()
}

/// I₀(x) = Σ (x²/4)ᵏ / (k!)², to 1e-11 relative for x up to 6.
fn bessel_i0(x: f64) -> f64 {
    (1..=15).rev().fold(1.0, |tail, k| {
        1.0 + tail * (x * x) * (0.25 / f64::from(k * k))
    })
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}
