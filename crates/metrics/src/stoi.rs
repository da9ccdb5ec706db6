//! STOI (Taal, Hendriks, Heusdens and Jensen, 2011) and ESTOI (Jensen and Taal, 2016), in the form
//! that `pystoi` computes.

use std::{array, f32::consts::TAU};

use garchkit_simd::{F32s, LANES, dispatch, level, load, prelude::*, splat};

use crate::{
    Error,
    resample::Resampler,
    settings::power_ratio_below,
    signal::Signal,
    spectrum::{Transform, power},
    vector::dot,
};

const RATE_HZ: u32 = 10_000;
const FRAME_LEN: usize = 256;
const HOP: usize = FRAME_LEN / 2;
const FFT_LEN: usize = 512;
/// One-third-octave bands, from [`LOWEST_CENTRE_HZ`] up.
const BANDS: usize = 15;
const LOWEST_CENTRE_HZ: f64 = 150.0;
/// Correlations are taken over segments of this many frames (384 ms).
const SEGMENT_FRAMES: usize = 30;
/// The speech that one segment needs: joining the frames with speech loses one.
const MINIMUM_SECONDS: f64 = ((SEGMENT_FRAMES + 2) * HOP) as f64 / RATE_HZ as f64;
/// Frames further than this under the loudest clean frame are left out.
const SPEECH_RANGE_DB: f64 = 40.0;
/// 1 + 10^(15/20): bounds the signal-to-distortion ratio of a band from below at −15 dB.
const CLIP_FACTOR: f32 = 6.623_413;
/// Added to a norm before dividing by it, so that a silent band correlates with nothing.
const NORM_GUARD: f32 = f64::EPSILON as f32;

/// The magnitude in each band and frame, for the frames with speech.
pub(crate) struct Envelopes {
    /// Each band's row ends in zeros, so that a vector can be loaded from every frame.
    bands: [Vec<f32>; BANDS],
    frames: usize,
}

/// The clean side of STOI and ESTOI.
pub(crate) struct Reference {
    resampler: Resampler,
    /// Where each frame with speech starts, at [`RATE_HZ`].
    speech_starts: Vec<usize>,
    envelopes: Envelopes,
}

impl Reference {
    pub fn new(clean: &Signal) -> Result<Self, Error> {
        clean.require_seconds(MINIMUM_SECONDS)?;
        clean.require_sound()?;
        let resampler = Resampler::new(clean.rate_hz, RATE_HZ);
        let samples = resampler.convert(&clean.samples, clean.full_scale_gain());
        let speech_starts = speech_starts(&samples);
        if speech_starts.len() <= SEGMENT_FRAMES {
            return Err(Error::TooLittleSpeech {
                minimum_seconds: MINIMUM_SECONDS,
            });
        }
        let envelopes = envelopes(&samples, &speech_starts);
        Ok(Self {
            resampler,
            speech_starts,
            envelopes,
        })
    }

    /// The envelopes of a processed signal, which both measures take.
    pub fn envelopes_of(&self, processed: &Signal) -> Result<Envelopes, Error> {
        processed.require_sound()?;
        let samples = self
            .resampler
            .convert(&processed.samples, processed.full_scale_gain());
        Ok(envelopes(&samples, &self.speech_starts))
    }

    pub fn stoi(&self, processed: &Envelopes) -> f64 {
        self.mean_over_segments(|first| {
            dispatch!(level(), simd => {
                band_correlation(simd, &self.envelopes, processed, first).to_array()
            })
        })
    }

    pub fn estoi(&self, processed: &Envelopes) -> f64 {
        self.mean_over_segments(|first| {
            dispatch!(level(), simd => {
                spectral_correlation(simd, &self.envelopes, processed, first).to_array()
            })
        })
    }

    /// `scores` gives the values of [`LANES`] successive segments, from the given one.
    fn mean_over_segments(&self, scores: impl Fn(usize) -> [f32; LANES]) -> f64 {
        let segments = self.envelopes.frames - SEGMENT_FRAMES + 1;
        let scores = (0..segments).step_by(LANES).flat_map(scores).take(segments);
        (scores.map(f64::from).sum::<f64>() / segments as f64).min(1.0)
    }
}

/// MATLAB's `hanning`, which leaves out the two zeros.
fn window() -> [f32; FRAME_LEN] {
    array::from_fn(|n| 0.5 - 0.5 * (TAU * (n + 1) as f32 / (FRAME_LEN + 1) as f32).cos())
}

fn speech_starts(samples: &[f32]) -> Vec<usize> {
    let window = window();
    let starts = (0..samples.len().saturating_sub(FRAME_LEN)).step_by(HOP);
    let mut energies = Vec::with_capacity(starts.len());
    dispatch!(level(), simd => {
        for start in starts.clone() {
            let samples = &samples[start..][..FRAME_LEN];
            let frame: [f32; FRAME_LEN] = array::from_fn(|n| samples[n] * window[n]);
            energies.push(dot(simd, &frame, &frame));
        }
    });
    let loudest = energies.iter().copied().fold(0.0, f32::max);
    let threshold = loudest * power_ratio_below(SPEECH_RANGE_DB) as f32;
    starts
        .zip(energies)
        .filter(|&(_, energy)| energy > threshold)
        .map(|(start, _)| start)
        .collect()
}

