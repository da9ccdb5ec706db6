//! The perceptual model over a whole signal: from two aligned buffers to the raw score.

use std::{array, ops::Range};

use super::{
    hearing::{BANDS, Bands, Disturbance, Ear},
    layout::Layout,
    realign::{bad_intervals, realigned},
    utterances::{Utterance, delay_at},
};

/// Averages of a band count only where it exceeds the threshold of hearing by this factor.
const CLEARLY_AUDIBLE: f32 = 100.0;
/// A clean frame with less clearly audible power is a pause.
const PAUSE_POWER: f32 = 1e7;
const LARGEST_DISTURBANCE: f32 = 45.0;
/// Disturbances are pooled over this many frames, about a syllable, at half overlap.
const SYLLABLE_FRAMES: usize = 20;

/// The clean side of the model.
pub struct Model {
    layout: Layout,
    ear: Ear,
    heard: Vec<f32>,
    /// The frames before this one are silent, and are not scored.
    first_frame: usize,
    /// For each frame up to the last that is not silent.
    densities: Vec<Bands>,
    is_pause: Vec<bool>,
}

impl Model {
    /// `None` if no frame has sound.
    pub fn new(heard: Vec<f32>, layout: Layout) -> Option<Self> {
        let is_silent = |samples: &&[f32]| samples.iter().map(|x| x.abs()).sum::<f32>() < 500.0;
        let (hop, most_skipped) = (layout.hop() as usize, layout.len() as usize / 2);
        let probes = heard[layout.padded_samples()].windows(5);
        let leading = probes
            .clone()
            .take(most_skipped)
            .take_while(is_silent)
            .count();
        let trailing = probes
            .rev()
            .take(most_skipped)
            .take_while(is_silent)
            .count();
        let frames = leading / hop..(layout.padded_count() as usize - trailing) / hop;

        let ear = Ear::new(layout);
        let densities = ear.densities(
            &heard,
            (0..frames.end).map(|frame| layout.frame_start(frame)),
        );
        let is_pause = |frame| ear.audible_power(frame, CLEARLY_AUDIBLE) < PAUSE_POWER;
        let is_pause = densities.iter().map(is_pause).collect();
        (!frames.is_empty()).then_some(Self {
            layout,
            ear,
            heard,
            first_frame: frames.start,
            densities,
            is_pause,
        })
    }

    /// The raw score of a processed buffer, given at least one utterance.
    pub fn raw_score(&self, processed: &[f32], utterances: &[Utterance]) -> f64 {
        let Self { layout, ear, .. } = self;
        let starts = |frames: Range<usize>| frames.map(|frame| layout.frame_start(frame));
        let delayed =
            starts(0..self.densities.len()).map(|at| at + delay_at(utterances, at, *layout));
        let densities = ear.densities(processed, delayed);
        let clean = self.equalized_towards(&densities);
        let mut frames: Vec<_> = self.disturbances(&clean, &densities, 0).collect();
        forgive_skipped_speech(&mut frames, utterances, *layout);

        let intervals = bad_intervals(&frames);
        if !intervals.is_empty() {
            let realigned = realigned(&self.heard, processed, utterances, &intervals, *layout);
            for interval in intervals {
                let densities = ear.densities(&realigned, starts(interval.clone()));
                let again = self.disturbances(&clean, &densities, interval.start);
                for (frame, again) in frames[interval].iter_mut().zip(again) {
                    frame.symmetric = frame.symmetric.min(again.symmetric);
                    frame.asymmetric = frame.asymmetric.min(again.asymmetric);
                }
            }
        }

        // A disturbance weighs a little more in a soft frame.
        let softness = |clean| ((ear.audible_power(clean, 1.0) + 1e5) / 1e7).powf(-0.04);
        let weights: Vec<f32> = clean.iter().map(softness).collect();
        let pooled = |kind: fn(&Disturbance) -> f32| {
            let weighted = frames
                .iter()
                .zip(&weights)
                .map(|(frame, weight)| kind(frame) * weight);
            self.pool(
                &weighted
                    .map(|value| value.min(LARGEST_DISTURBANCE))
                    .collect::<Vec<_>>(),
            )
        };
        4.5 - 0.1 * pooled(|frame| frame.symmetric) - 0.0309 * pooled(|frame| frame.asymmetric)
    }

