//! The audible difference in loudness, band by band, with added sound counting for more than lost
//! sound and bad moments for more than good ones. It is a smooth approximation of PESQ's disturbance
//! (Rix and others, 2001), with bands and thresholds from formulas and no time alignment.

use garchkit_simd::{
    Aligned, F32s, LANES, Simd, aligned, blocks, dispatch, level, load, padded, prelude::*, splat,
    store,
};

use super::{SCORED_FRAMES, pooling::Pooling, raise};

const BANDS: usize = 48;
const VECTORS: usize = BANDS / LANES;
/// The speech's mean power from 350 to 3250 Hz, where 1 is about 0 dB SPL: a listening level.
const LISTENING_POWER: f32 = 8.6e8;
/// The weights of the plain disturbance, and of that which comes from added sound.
const DISTURBANCE_WEIGHTS: [f32; 2] = [0.1, 0.0309];
/// A frame's disturbance saturates here.
const MAX_DISTURBANCE: f32 = 45.0;
/// Disturbances are pooled by an L6 mean over syllables of this many frames, and then an L2 mean.
const SYLLABLE_FRAMES: usize = 20;

/// Schroeder's Bark scale.
fn bark(hz: f32) -> f32 {
    7.0 * (hz / 650.0).asinh()
}

/// The lower edge of a band, in Bark. Bands widen from one bin.
fn edge(band: usize) -> f32 {
    0.168 + 0.337 * band as f32 + 0.002_66 * (band * band) as f32
}

pub struct LoudnessTerm {
    weight: f32,
    pooling: Pooling,
    width_bark: Aligned<f32>,
    threshold: Aligned<f32>,
    /// Zwicker's exponent, and the factor that turns his law into sone.
    exponent: Aligned<f32>,
    sone: Aligned<f32>,
    clean: Aligned<f32>,
    enhanced: Aligned<f32>,
    /// The gradients of each frame's two disturbances with respect to its enhanced bands.
    slopes: [Aligned<f32>; 2],
}

impl LoudnessTerm {
    pub fn new(weight: f32) -> Self {
        let band_of = |hz: f32| {
            let band = (0..BANDS).rfind(|&band| edge(band) <= bark(hz))?;
            // Headphones lose what lies under 100 Hz.
            let response = 1.0 / (1.0 + (100.0 / hz).powi(4));
            Some((band, response / (edge(band + 1) - edge(band))))
        };
        let of_centre = |value: &dyn Fn(f32) -> f32| {
            aligned((0..BANDS).map(|band| value(0.5 * (edge(band) + edge(band + 1)))))
        };
        let threshold = |bark: f32| 10_f32.powf((72.0 * (-bark / 1.9).exp() - 5.0) / 10.0);
        let exponent = |bark: f32| 0.23 * (6.0 / (bark + 2.0)).clamp(1.0, 2.0).powf(0.15);
        let rows = || padded(SCORED_FRAMES * BANDS);
        Self {
            weight,
            pooling: Pooling::new(BANDS, band_of),
            width_bark: aligned((0..BANDS).map(|band| edge(band + 1) - edge(band))),
            threshold: of_centre(&threshold),
            exponent: of_centre(&exponent),
            sone: of_centre(&|bark| 0.1866 * (2.0 * threshold(bark)).powf(exponent(bark))),
            clean: rows(),
            enhanced: rows(),
            slopes: [rows(), rows()],
        }
    }

    /// The weighted term. Its gradient with respect to the enhanced power is added to `gradient`.
    pub fn evaluate(&mut self, clean: &[f32], enhanced: &[f32], gradient: &mut [f32]) -> f32 {
        self.pooling.pool(clean, &mut self.clean);
        self.pooling.pool(enhanced, &mut self.enhanced);
        let speech_bands =
            (0..BANDS).filter(|&band| (bark(350.0)..bark(3250.0)).contains(&edge(band)));
        let speech_power: f32 = speech_bands
            .map(|band| {
                self.clean[band..].iter().step_by(BANDS).sum::<f32>() * self.width_bark[band]
            })
            .sum();
        let to_listening = LISTENING_POWER / (speech_power / SCORED_FRAMES as f32 + 1e-3);

        let mut disturbances = [[0.0; SCORED_FRAMES]; 2];
        let [plain, added] = &mut disturbances;
        dispatch!(level(), simd => for (frame, (plain, added)) in plain.iter_mut().zip(added).enumerate() {
            [*plain, *added] = self.disturb(simd, frame, to_listening);
        });
        let (mut value, bands_gradient) = (0.0, &mut self.enhanced);
        bands_gradient.fill(0.0);
        for ((frames, slopes), weight) in disturbances
            .iter()
            .zip(&self.slopes)
            .zip(DISTURBANCE_WEIGHTS)
        {
            let (pooled, frame_gradient) = pool_over_time(frames);
            value += self.weight * weight * pooled;
            for ((sums, slopes), frame_gradient) in bands_gradient
                .chunks_mut(BANDS)
                .zip(slopes.chunks(BANDS))
                .zip(frame_gradient)
            {
                let factor = self.weight * weight * frame_gradient;
                sums.iter_mut()
                    .zip(slopes)
                    .for_each(|(sum, slope)| *sum += factor * slope);
            }
        }
        self.pooling.add_back(bands_gradient, gradient);
        value
    }

