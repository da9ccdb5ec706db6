//! Channels that are cleaned together: each channel by itself, or all of them when linked.

use std::ops::Range;

use garchkit_stft::Complex32;

use super::channel::Channel;
use crate::spectral::SpectralEnhancer;

/// Its methods take audio in which `stride` channels are interleaved.
#[derive(Clone)]
pub struct Group {
    members: Range<usize>,
    enhancer: Box<dyn SpectralEnhancer>,
    is_primed: bool,
}

impl Group {
    pub fn new(members: Range<usize>, enhancer: Box<dyn SpectralEnhancer>) -> Self {
        Self {
            members,
            enhancer,
            is_primed: false,
        }
    }

    pub fn reset(&mut self) {
        self.enhancer.reset();
        self.is_primed = false;
    }

    /// As [`SpectralEnhancer::process`], on the members' share of frames that hold all channels.
    pub fn process(&mut self, newest: &[Complex32], due: &mut [Complex32], least_gain: f32) {
        let bins = self.enhancer.framing().bins();
        let ours = self.members.start * bins..self.members.end * bins;
        self.enhancer
            .process(&newest[ours.clone()], &mut due[ours], least_gain);
    }

    pub fn is_primed(&self) -> bool {
        self.is_primed
    }

    /// The first instant at which a member is not digitally silent.
    pub fn first_sound(&self, samples: &[f32], stride: usize) -> Option<usize> {
        let sounds = |instant: &[f32]| instant[self.members.clone()].iter().any(|&x| x != 0.0);
        samples.chunks_exact(stride).position(sounds)
    }

    pub fn prime(&mut self, opening: &[f32], stride: usize) {
        self.enhancer.prime(&self.analyze(opening, stride));
        self.is_primed = true;
    }

    /// Returns whether there was enough noise to learn from.
    pub fn prime_with_noise(&mut self, noise: &[f32], stride: usize) -> bool {
        let is_learnt = self.enhancer.prime_with_noise(&self.analyze(noise, stride));
        self.is_primed |= is_learnt;
        is_learnt
    }

    /// The members' frames in `samples`, apart from the stream.
    fn analyze(&self, samples: &[f32], stride: usize) -> Vec<Complex32> {
        let framing = self.enhancer.framing();
        let hops = samples.chunks_exact(framing.hop() * stride);
        let mut frames = vec![Complex32::ZERO; hops.len() * self.members.len() * framing.bins()];
        let mut spectra = frames.chunks_exact_mut(framing.bins());
        let (mut members, mut scratch) = (
            vec![Channel::new(framing, 0); self.members.len()],
            Vec::new(),
        );
        for hop in hops {
            hop.clone_into(&mut scratch);
            for ((channel, index), spectrum) in members
                .iter_mut()
                .zip(self.members.clone())
                .zip(&mut spectra)
            {
                channel.exchange(&mut scratch[index..], stride, 0);
                channel.analyze(spectrum);
            }
        }
        frames
    }
}