/// Joins the frames with speech by overlap-add, and analyses the result.
fn envelopes(samples: &[f32], speech_starts: &[usize]) -> Envelopes {
    let window = window();
    let edges: [usize; BANDS + 1] = array::from_fn(|band| {
        let edge_hz = LOWEST_CENTRE_HZ * ((band as f64 - 0.5) / 3.0).exp2();
        (edge_hz * FFT_LEN as f64 / f64::from(RATE_HZ)).round() as usize
    });
    let frames = speech_starts.len() - 1;
    let mut bands: [Vec<f32>; BANDS] = array::from_fn(|_| vec![0.0; frames + LANES]);
    let mut transform = Transform::new(FFT_LEN);
    // The joined signal, from the start of the frame that the next addition completes.
    let mut joined = [0.0; FRAME_LEN + HOP];
    dispatch!(level(), _simd => {
        for (index, &start) in speech_starts.iter().enumerate() {
            for ((sum, sample), w) in joined[HOP..].iter_mut().zip(&samples[start..]).zip(&window) {
                *sum += sample * w;
            }
            if let Some(frame) = index.checked_sub(1) {
                let bins = transform.windowed(&joined, &window);
                for (band, edges) in bands.iter_mut().zip(edges.windows(2)) {
                    band[frame] = power(&bins[edges[0]..edges[1]]).sqrt();
                }
            }
            joined.copy_within(HOP.., 0);
            joined[FRAME_LEN..].fill(0.0);
        }
    });
    Envelopes { bands, frames }
}

/// One band over one segment; each lane is another segment, from `first` on.
#[inline(always)]
fn segment<S: Simd>(simd: S, band: &[f32], first: usize) -> [F32s<S>; SEGMENT_FRAMES] {
    let mut values = [splat(simd, 0.0); SEGMENT_FRAMES];
    for (frame, value) in values.iter_mut().enumerate() {
        *value = load(simd, band, first + frame);
    }
    values
}

#[inline(always)]
fn inner_product<S: Simd>(simd: S, left: &[F32s<S>], right: &[F32s<S>]) -> F32s<S> {
    let mut sum = splat(simd, 0.0);
    for (&left, &right) in left.iter().zip(right) {
        sum = left.mul_add(right, sum);
    }
    sum
}

#[inline(always)]
fn guarded_norm<S: Simd>(simd: S, values: &[F32s<S>]) -> F32s<S> {
    inner_product(simd, values, values).sqrt() + NORM_GUARD
}

/// Gives `values` zero mean and unit norm.
#[inline(always)]
fn standardize<S: Simd>(simd: S, values: &mut [F32s<S>]) {
    let mut sum = splat(simd, 0.0);
    for &value in &*values {
        sum += value;
    }
    let mean = sum / values.len() as f32;
    for value in &mut *values {
        *value -= mean;
    }
    let scale = splat(simd, 1.0) / guarded_norm(simd, values);
    for value in values {
        *value *= scale;
    }
}

/// STOI of each segment: the mean over the bands of the correlation in time between the clean
/// envelope and the processed one, scaled to it and clipped.
#[inline(always)]
fn band_correlation<S: Simd>(
    simd: S,
    clean: &Envelopes,
    processed: &Envelopes,
    first: usize,
) -> F32s<S> {
    let mut sum = splat(simd, 0.0);
    for (clean, processed) in clean.bands.iter().zip(&processed.bands) {
        let (mut x, mut y) = (segment(simd, clean, first), segment(simd, processed, first));
        let scale = guarded_norm(simd, &x) / guarded_norm(simd, &y);
        for (y, &x) in y.iter_mut().zip(&x) {
            *y = (*y * scale).min(x * CLIP_FACTOR);
        }
        standardize(simd, &mut x);
        standardize(simd, &mut y);
        sum += inner_product(simd, &x, &y);
    }
    sum / BANDS as f32
}

/// ESTOI of each segment: the mean over the frames of the correlation across the bands, once each
/// band is standardised in time.
#[inline(always)]
fn spectral_correlation<S: Simd>(
    simd: S,
    clean: &Envelopes,
    processed: &Envelopes,
    first: usize,
) -> F32s<S> {
    let mut sum = splat(simd, 0.0);
    let mut spectra = [[[sum; BANDS]; SEGMENT_FRAMES]; 2];
    for (spectra, envelopes) in spectra.iter_mut().zip([clean, processed]) {
        for (band, envelope) in envelopes.bands.iter().enumerate() {
            let mut values = segment(simd, envelope, first);
            standardize(simd, &mut values);
            for (spectrum, value) in spectra.iter_mut().zip(values) {
                spectrum[band] = value;
            }
        }
        for spectrum in spectra {
            standardize(simd, spectrum);
        }
    }
    for (x, y) in spectra[0].iter().zip(&spectra[1]) {
        sum += inner_product(simd, x, y);
    }
    sum / SEGMENT_FRAMES as f32
}