    /// Zwicker's law for the bands from `at`, shifted to start near zero, and its derivative.
    #[inline(always)]
    fn loudness<S: Simd>(&self, power: F32s<S>, at: usize) -> (F32s<S>, F32s<S>) {
        let simd = power.simd;
        let (threshold, exponent) = (
            load(simd, &self.threshold, at),
            load(simd, &self.exponent, at),
        );
        let (sum, sone) = (power + threshold, load(simd, &self.sone, at));
        let grown = raise(sum / threshold * 0.5, exponent) * sone;
        (grown - sone * 0.8, grown * exponent / sum)
    }

    /// A frame's two disturbances. Their gradients go to `slopes`.
    #[inline(always)]
    fn disturb<S: Simd>(&mut self, simd: S, frame: usize, to_listening: f32) -> [f32; 2] {
        let (zero, start) = (splat(simd, 0.0), frame * BANDS);
        let (mut clean, mut enhanced) = ([zero; VECTORS], [zero; VECTORS]);
        let (mut clean_sum, mut enhanced_sum) = (zero, zero);
        for (vector, at) in blocks(BANDS).enumerate() {
            clean[vector] = load(simd, &self.clean, start + at) * to_listening;
            enhanced[vector] = load(simd, &self.enhanced, start + at) * to_listening;
            (clean_sum, enhanced_sum) =
                (clean_sum + clean[vector], enhanced_sum + enhanced[vector]);
        }
        // A listener does not mind a change of level that moves the whole frame.
        let (clean_sum, enhanced_sum) = (
            clean_sum.reduce_sum() + 5e3,
            enhanced_sum.reduce_sum() + 5e3,
        );
        let wanted_gain = clean_sum / enhanced_sum;
        let gain = wanted_gain.clamp(3e-4, 5.0);

        let (mut sums, mut slopes) = ([zero; 2], [[zero; VECTORS]; 2]);
        for (vector, at) in blocks(BANDS).enumerate() {
            let (heard, width) = (enhanced[vector] * gain, load(simd, &self.width_bark, at));
            let (clean_loudness, _) = self.loudness(clean[vector], at);
            let (loudness, loudness_slope) = self.loudness(heard, at);
            // Differences under a quarter of the softer loudness are masked.
            let louder = loudness.simd_gt(clean_loudness);
            let excess = louder.select(
                loudness - clean_loudness * 1.25,
                clean_loudness - loudness * 1.25,
            );
            let audible = excess.max(0.0) * width;
            let direction = louder.select(zero + 1.0, zero - 1.25);
            let audible_slope = excess
                .simd_gt(0.0)
                .select(direction * loudness_slope * width, zero);

            let ratio = raise((heard + 50.0) / (clean[vector] + 50.0), 1.2);
            let ramp = (ratio - 2.0) * 2.0;
            let added = ratio.min(ramp).max(0.0).min(12.0);
            let steepness = ramp.simd_lt(ratio).select(zero + 2.0, zero + 1.0);
            let free = added.simd_gt(0.0) & added.simd_lt(12.0);
            let added_slope = free.select(steepness * ratio * 1.2 / (heard + 50.0), zero);

            sums = [
                audible.mul_add(audible, sums[0]),
                audible.mul_add(added, sums[1]),
            ];
            slopes[0][vector] = audible * audible_slope;
            slopes[1][vector] = audible_slope * added + audible * added_slope;
        }

        let total_width = edge(BANDS) - edge(0);
        let plain = (total_width * sums[0].reduce_sum() + 1e-6).sqrt();
        let emphasis = ((clean_sum + 1e5) / 1e7).powf(-0.04);
        let mut disturbances = [0.0; 2];
        for (kind, (raw, raw_slope)) in [(plain, total_width / plain), (sums[1].reduce_sum(), 1.0)]
            .into_iter()
            .enumerate()
        {
            let saturation = (1.0 + (emphasis * raw / MAX_DISTURBANCE).powi(2))
                .sqrt()
                .recip();
            disturbances[kind] = emphasis * raw * saturation;
            let factor = emphasis * saturation.powi(3) * raw_slope * gain * to_listening;
            let mut through_gain = zero;
            if gain == wanted_gain {
                for (&slope, power) in slopes[kind].iter().zip(enhanced) {
                    through_gain += slope * power;
                }
            }
            let through_gain = through_gain.reduce_sum() / enhanced_sum;
            for (vector, at) in blocks(BANDS).enumerate() {
                store(
                    (slopes[kind][vector] - through_gain) * factor,
                    &mut self.slopes[kind],
                    start + at,
                );
            }
        }
        disturbances
    }
}

/// The pooled disturbance, and its gradient with respect to the frames' disturbances.
fn pool_over_time(frames: &[f32; SCORED_FRAMES]) -> (f32, [f32; SCORED_FRAMES]) {
    let starts = (0..SCORED_FRAMES).step_by(SYLLABLE_FRAMES / 2);
    let count = starts.len() as f32;
    let (mut squares, mut slopes) = (0.0, [0.0; SCORED_FRAMES]);
    for start in starts {
        let syllable = start..(start + SYLLABLE_FRAMES).min(SCORED_FRAMES);
        let sixth_powers = frames[syllable.clone()].iter().map(|frame| frame.powi(6));
        let square = (sixth_powers.sum::<f32>() / SYLLABLE_FRAMES as f32 + 1e-9).cbrt();
        squares += square;
        for frame in syllable {
            slopes[frame] += frames[frame].powi(5) / (SYLLABLE_FRAMES as f32 * square * square);
        }
    }
    let pooled = (squares / count).sqrt();
    (pooled, slopes.map(|slope| slope / (count * pooled)))
}
