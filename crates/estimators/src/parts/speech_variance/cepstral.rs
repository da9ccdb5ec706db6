//! Selective cepstro-temporal smoothing: Breithaupt, Gerkmann and Martin (2008).
//!
//! The maximum-likelihood estimate of λ is smoothed over time in the cepstrum. The quefrencies q of
//! the spectral envelope and of the pitch are smoothed little, and the rest, which hold the random
//! peaks that are heard as musical noise, much.
//!
//! ```text
//! cepstrum   c(q, t) = IDFT{ln(σ²·max{γ − 1, ξml,min})}
//! retention  α(q, t) = αpitch within Δq of the pitch, and β·α(q, t−1) + (1 − β)·ᾱ(q) elsewhere
//! smoothing  c̄(q, t) = α(q, t)·c̄(q, t−1) + (1 − α(q, t))·c(q, t)
//! estimate   ξ(t)    = max{exp(κ + DFT{c̄})/σ², ξmin}
//! ```
//!
//! The pitch is the highest peak of c after a low-pass filter along q. A frame has one if that peak
//! passes a threshold and c(1) > 0, which is to say that the spectrum falls. κ corrects the bias that
//! comes of averaging logarithms.

use std::{f32::consts::TAU, ops::Range};

use garchkit_simd::{Aligned, blocks, dispatch, exp, level, ln, load, prelude::*, store};
use garchkit_stft::CosineTransform;

use crate::{
    about::About,
    frame::Frame,
    grid::Grid,
    knowledge::ParameterSource,
    limits::MAX_RATIO,
    parts::{
        contract::{Gain, Setup, SpeechVariance, SpeechVariancePart},
        estimates::Estimates,
        presence::logistic,
    },
    recipe::{Coefficient, Scale},
    settings::Setting,
    vector::blend,
};

/// ξml,min: −30 dB.
const LEAST_LIKELY_XI: f32 = 1e-3;
/// κ: half of Euler's constant.
const LOG_BIAS: f32 = 0.5 * 0.577_215_7;
/// ᾱ up to each quefrency, in seconds. At 16 kHz these are q = 0 to 2, 3 to 19, and the rest.
const RESTING_RETENTIONS: [(f32, f32); 3] = [(0.16e-3, 0.5), (1.22e-3, 0.7), (f32::INFINITY, 0.97)];
/// αpitch.
const PITCH_RETENTION: f32 = 0.2;
/// β.
const RETENTION_MEMORY: f32 = 0.96;
const LOWEST_PITCH_HZ: f32 = 70.0;
const HIGHEST_PITCH_HZ: f32 = 300.0;
/// Δq is one period of this: two samples at 16 kHz.
const PITCH_WIDTH_HZ: f32 = 8_000.0;
/// The low-pass filter is a Hamming window one period of this long, run forwards and backwards.
const LOW_PASS_HZ: f32 = 2_000.0;
/// The threshold times the sample rate, to which the filtered cepstrum is inversely proportional.
const VOICING_THRESHOLD_HZ: f32 = 0.2 * 16_000.0;

const NOISE_FACTOR: Coefficient = Coefficient::new("noise_factor", Scale::Log, 0.0);

/// `cepstral`.
pub static PART: SpeechVariancePart = SpeechVariancePart {
    about: About {
        id: "cepstral",
        label: "Cepstral smoothing",
        citation: "Breithaupt, Gerkmann and Martin (2008)",
    },
    is_fitted: false,
    settings: |_| &[Setting::XiMin],
    coefficients: &[&[NOISE_FACTOR]],
    recipe: Some(include_str!("../../../recipes/cepstral.json")),
    presence: &logistic::PART,
    build: &|setup| Ok(Box::new(Cepstral::new(setup))),
};

/// The length of the DFT.
fn period(grid: Grid) -> f32 {
    2.0 * (grid.bins - 1) as f32
}

/// The quefrencies in a second: the sample rate, if the frame's length is even.
fn quefrency_rate_hz(grid: Grid) -> f32 {
    (period(grid) * grid.bin_hz).round()
}

#[derive(Clone)]
struct PitchDetector {
    /// The low-pass filter's response in each bin.
    response: Aligned<f32>,
    filtered: Aligned<f32>,
    candidates: Range<usize>,
    /// Δq.
    half_width: usize,
    threshold: f32,
}

impl PitchDetector {
    fn new(grid: Grid, transform: &mut CosineTransform) -> Self {
        let rate_hz = quefrency_rate_hz(grid);
        let samples = |frequency_hz: f32| (rate_hz / frequency_hz) as usize;
        let taps = samples(LOW_PASS_HZ).max(1);
        let hamming =
            |tap: usize| 0.54 - 0.46 * (TAU * tap as f32 / (taps - 1).max(1) as f32).cos();
        let window: Vec<f32> = (0..taps).map(hamming).collect();
        // Both passes together are the window's autocorrelation.
        let mut response = grid.filled(0.0);
        for (lag, sum) in response.iter_mut().enumerate().take(taps) {
            *sum = window.iter().zip(&window[lag..]).map(|(a, b)| a * b).sum();
        }
        transform.apply(&mut response);
        let at_0_hz = response[0];
        response.iter_mut().for_each(|gain| *gain /= at_0_hz);

        let half_width = samples(PITCH_WIDTH_HZ);
        let end = (samples(LOWEST_PITCH_HZ) + 1).min(grid.bins.saturating_sub(half_width));
        Self {
            response,
            filtered: grid.filled(0.0),
            candidates: samples(HIGHEST_PITCH_HZ).min(end)..end,
            half_width,
            threshold: VOICING_THRESHOLD_HZ / rate_hz,
        }
    }

