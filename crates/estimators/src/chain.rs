//! Runs the four parts on one frame after another.

use garchkit_simd::{Aligned, Simd, blocks, dispatch, level, load, prelude::*, store};

use crate::{
    composition::Composition,
    error::Error,
    frame::Frame,
    limits::{MAX_RATIO, MIN_POWER},
    parts::{Estimates, Gain, NoiseTracking, Presence, Setup, SpeechVariance},
    real_gain::GainEstimator,
    weighting::Weighting,
};

/// The parts of a [`Composition`], built, with what they worked out for the last frame.
#[derive(Clone)]
pub struct Chain {
    noise: NoiseTracking,
    speech_variance: Box<dyn SpeechVariance>,
    gain: Box<dyn Gain>,
    presence: Box<dyn Presence>,
    weighting: Weighting,
    estimates: Estimates,
    weighted_gains: [Aligned<f32>; 2],
}

impl Chain {
    /// Parts that have heard nothing.
    pub fn new(composition: Composition, setup: &Setup) -> Result<Self, Error> {
        let presence = composition.presence_part();
        Ok(Self {
            noise: NoiseTracking::new((composition.noise_part().build)(setup)?),
            speech_variance: (composition.speech_variance.build)(setup)?,
            gain: (composition.gain.build)(setup)?,
            presence: (presence.build)(setup)?,
            weighting: Weighting::new(composition.gain.averaging, presence, setup),
            estimates: Estimates::new(setup.grid),
            weighted_gains: [0; 2].map(|_| setup.grid.filled(0.0)),
        })
    }

    /// What the parts worked out for the last frame that was not digital silence.
    pub fn estimates(&self) -> &Estimates {
        &self.estimates
    }

    fn estimate(&mut self, frame: &Frame) {
        let estimates = &mut self.estimates;
        let noise = self.noise.track(frame);
        let factor = self.speech_variance.noise_factor(frame, noise);
        dispatch!(level(), simd => measure_snr(simd, frame, noise, factor, estimates));
        self.speech_variance.estimate(frame, &*self.gain, estimates);
        self.gain.estimate(frame, estimates);
        let treats_parts_apart = self.gain.treats_parts_apart();
        if !treats_parts_apart {
            let [real, imaginary] = &mut estimates.gains;
            imaginary.copy_from_slice(real);
        }
        self.presence.estimate(frame, estimates);
        self.speech_variance.remember(frame, estimates);
        for part in 0..=usize::from(treats_parts_apart) {
            self.weighting.apply(
                &estimates.gains[part],
                &estimates.presence,
                &mut self.weighted_gains[part],
            );
        }
    }
}

/// Writes the estimates up to γ.
#[inline(always)]
fn measure_snr<S: Simd>(
    simd: S,
    frame: &Frame,
    tracked: &[f32],
    factor: Option<&[f32]>,
    estimates: &mut Estimates,
) {
    for at in blocks(frame.power.len()) {
        let mut noise = load(simd, tracked, at).max(MIN_POWER);
        store(noise, &mut estimates.tracked_noise, at);
        if let Some(factor) = factor {
            noise = (noise * load(simd, factor, at)).max(MIN_POWER);
        }
        let inverse_noise = 1.0 / noise;
        let gamma = (load(simd, &frame.power, at) * inverse_noise).min(MAX_RATIO);
        store(noise, &mut estimates.noise, at);
        store(inverse_noise, &mut estimates.inverse_noise, at);
        store(gamma, &mut estimates.gamma, at);
    }
}

impl GainEstimator for Chain {
    fn lookahead_frames(&self) -> usize {
        0
    }

    fn treats_parts_apart(&self) -> bool {
        self.gain.treats_parts_apart()
    }

    fn prime(&mut self, frame: &Frame) {
        if !frame.silent {
            self.speech_variance.prime(frame, self.noise.track(frame));
        }
    }

    fn start_from_noise(&mut self, variance: &[f32]) {
        self.noise.start_from(variance);
    }

    fn next(&mut self, frame: &Frame) -> [&[f32]; 2] {
        if !frame.silent {
            self.estimate(frame);
        }
        [0, usize::from(self.treats_parts_apart())].map(|part| &self.weighted_gains[part][..])
    }

    fn reset(&mut self) {
        self.noise.reset();
        self.speech_variance.reset();
        self.presence.reset();
        self.estimates.reset();
        self.weighted_gains
            .iter_mut()
            .for_each(|gains| gains.fill(0.0));
    }
}
