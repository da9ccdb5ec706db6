//! What the rest of a frame says about speech in each bin, as a weighted sum of features.
//!
//! None of them depends on the recording's level.

use std::ops::Range;

use garchkit_simd::{Aligned, Simd, blocks, dispatch, level, load, prelude::*, splat, store};
use ndarray::aview1;

use super::harmonics::Harmonics;
use crate::{
    frame::Frame,
    limits::MIN_POWER,
    parts::{band_snr::BandSnr, contract::Setup, estimates::Estimates},
    recipe::{Coefficient, Scale},
    vector::{blend, neighbour_mean, rough_ln},
};

const fn weight(name: &'static str, start: f32) -> Coefficient {
    Coefficient::new(name, Scale::Linear, start)
}

/// The weights of the features that each bin has, in the order of [`Evidence::weigh`].
const ON_BIN: [Coefficient; 10] = [
    weight("on_band_snr", 0.6),
    weight("on_mean_band_snr", 0.6),
    weight("on_neighbours_snr", 0.0),
    weight("on_neighbours_presence", 0.0),
    weight("on_comb", 0.3),
    weight("on_power", 0.0),
    weight("on_noise", 0.0),
    weight("on_voiced_band_snr", 0.0),
    weight("on_lasting_band_snr", 0.0),
    weight("on_missed_noise", 0.0),
];
/// The weights of the features of the whole frame, in the order of [`Evidence::measure_frame`].
const ON_FRAME: [Coefficient; 10] = [
    weight("on_frame_snr", 0.7),
    weight("on_mean_frame_snr", 0.0),
    weight("on_low_snr", 0.0),
    weight("on_high_snr", 0.0),
    weight("on_voicing", 0.3),
    weight("on_recent_voicing", 0.0),
    weight("on_lasting_voicing", 0.0),
    weight("on_frame_power", 0.0),
    weight("on_mean_frame_power", 0.0),
    weight("on_frame_noise", 0.0),
];
const BAND_RETENTIONS: [Coefficient; 2] = [
    Coefficient::new("band_retention", Scale::Retention, 2.2),
    Coefficient::new("lasting_band_retention", Scale::Retention, 4.0),
];
/// How fast the frame's features are averaged or forgotten, in the order of [`Memory`].
const RETENTIONS: [Coefficient; 6] = [
    Coefficient::broadband("frame_retention", Scale::Retention, 2.2),
    Coefficient::broadband("recent_voicing_retention", Scale::Retention, 2.2),
    Coefficient::broadband("lasting_voicing_retention", Scale::Retention, 3.5),
    Coefficient::broadband("frame_power_retention", Scale::Retention, 1.0),
    Coefficient::broadband("level_rise_retention", Scale::Retention, 1.5),
    Coefficient::broadband("level_fall_retention", Scale::Retention, 5.0),
];
pub const COEFFICIENTS: [&[Coefficient]; 4] = [&ON_BIN, &ON_FRAME, &BAND_RETENTIONS, &RETENTIONS];

const LOW_HZ: Range<f32> = 90.0..700.0;
const SPEECH_HZ: Range<f32> = 200.0..3_300.0;
const HIGH_HZ: Range<f32> = 3_300.0..7_000.0;
/// The log of a power against the speech level is held to this, so that no wild sample rules.
const LOG_POWER_RANGE: [f32; 2] = [-14.0, 5.0];

/// What is remembered of whole frames.
#[derive(Clone, Copy, Default)]
struct Memory {
    mean_snr: f32,
    /// A maximum that decays.
    recent_voicing: f32,
    lasting_voicing: f32,
    mean_power: f32,
    /// The log of the speech's power, which rises quickly and falls slowly.
    level: Option<f32>,
}

#[derive(Clone)]
pub struct Evidence {
    on_bin: [Aligned<f32>; ON_BIN.len()],
    on_frame: [Aligned<f32>; ON_FRAME.len()],
    band_retentions: [Aligned<f32>; 2],
    retentions: [f32; RETENTIONS.len()],
    /// The bins of the low, the speech and the high band.
    bands: [Range<usize>; 3],
    snr: BandSnr,
    harmonics: Harmonics,
    mean_band_snrs: [Aligned<f32>; 2],
    memory: Memory,
    /// The result: a term of the log odds of speech in each bin.
    pub log_odds: Aligned<f32>,
}

impl Evidence {
    pub fn new(setup: &Setup) -> Self {
        let Setup { grid, curves, .. } = setup;
        // A band that lies past Nyquist takes the bins at the top.
        let bins = |band: Range<f32>| {
            let end = ((band.end / grid.bin_hz) as usize).clamp(1, grid.bins);
            ((band.start / grid.bin_hz) as usize).min(end * 3 / 4)..end
        };
        Self {
            on_bin: ON_BIN.map(|weight| curves.of(weight)),
            on_frame: ON_FRAME.map(|weight| curves.of(weight)),
            band_retentions: BAND_RETENTIONS.map(|retention| curves.of(retention)),
            retentions: RETENTIONS.map(|retention| curves.of(retention)[0]),
            bands: [LOW_HZ, SPEECH_HZ, HIGH_HZ].map(bins),
            snr: BandSnr::new(*grid),
            harmonics: Harmonics::new(setup),
            mean_band_snrs: [0; 2].map(|_| grid.filled(0.0)),
            memory: Memory::default(),
            log_odds: grid.filled(0.0),
        }
    }

