//! Channels that are cleaned together: each channel by itself, or all of them when linked.

use std::ops::Range;

use garchkit_stft::{Complex32, Framing};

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
        let framing = self.enhancer.framing().clone();
        analyze(&framing, &self.members, opening, stride, |frame| {
            self.enhancer.prime(frame)
        });
        self.is_primed = true;
    }

    /// Returns whether there was enough noise to learn from.
    pub fn prime_with_noise(&mut self, noise: &[f32], stride: usize) -> bool {
        let mut frames = Vec::new();
        analyze(
            self.enhancer.framing(),
            &self.members,
            noise,
            stride,
            |frame| frames.extend_from_slice(frame),
        );
        let is_learnt = self.enhancer.prime_with_noise(&frames);
        self.is_primed |= is_learnt;
        is_learnt
    }
}

/// Shows `hear` each frame of the `members` of `samples`, apart from the stream.
fn analyze(
    framing: &Framing,
    members: &Range<usize>,
    samples: &[f32],
    stride: usize,
    mut hear: impl FnMut(&[Complex32]),
) {
    let mut channels = vec![Channel::new(framing, 0); members.len()];
    let (mut frame, mut scratch) = (
        vec![Complex32::ZERO; members.len() * framing.bins()],
        Vec::new(),
    );
    for hop in samples.chunks_exact(framing.hop() * stride) {
        hop.clone_into(&mut scratch);
        let spectra = frame.chunks_exact_mut(framing.bins());
        for ((channel, index), spectrum) in channels.iter_mut().zip(members.clone()).zip(spectra) {
            channel.exchange(&mut scratch[index..], stride, 0);
            channel.analyze(spectrum);
        }
        hear(&frame);
    }
}
