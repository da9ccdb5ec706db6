//! Seeded noise: white, pink, changing, babble, or excerpts of recordings.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use crate::{Error, Result, Warning, read, resample, scan_corpus};

/// Pink noise holds nothing below this, or inaudible rumble would take a share of its power that
/// grew with its length.
const PINK_LOWEST_HZ: f32 = 20.0;
/// The lower edges of the bands of changing noise. The last band reaches half the sample rate.
const CHANGING_EDGES_HZ: [f32; 6] = [PINK_LOWEST_HZ, 250.0, 500.0, 1000.0, 2000.0, 4000.0];
/// How far each band's own level, and the level that they share, lie from their means at most.
const CHANGING_SWING_DB: f32 = 6.0;
const BABBLE_VOICES: usize = 6;
/// Recordings are kept in memory up to this total (128 MiB). The others are read when drawn.
const MAX_KEPT_SAMPLES: usize = 1 << 25;

/// A source of noise.
#[derive(Debug)]
pub enum Noise {
    /// Gaussian white noise of unit variance.
    White,
    /// Gaussian noise of unit variance with equal power in each octave from 20 Hz up.
    Pink,
    /// Gaussian noise whose colour and level move. Six bands, split at the octaves from 250 Hz to
    /// 4 kHz, have equal power on average. Each band's level, and a level that all share, glide to a
    /// new value within ±6 dB every second.
    Changing,
    /// Six voices of equal power, each a run of utterances drawn from these files. One that is
    /// unreadable or silent is passed over.
    Babble(Vec<PathBuf>),
    /// Excerpts of recordings, at their own level.
    Recordings(Recordings),
}

impl Noise {
    /// One channel of `length` samples. The same arguments give the same noise.
    pub fn generate(&self, length: usize, sample_rate_hz: u32, seed: u64) -> Result<Vec<f32>> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        match self {
            Self::White => Ok(random.sample_iter(StandardNormal).take(length).collect()),
            Self::Pink => Ok(pink(
                length,
                sample_rate_hz,
                PINK_LOWEST_HZ..f32::INFINITY,
                &mut random,
            )),
            Self::Changing => Ok(changing(length, sample_rate_hz, &mut random)),
            Self::Babble(files) => babble(files, length, sample_rate_hz, &mut random),
            Self::Recordings(recordings) => recordings.excerpt(length, sample_rate_hz, &mut random),
        }
    }
}

/// Pink noise of unit variance within a band; silence if the sample rate holds none of that.
fn pink(
    length: usize,
    sample_rate_hz: u32,
    band_hz: Range<f32>,
    random: &mut ChaCha8Rng,
) -> Vec<f32> {
    let transform_len = length.max(sample_rate_hz as usize).next_power_of_two();
    let transform = RealFftPlanner::new().plan_fft_inverse(transform_len);
    let mut spectrum = transform.make_input_vec();
    let bin_hz = sample_rate_hz as f32 / transform_len as f32;
    let bin_at = |hz: f32| ((hz / bin_hz).ceil() as usize).min(transform_len / 2);
    let bins = bin_at(band_hz.start)..bin_at(band_hz.end);
    // A bin of amplitude a and its mirror image add 4a² to the variance.
    let variance = 4.0 * bins.clone().map(|bin| 1.0 / bin as f64).sum::<f64>() as f32;
    for bin in bins {
        let draw = Complex32::new(random.sample(StandardNormal), random.sample(StandardNormal));
        spectrum[bin] = draw / (variance * bin as f32).sqrt();
    }
    let mut noise = transform.make_output_vec();
    transform
        .process(&mut spectrum, &mut noise)
        .expect("the end bins are zero and the sizes are the plan's");
    noise.truncate(length);
    noise
}

fn changing(length: usize, sample_rate_hz: u32, random: &mut ChaCha8Rng) -> Vec<f32> {
    let second = sample_rate_hz.max(1) as usize;
    let draw_levels_db = |random: &mut ChaCha8Rng| -> Vec<f32> {
        let draw = |_| random.random_range(-CHANGING_SWING_DB..CHANGING_SWING_DB);
        (0..length / second + 2).map(draw).collect()
    };
    let shared_db = draw_levels_db(random);
    let mut noise = vec![0.0; length];
    for (band, &low_hz) in CHANGING_EDGES_HZ.iter().enumerate() {
        let high_hz = *CHANGING_EDGES_HZ.get(band + 1).unwrap_or(&f32::INFINITY);
        let own_db = draw_levels_db(random);
        let steady = pink(length, sample_rate_hz, low_hz..high_hz, random);
        for (index, (sum, sample)) in noise.iter_mut().zip(steady).enumerate() {
            let [from_db, to_db] =
                [0, 1].map(|next| shared_db[index / second + next] + own_db[index / second + next]);
            let level_db = from_db + (to_db - from_db) * (index % second) as f32 / second as f32;
            *sum += sample * 10_f32.powf(level_db / 20.0);
        }
    }
    noise
}

