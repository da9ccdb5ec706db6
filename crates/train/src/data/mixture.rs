//! Makes a random noisy utterance, and what the enhancer would measure of it.

use garchkit_estimators::{
    Frame, Grid, OPENING_SECONDS, enhancer_framing,
    steered::{FEATURES, Heard, Listener, NETWORK_BINS},
};
use garchkit_simd::{Aligned, LANES, dispatch, level, padded};
use garchkit_stft::{Analyzer, Complex32, Framing};
use rand::prelude::*;
use rayon::prelude::*;

use super::{
    Corpus, RATE_HZ, Random,
    crowd::crowd,
    effects::{envelope, random_speed, reverberate, smooth_curve_db, white_noise},
    excerpt, from_db, mean_square, random,
};

/// Frames in a mixture: 2.8 s.
pub const FRAMES: usize = 176;
/// Values in a frame's row: the bins, and zeros up to a whole vector.
pub const ROW: usize = NETWORK_BINS.next_multiple_of(LANES);

const CROWDS: u64 = 160;
const CROWD_SAMPLES: usize = 6 * RATE_HZ as usize;

/// Scaled so that the speech has unit mean power. Each real field is frames × [`ROW`].
pub struct Mixture {
    /// Y, frames × bins.
    pub noisy: Spectrogram,
    /// Whether the enhancer hears the opening first, as for a file, or starts as when live.
    pub is_primed: bool,
    /// |Y|².
    pub noisy_power: Aligned<f32>,
    /// |X|².
    pub clean_power: Aligned<f32>,
    /// 1 − cos of the angle between X and Y.
    pub phase_error: Aligned<f32>,
    /// The tracked σ².
    pub noise_variance: Aligned<f32>,
    /// The network's inputs, frames × [`FEATURES`].
    pub features: Aligned<f32>,
}

impl Mixture {
    pub fn new() -> Self {
        let rows = || padded(FRAMES * ROW);
        Self {
            noisy: Vec::new(),
            is_primed: false,
            noisy_power: rows(),
            clean_power: rows(),
            phase_error: rows(),
            noise_variance: rows(),
            features: padded(FRAMES * FEATURES),
        }
    }
}

/// Frames × bins.
type Spectrogram = Vec<Complex32>;

pub struct Mixer<'a> {
    corpus: &'a Corpus,
    crowds: Vec<Vec<f32>>,
    framing: Framing,
    /// Each bin on a roughly auditory scale from 0 to 1.
    warped: Vec<f32>,
}