    pub fn reset(&mut self) {
        self.harmonics.reset();
        self.mean_band_snrs
            .iter_mut()
            .for_each(|means| means.fill(0.0));
        self.memory = Memory::default();
    }

    /// The last frame's harmonics: positive on them, negative between them, and within ±2.
    pub fn comb(&self) -> &[f32] {
        &self.harmonics.comb
    }

    /// Follows the speech level, and returns it with the frame's log power against it.
    pub fn follow_level(&mut self, frame: &Frame) -> (f32, f32) {
        let [.., rise, fall] = self.retentions;
        let power = (mean(&frame.power, &self.bands[1]) + MIN_POWER).ln();
        let level = self.memory.level.get_or_insert(power);
        let relative = (power - *level).clamp(LOG_POWER_RANGE[0], LOG_POWER_RANGE[1]);
        *level += relative * (1.0 - if relative > 0.0 { rise } else { fall });
        (*level, relative)
    }

    /// Writes [`log_odds`](Self::log_odds), from `estimates` that still hold the last frame's presence.
    pub fn gather(&mut self, frame: &Frame, estimates: &Estimates) {
        let noise = &estimates.tracked_noise;
        let frame_snr = dispatch!(level(), simd => self.snr.measure(simd, &frame.power, noise));
        let voicing = self.harmonics.find(&self.snr.gamma) - 1.0;
        let (speech_level, power) = self.follow_level(frame);
        let frame_noise = (mean(noise, &self.bands[1]) + MIN_POWER).ln() - speech_level;
        let features = self.measure_frame(frame_snr, voicing, power, frame_noise);
        dispatch!(level(), simd => {
            self.weigh_frame(simd, features);
            self.weigh(simd, frame, estimates, speech_level, voicing);
        });
    }

    fn measure_frame(
        &mut self,
        snr: f32,
        voicing: f32,
        power: f32,
        noise: f32,
    ) -> [f32; ON_FRAME.len()] {
        let [of_snr, of_recent, of_lasting, of_power, ..] = self.retentions;
        let follow = |mean: &mut f32, value: f32, retention: f32| {
            *mean = value + retention * (*mean - value);
            *mean
        };
        let memory = &mut self.memory;
        memory.recent_voicing = memory.recent_voicing.max(voicing);
        [
            snr,
            follow(&mut memory.mean_snr, snr, of_snr),
            mean(&self.snr.local_snr, &self.bands[0]),
            mean(&self.snr.local_snr, &self.bands[2]),
            voicing,
            follow(&mut memory.recent_voicing, voicing, of_recent),
            follow(&mut memory.lasting_voicing, voicing, of_lasting),
            0.4 * (power + 2.0),
            follow(&mut memory.mean_power, 0.4 * (power + 2.0), of_power),
            0.4 * (noise.clamp(LOG_POWER_RANGE[0], LOG_POWER_RANGE[1]) + 4.0),
        ]
    }

    #[inline(always)]
    fn weigh_frame<S: Simd>(&mut self, simd: S, features: [f32; ON_FRAME.len()]) {
        for at in blocks(self.log_odds.len()) {
            let mut sum = splat(simd, 0.0);
            for (weights, feature) in self.on_frame.iter().zip(features) {
                sum = load(simd, weights, at).mul_add(feature, sum);
            }
            store(sum, &mut self.log_odds, at);
        }
    }

    #[inline(always)]
    fn weigh<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        estimates: &Estimates,
        level: f32,
        voicing: f32,
    ) {
        let ([least, most], inverse_level) = (LOG_POWER_RANGE, (-level).exp());
        for at in blocks(self.log_odds.len()) {
            let band_snr = load(simd, &self.snr.local_snr, at);
            let mut means = [band_snr; 2];
            for ((mean, means), retention) in means
                .iter_mut()
                .zip(&mut self.mean_band_snrs)
                .zip(&self.band_retentions)
            {
                *mean = blend(band_snr, load(simd, means, at), load(simd, retention, at));
                store(*mean, means, at);
            }
            let tracked = load(simd, &estimates.tracked_noise, at);
            // The rough logarithm's error depends on its argument, so that must be a ratio.
            let power = rough_ln(load(simd, &frame.power, at) * inverse_level)
                .max(least)
                .min(most);
            let noise = rough_ln(tracked * inverse_level).max(least).min(most);
            let features = [
                band_snr,
                means[0],
                rough_ln(neighbour_mean(simd, &self.snr.gamma, at) + 0.1),
                neighbour_mean(simd, &estimates.presence, at),
                load(simd, &self.harmonics.comb, at),
                (power + 4.0) * 0.4,
                (noise + 5.0) * 0.4,
                band_snr.min(3.0) * voicing,
                means[1],
                rough_ln(load(simd, &estimates.noise, at) / tracked).min(most),
            ];
            let mut sum = load(simd, &self.log_odds, at);
            for (weights, feature) in self.on_bin.iter().zip(features) {
                sum = feature.mul_add(load(simd, weights, at), sum);
            }
            store(sum, &mut self.log_odds, at);
        }
    }
}

fn mean(values: &[f32], bins: &Range<usize>) -> f32 {
    aview1(&values[bins.clone()]).sum() / bins.len() as f32
}