fn babble(
    files: &[PathBuf],
    length: usize,
    sample_rate_hz: u32,
    random: &mut ChaCha8Rng,
) -> Result<Vec<f32>> {
    let mut usable: Vec<&PathBuf> = files.iter().collect();
    let mut draw_utterance = |random: &mut ChaCha8Rng| loop {
        if usable.is_empty() {
            return Err(Error::Unmixable("there is no speech to make babble of"));
        }
        let index = random.random_range(0..usable.len());
        match at_unit_power(usable[index], sample_rate_hz) {
            Some(samples) => return Ok(samples),
            None => drop(usable.swap_remove(index)),
        }
    };
    let mut noise = vec![0.0; length];
    for _ in 0..BABBLE_VOICES {
        // Starting within an utterance keeps the voices' opening pauses apart.
        let mut voice = draw_utterance(random)?;
        voice.drain(..random.random_range(0..voice.len()));
        while voice.len() < length {
            voice.extend(draw_utterance(random)?);
        }
        (noise.iter_mut().zip(voice)).for_each(|(sum, sample)| *sum += sample);
    }
    Ok(noise)
}

/// None if the file is unreadable or silent.
fn at_unit_power(path: &Path, sample_rate_hz: u32) -> Option<Vec<f32>> {
    let samples = read(path).ok()?.into_mono_at(sample_rate_hz).ok()?;
    let energy: f64 = samples
        .iter()
        .map(|&sample| f64::from(sample).powi(2))
        .sum();
    let gain = (samples.len() as f64 / energy).sqrt() as f32;
    (gain.is_normal()).then(|| samples.iter().map(|sample| gain * sample).collect())
}

/// Noise recordings, each mixed down to one channel.
#[derive(Debug)]
pub struct Recordings {
    recordings: Vec<Recording>,
    warnings: Vec<(PathBuf, Warning)>,
}

#[derive(Debug)]
struct Recording {
    path: PathBuf,
    sample_rate_hz: u32,
    kept: Option<Vec<f32>>,
}

impl Recordings {
    /// Reads one recording, or all in a folder tree. An unreadable or silent one is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let paths = match path.is_dir() {
            true => scan_corpus(path)?
                .into_iter()
                .map(|file| file.path)
                .collect(),
            false => vec![path.to_owned()],
        };
        let (mut recordings, mut warnings, mut total_samples) = (Vec::new(), Vec::new(), 0);
        for path in paths {
            let audio = read(&path)?;
            warnings.extend(
                audio
                    .warnings
                    .iter()
                    .map(|warning| (path.clone(), warning.clone())),
            );
            let sample_rate_hz = audio.spec.sample_rate_hz;
            let samples = audio.into_mono();
            if samples.iter().all(|&sample| sample == 0.0) {
                return Err(Error::Unmixable("the noise is silent").at(&path));
            }
            total_samples += samples.len();
            let kept = (total_samples <= MAX_KEPT_SAMPLES).then_some(samples);
            recordings.push(Recording {
                path,
                sample_rate_hz,
                kept,
            });
        }
        Ok(Self {
            recordings,
            warnings,
        })
    }

    /// The files, in a fixed order.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.recordings
            .iter()
            .map(|recording| recording.path.as_path())
    }

    /// Flaws in the files that the user should hear of.
    pub fn warnings(&self) -> &[(PathBuf, Warning)] {
        &self.warnings
    }

    /// Draws a recording, then a start within it. One that is too short is repeated.
    fn excerpt(
        &self,
        length: usize,
        sample_rate_hz: u32,
        random: &mut ChaCha8Rng,
    ) -> Result<Vec<f32>> {
        let recording = &self.recordings[random.random_range(0..self.recordings.len())];
        let samples = match &recording.kept {
            Some(samples) => Cow::Borrowed(samples),
            None => Cow::Owned(read(&recording.path)?.into_mono()),
        };
        let own_rate_hz = recording.sample_rate_hz;
        let needed = (length as u64 * u64::from(own_rate_hz)).div_ceil(sample_rate_hz.max(1).into())
            as usize;
        let last_start = samples.len().checked_sub(needed).unwrap_or(samples.len());
        let start = random.random_range(0..=last_start);
        // Digital silence has no SNR, so an excerpt that would hold nothing else moves on to the next sound.
        let looped = samples[start..]
            .iter()
            .chain(samples.iter().cycle())
            .copied();
        let silent = looped
            .clone()
            .take(samples.len())
            .take_while(|&sample| sample == 0.0)
            .count();
        let excerpt: Vec<f32> = looped
            .skip(if silent >= needed { silent } else { 0 })
            .take(needed)
            .collect();
        let mut excerpt = resample(&excerpt, own_rate_hz, sample_rate_hz)?;
        excerpt.truncate(length);
        Ok(excerpt)
    }
}
