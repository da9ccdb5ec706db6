//! The listening level, and the filters before the perceptual model and the time alignment.

use garchkit_simd::{F32s, LANES, dispatch, level, prelude::*, splat};
use num_complex::Complex32;

use super::{
    layout::Layout,
    mode::Mode,
    tables::{self, Biquad, Curve},
};
use crate::{
    spectrum::Transform,
    vector::{energy, sum},
};

/// The mean power in the level band that stands for 79 dB SPL.
const LISTENING_POWER: f64 = 1e7;
/// Under this power in the level band, a full-scale signal holds only rounding noise there.
const SILENT_POWER: f64 = 1e-12;

/// The buffer that the perceptual model hears: full-scale `samples` at the listening level, through
/// the handset or the headphones. The level is a mean over the `longer` signal of the pair. `None`
/// if they hold nothing in the level band.
pub fn as_heard(samples: &[f32], layout: Layout, longer: Layout, mode: Mode) -> Option<Vec<f32>> {
    let padded_count = layout.padded_count() as usize;
    let fft_len = padded_count.next_power_of_two();
    let bin_hz = f64::from(layout.rate_hz) / fft_len as f64;
    let mut transform = Transform::new(fft_len);
    transform.forward(samples.iter().copied());
    let spectrum = (mode == Mode::Narrowband).then(|| transform.bins.clone());

    shape(
        &mut transform.bins,
        bin_hz,
        tables::LEVEL_BAND,
        1.0 / fft_len as f64,
    );
    let power = energy(&transform.inverse()[..padded_count]) / longer.padded_count() as f64;
    if power < SILENT_POWER {
        return None;
    }
    let gain = (LISTENING_POWER / power).sqrt();

    let mut heard = vec![0.0; layout.buffer_len() as usize];
    if let Some(spectrum) = spectrum {
        transform.bins = spectrum;
        shape(
            &mut transform.bins,
            bin_hz,
            tables::HANDSET,
            gain / fft_len as f64,
        );
        heard[layout.padded_samples()].copy_from_slice(&transform.inverse()[..padded_count]);
    } else {
        let heard = &mut heard[layout.samples()];
        for (heard, sample) in heard.iter_mut().zip(samples) {
            *heard = sample * gain as f32;
        }
        fade_ends(heard, 16, 1.0);
        run_cascade(heard, &[tables::HEADPHONES]);
    }
    Some(heard)
}

/// The buffer in which voice activity and delays are measured.
pub fn for_alignment(heard: &[f32], layout: Layout) -> Vec<f32> {
    let mut buffer = heard.to_vec();
    let samples = &mut buffer[layout.samples()];
    // The standard's mean counts the margins too.
    let mean = (sum(samples) / layout.len() as f64) as f32;
    samples.iter_mut().for_each(|sample| *sample -= mean);
    fade_ends(samples, layout.step() as usize, 0.5);
    let sections = match layout.rate_hz {
        8_000 => tables::ALIGNMENT_FILTER_8K,
        _ => tables::ALIGNMENT_FILTER_16K,
    };
    run_cascade(
        &mut buffer[layout.samples().start..layout.len() as usize],
        sections,
    );
    buffer
}

/// Multiplies the bins by `curve` and by `gain`.
fn shape(bins: &mut [Complex32], bin_hz: f64, curve: &Curve, gain: f64) {
    let amplitude = |db: f64| 10f64.powf(db / 20.0);
    let bin_count = bins.len();
    let bin_from = |hz: f64| ((hz / bin_hz).ceil() as usize).min(bin_count);
    bins[..bin_from(curve[0].0)].fill(Complex32::ZERO);
    bins[bin_from(curve[curve.len() - 1].0)..].fill(Complex32::ZERO);
    for &[(low_hz, low_db), (high_hz, high_db)] in curve.array_windows() {
        // A straight line in dB is a geometric series in amplitude.
        let db_per_hz = (high_db - low_db) / (high_hz - low_hz);
        let first = bin_from(low_hz);
        let mut factor = gain * amplitude(low_db + db_per_hz * (first as f64 * bin_hz - low_hz));
        let ratio = amplitude(db_per_hz * bin_hz);
        for bin in &mut bins[first..bin_from(high_hz)] {
            *bin *= factor as f32;
            factor *= ratio;
        }
    }
}

/// Multiplies the k-th sample from each end by (k + `offset`) / `len`.
fn fade_ends(samples: &mut [f32], len: usize, offset: f32) {
    let last = samples.len() - 1;
    for k in 0..len {
        let factor = (k as f32 + offset) / len as f32;
        samples[k] *= factor;
        samples[last - k] *= factor;
    }
}

/// Filters in place through up to [`LANES`] sections, from rest.
///
/// Each lane runs one section, in transposed direct form II, a sample behind the lane before it. So
/// the whole cascade costs one vector step a sample.
fn run_cascade(samples: &mut [f32], sections: &[Biquad]) {
    const PASS: Biquad = [1.0, 0.0, 0.0, 0.0, 0.0];
    const LAG: usize = LANES - 1;
    /// State is cleared below this size, this often, so that it never decays into slow denormals.
    const NEGLIGIBLE: f32 = 1e-9;
    const CLEARING_PERIOD: usize = 32;

    let coefficient = |index: usize| -> [f32; LANES] {
        std::array::from_fn(|lane| sections.get(lane).unwrap_or(&PASS)[index])
    };
    let coefficients = [0, 1, 2, 3, 4].map(coefficient);
    dispatch!(level(), simd => {
        let [b0, b1, b2, a1, a2] = coefficients.map(|lanes| F32s::load_array(simd, lanes));
        let zero = splat(simd, 0.0);
        let (mut output, mut near, mut far) = (zero, zero, zero);
        for n in 0..samples.len() + LAG {
            let input = output.shift_elements_right::<1>(samples.get(n).copied().unwrap_or(0.0));
            output = b0.mul_add(input, near);
            near = (-a1).mul_add(output, b1.mul_add(input, far));
            far = (-a2).mul_add(output, b2 * input);
            if n >= LAG {
                samples[n - LAG] = output[LAG];
            }
            if n % CLEARING_PERIOD == 0 {
                let at_rest = (near.abs() + far.abs()).simd_lt(NEGLIGIBLE);
                (near, far) = (at_rest.select(zero, near), at_rest.select(zero, far));
            }
        }
    });
}