    /// The clean densities, filtered by up to 20 dB towards the processed signal's mean spectrum:
    /// listeners mind a steady colouring little.
    fn equalized_towards(&self, processed: &[Bands]) -> Vec<Bands> {
        let (clean_mean, processed_mean) = (
            self.mean_speech(&self.densities),
            self.mean_speech(processed),
        );
        let gains: Bands = array::from_fn(|band| {
            ((processed_mean[band] + 1000.0) / (clean_mean[band] + 1000.0)).clamp(0.01, 100.0)
                as f32
        });
        self.densities
            .iter()
            .map(|frame| array::from_fn(|band| frame[band] * gains[band]))
            .collect()
    }

    fn mean_speech(&self, densities: &[Bands]) -> [f64; BANDS] {
        let mut sums = [0.0; BANDS];
        for (frame, _) in densities
            .iter()
            .zip(&self.is_pause)
            .filter(|&(_, is_pause)| !is_pause)
        {
            for ((sum, &density), threshold) in sums.iter_mut().zip(frame).zip(&self.ear.thresholds)
            {
                *sum += f64::from(if density > CLEARLY_AUDIBLE * threshold {
                    density
                } else {
                    0.0
                });
            }
        }
        let frame_count = self.layout.padded_count() / self.layout.hop() - 1;
        sums.map(|sum| sum / frame_count as f64)
    }

    /// The disturbances of the `processed` frames, which begin at frame `first`, once slow changes
    /// of their gain are undone.
    fn disturbances(
        &self,
        clean: &[Bands],
        processed: &[Bands],
        first: usize,
    ) -> impl Iterator<Item = Disturbance> {
        let mut gain = 1.0;
        (first..).zip(processed).map(move |(frame, processed)| {
            let power = |densities| self.ear.audible_power(densities, 1.0) + 5000.0;
            let ratio = power(&clean[frame]) / power(processed);
            gain = if frame == 0 {
                ratio
            } else {
                0.2 * gain + 0.8 * ratio
            };
            self.ear
                .disturbance(&clean[frame], processed, gain.clamp(3e-4, 5.0))
        })
    }

    /// The L6 norm within each syllable, then the L2 norm over the syllables. Beyond 16 s, later
    /// syllables weigh more, as they do in a listener's memory.
    fn pool(&self, frames: &[f32]) -> f64 {
        let frame_count = (self.layout.sample_count / self.layout.hop() - 1) as f64;
        let tilt = if frames.len() > 1000 {
            ((frame_count - 1000.0) / 5500.0).min(0.5)
        } else {
            0.0
        };
        let frames = &frames[self.first_frame..];
        let (mut total, mut total_weight) = (0.0, 0.0);
        for start in (0..frames.len()).step_by(SYLLABLE_FRAMES / 2) {
            let sixth_powers = frames[start..]
                .iter()
                .take(SYLLABLE_FRAMES)
                .map(|&x| f64::from(x).powi(6));
            let weight = (1.0 - tilt + tilt * start as f64 / frame_count).powi(2);
            total += weight * (sixth_powers.sum::<f64>() / SYLLABLE_FRAMES as f64).cbrt();
            total_weight += weight;
        }
        (total / total_weight).sqrt()
    }
}

/// Where the delay drops by more than a hop, the processed signal has skipped some of the clean one;
/// the frames around the jump do not count.
fn forgive_skipped_speech(frames: &mut [Disturbance], utterances: &[Utterance], layout: Layout) {
    let hop = layout.hop();
    let sample_at = |step: isize| step * layout.step() - layout.margin();
    for [earlier, later] in utterances.array_windows() {
        let skipped = earlier.delay.fine - later.delay.fine;
        if skipped > hop {
            let start = sample_at(later.start);
            let first =
                (start + later.delay.fine).min(sample_at(earlier.end) + earlier.delay.fine) / hop;
            let last = ((start + skipped) / hop + 1).min(frames.len() as isize - 2);
            for frame in first.max(0)..=last {
                frames[frame as usize] = Disturbance::default();
            }
        }
    }
}