impl<'a> Mixer<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        let warp = |bin: usize| (bin as f32 / 6.0).ln_1p();
        Self {
            corpus,
            crowds: (0..CROWDS)
                .into_par_iter()
                .map(|n| crowd(corpus, CROWD_SAMPLES, &mut random(0, n)))
                .collect(),
            framing: enhancer_framing(RATE_HZ).expect("the rate is in range"),
            warped: (0..NETWORK_BINS)
                .map(|bin| warp(bin) / warp(NETWORK_BINS - 1))
                .collect(),
        }
    }

    pub fn grid(&self) -> Grid {
        Grid::new(&self.framing, RATE_HZ)
    }

    pub fn mix(&self, random: &mut Random, mixture: &mut Mixture) {
        // Nearly clean speech is to come back as it was recorded, background and all.
        let (snr_db, as_recorded) = match random.random_range(0..20) {
            0..=1 => (random.random_range(35.0..65.0), true),
            2..=6 => (random.random_range(15.0..32.0), false),
            _ => (random.random_range(-3.0..18.0), false),
        };
        let band_limit = match random.random_range(0..50) {
            0..=2 => NETWORK_BINS / 2 + 1,
            3..=5 => random.random_range(105..NETWORK_BINS),
            _ => NETWORK_BINS,
        };
        let equaliser = |deviation_db: f32, random: &mut Random| {
            let curve_db = smooth_curve_db(
                &self.warped,
                6,
                deviation_db * random.random::<f32>(),
                random,
            );
            let mut gains: Vec<f32> = curve_db.into_iter().map(from_db).collect();
            gains[band_limit..].fill(0.0);
            gains
        };

        let speech = self.speech(as_recorded, random);
        let mut clean = self.shape(&speech, &equaliser(4.0, random), &[1.0; FRAMES]);
        let scale = unit_scale(&clean);
        clean.iter_mut().for_each(|x| *x *= scale);

        let mut noisy = clean.clone();
        let sources = *[1, 1, 1, 1, 1, 2, 2, 2, 2, 3]
            .choose(random)
            .expect("there are choices");
        let levels: Vec<f32> = (0..sources)
            .map(|_| from_db(random.random_range(-15.0..0.0)))
            .collect();
        let noise_scale = from_db(-snr_db) / (mean_square(&levels) * sources as f32).sqrt();
        for level in levels {
            let (noise, deviation_db) = self.noise(random);
            let noise = self.shape(
                &noise,
                &equaliser(deviation_db, random),
                &envelope(FRAMES, random),
            );
            let scale = level * noise_scale * unit_scale(&noise);
            dispatch!(garchkit_simd::level(), _simd => for (y, d) in noisy.iter_mut().zip(&noise) {
                *y += d * scale;
            });
        }
        mixture.is_primed = random.random_bool(0.8);
        self.measure(&clean, &noisy, mixture);
        mixture.noisy = noisy;
    }

    fn sample_count(&self) -> usize {
        (FRAMES + 1) * self.framing.hop()
    }

    /// An excerpt that holds speech, often with a pause before or after it.
    fn speech(&self, as_recorded: bool, random: &mut Random) -> Vec<f32> {
        let len = self.sample_count();
        let mut samples = Vec::new();
        for _attempt in 0..8 {
            let speech = self.corpus.speech.choose(random).expect("there is speech");
            let recording = if as_recorded {
                &speech.recorded
            } else {
                &speech.cleaned
            };
            samples = excerpt(recording, len, random_speed(1.25, random), random);
            if !as_recorded {
                let [before, after] = [(0.45, 0.4), (0.25, 0.3)].map(|(chance, longest)| {
                    let share = if random.random_bool(chance) {
                        random.random_range(0.0..longest)
                    } else {
                        0.0
                    };
                    (share * len as f32) as usize
                });
                silence_then_fade_in(samples.iter_mut(), before);
                silence_then_fade_in(samples.iter_mut().rev(), after);
            }
            if mean_square(&samples) > 0.15 {
                break;
            }
        }
        if random.random_bool(0.08) {
            reverberate(
                &mut samples,
                random.random_range(0.15..0.7),
                random.random_range(-15.0..0.0),
                random,
            );
        }
        samples
    }

    /// A source of noise, and how far its spectrum is to be bent, in dB.
    fn noise(&self, random: &mut Random) -> (Vec<f32>, f32) {
        let len = self.sample_count();
        let (recordings, widest_speed) = match random.random_range(0..20) {
            0 => return (white_noise(len, random), 1.0),
            1..=2 => return (white_noise(len, random), 16.0),
            3..=6 => (&self.crowds, 1.2),
            _ => (&self.corpus.noise, 1.5),
        };
        let recording = recordings.choose(random).expect("there is noise");
        (
            excerpt(recording, len, random_speed(widest_speed, random), random),
            8.0,
        )
    }

    /// The spectrogram of `samples`, with a gain for each bin and one for each frame.
    fn shape(&self, samples: &[f32], equaliser: &[f32], envelope: &[f32]) -> Spectrogram {
        let mut spectrogram = vec![Complex32::ZERO; FRAMES * NETWORK_BINS];
        let (mut analyzer, hop) = (Analyzer::new(&self.framing), self.framing.hop());
        analyzer.process(&samples[..hop], &mut spectrogram[..NETWORK_BINS]);
        let frames = spectrogram
            .chunks_mut(NETWORK_BINS)
            .zip(samples[hop..].chunks(hop));
        for ((spectrum, hop), level_gain) in frames.zip(envelope) {
            analyzer.process_centred(hop, spectrum);
            dispatch!(level(), _simd => for (x, gain) in spectrum.iter_mut().zip(equaliser) {
                *x *= gain * level_gain;
            });
        }
        spectrogram
    }

    /// Runs the enhancer's own noise tracker and features.
    fn measure(&self, clean: &Spectrogram, noisy: &Spectrogram, mixture: &mut Mixture) {
        let grid = self.grid();
        let (mut listener, mut frame) = (Listener::new(grid), Frame::new(grid, false));
        let opening = if mixture.is_primed {
            (OPENING_SECONDS / grid.hop_seconds) as usize
        } else {
            0
        };
        for spectrum in noisy.chunks(NETWORK_BINS).take(opening) {
            frame.observe(spectrum);
            listener.hear(&frame);
        }
        for (index, (clean, noisy)) in clean
            .chunks(NETWORK_BINS)
            .zip(noisy.chunks(NETWORK_BINS))
            .enumerate()
        {
            frame.observe(noisy);
            let Heard { noise, features } = listener.hear(&frame);
            mixture.features[index * FEATURES..][..FEATURES].copy_from_slice(features);
            mixture.noise_variance[index * ROW..][..ROW].copy_from_slice(noise);
            let bins = index * ROW..index * ROW + NETWORK_BINS;
            mixture.noisy_power[bins.clone()].copy_from_slice(&frame.power[..NETWORK_BINS]);
            let targets = mixture.clean_power[bins.clone()]
                .iter_mut()
                .zip(&mut mixture.phase_error[bins]);
            dispatch!(level(), _simd => for ((power, error), (x, y)) in targets.zip(clean.iter().zip(noisy)) {
                *power = x.norm_sqr();
                *error = 1.0 - (x.re * y.re + x.im * y.im + 1e-12) / ((*power * y.norm_sqr()).sqrt() + 1e-12);
            });
        }
    }
}

/// The factor that brings a spectrogram to unit mean power.
fn unit_scale(spectrogram: &Spectrogram) -> f32 {
    let mut sums = [0.0; LANES];
    for block in spectrogram.as_chunks::<LANES>().0 {
        sums.iter_mut()
            .zip(block)
            .for_each(|(sum, x)| *sum += x.norm_sqr());
    }
    (sums.iter().sum::<f32>() / spectrogram.len() as f32 + 1e-12)
        .sqrt()
        .recip()
}

/// Silences the first `len` samples, and fades in over the next 30 ms.
fn silence_then_fade_in<'a>(samples: impl Iterator<Item = &'a mut f32>, len: usize) {
    const FADE: usize = 480;
    for (index, sample) in samples
        .take(if len == 0 { 0 } else { len + FADE })
        .enumerate()
    {
        *sample *= index.saturating_sub(len) as f32 / FADE as f32;
    }
}