    /// The quefrencies around the cepstrum's peak, if it passes the threshold. The transform of
    /// `log_spectrum` must be the cepstrum.
    fn peak(
        &mut self,
        log_spectrum: &[f32],
        transform: &mut CosineTransform,
    ) -> Option<Range<usize>> {
        dispatch!(level(), simd => for at in blocks(log_spectrum.len()) {
            store(load(simd, log_spectrum, at) * load(simd, &self.response, at), &mut self.filtered, at);
        });
        transform.apply(&mut self.filtered);
        let (mut pitch, mut highest) = (None, self.threshold);
        for (quefrency, &height) in self
            .candidates
            .clone()
            .zip(&self.filtered[self.candidates.clone()])
        {
            if height > highest {
                (pitch, highest) = (Some(quefrency), height);
            }
        }
        pitch.map(|pitch| pitch - self.half_width..pitch + self.half_width + 1)
    }
}

#[derive(Clone)]
struct Cepstral {
    bins: usize,
    xi_min: f32,
    noise_factor: Option<Aligned<f32>>,
    transform: CosineTransform,
    /// What makes the transform an inverse DFT.
    inverse_period: f32,
    pitch_detector: PitchDetector,
    /// ᾱ, αpitch and β, for the grid's hop.
    resting_retention: Aligned<f32>,
    pitch_retention: f32,
    retention_memory: f32,
    /// α.
    retention: Aligned<f32>,
    /// c̄, which starts as the first frame's c.
    smoothed: Aligned<f32>,
    has_started: bool,
    /// The frame's log spectrum, then c, then the smoothed log spectrum.
    work: Aligned<f32>,
}

impl Cepstral {
    fn new(setup: &Setup) -> Self {
        let (grid, knowledge) = (setup.grid, setup.knowledge);
        let mut transform = CosineTransform::new(grid.bins);
        let mut resting_retention = grid.filled(0.0);
        for (last_seconds, nominal) in RESTING_RETENTIONS.into_iter().rev() {
            let last = ((last_seconds * quefrency_rate_hz(grid)) as usize).min(grid.bins - 1);
            resting_retention[..=last].fill(grid.retention(nominal));
        }
        let is_blind = matches!(knowledge.parameters, ParameterSource::Blind);
        Self {
            bins: grid.bins,
            xi_min: knowledge.settings.xi_min(),
            noise_factor: is_blind.then(|| setup.curves.of(NOISE_FACTOR)),
            pitch_detector: PitchDetector::new(grid, &mut transform),
            transform,
            inverse_period: period(grid).recip(),
            retention: resting_retention.clone(),
            resting_retention,
            pitch_retention: grid.retention(PITCH_RETENTION),
            retention_memory: grid.retention(RETENTION_MEMORY),
            smoothed: grid.filled(0.0),
            has_started: false,
            work: grid.filled(0.0),
        }
    }

    /// Leaves c in `work`, and returns the quefrencies of the pitch.
    fn analyze(&mut self, Estimates { noise, gamma, .. }: &Estimates) -> Option<Range<usize>> {
        dispatch!(level(), simd => for at in blocks(gamma.len()) {
            let likeliest = load(simd, noise, at) * (load(simd, gamma, at) - 1.0).max(LEAST_LIKELY_XI);
            store(ln(likeliest) * self.inverse_period, &mut self.work, at);
        });
        let peak = self.pitch_detector.peak(&self.work, &mut self.transform);
        self.transform.apply(&mut self.work);
        peak.filter(|_| self.work[1] > 0.0)
    }

    /// Takes `work` from c to c̄.
    fn smooth(&mut self, pitch: Option<Range<usize>>) {
        if !std::mem::replace(&mut self.has_started, true) {
            self.smoothed.copy_from_slice(&self.work);
        }
        dispatch!(level(), simd => {
            for at in blocks(self.work.len()) {
                let (resting, last) = (load(simd, &self.resting_retention, at), load(simd, &self.retention, at));
                store(blend(resting, last, self.retention_memory), &mut self.retention, at);
            }
            self.retention[pitch.unwrap_or_default()].fill(self.pitch_retention);
            for at in blocks(self.work.len()) {
                let (newest, last) = (load(simd, &self.work, at), load(simd, &self.smoothed, at));
                let smoothed = blend(newest, last, load(simd, &self.retention, at));
                store(smoothed, &mut self.smoothed, at);
                store(smoothed, &mut self.work, at);
            }
        });
    }
}

impl SpeechVariance for Cepstral {
    fn noise_factor(&mut self, _: &Frame, _: &[f32]) -> Option<&[f32]> {
        self.noise_factor.as_deref()
    }

    fn estimate(&mut self, _: &Frame, _: &dyn Gain, estimates: &mut Estimates) {
        let pitch = self.analyze(estimates);
        self.smooth(pitch);
        self.transform.apply(&mut self.work);
        // The padding repeats the last bin, as the frame's does.
        let (spectrum, padding) = self.work.split_at_mut(self.bins);
        padding.fill(spectrum[self.bins - 1]);
        let Estimates {
            inverse_noise,
            predicted_xi,
            xi,
            ..
        } = estimates;
        dispatch!(level(), simd => for at in blocks(xi.len()) {
            let variance = exp(load(simd, &self.work, at) + LOG_BIAS);
            let ratio = (variance * load(simd, inverse_noise, at)).min(MAX_RATIO).max(self.xi_min);
            store(ratio, predicted_xi, at);
            store(ratio, xi, at);
        });
    }

    fn remember(&mut self, _: &Frame, _: &Estimates) {}

    fn reset(&mut self) {
        self.retention.copy_from_slice(&self.resting_retention);
        self.has_started = false;
    }
}
