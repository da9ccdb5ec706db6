//! Channels that share their gains: each channel by itself, or all of them when linked.

use std::ops::Range;

use garchkit_simd::padded;
use garchkit_stft::Framing;

use super::{channel::Channel, gains::BlindGains};
use crate::frame::Frame;

/// The fewest frames from which a noise sample's variance is taken.
const MIN_NOISE_FRAMES: usize = 4;

/// Its methods take audio in which `stride` channels are interleaved.
#[derive(Clone)]
pub struct Group {
    members: Range<usize>,
    framing: Framing,
    frame: Frame,
    gains: BlindGains,
    is_primed: bool,
}

impl Group {
    pub fn new(members: Range<usize>, framing: &Framing, gains: BlindGains) -> Self {
        Self {
            members,
            framing: framing.clone(),
            frame: Frame::new(framing.bins(), gains.needs_real_shares()),
            gains,
            is_primed: false,
        }
    }

    pub fn reset(&mut self) {
        self.gains.reset();
        self.is_primed = false;
    }

    /// Analyses the full hop of each member, and estimates the speech in its oldest frame.
    pub fn estimate(&mut self, channels: &mut [Channel], least_gain: f32) {
        let members = &mut channels[self.members.clone()];
        self.observe(members);
        let gains = self.gains.next(&self.frame);
        for channel in members {
            channel.apply(gains, least_gain);
        }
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
        self.listen(opening, stride, BlindGains::prime);
        self.is_primed = true;
    }

    /// Returns whether there was enough noise to learn from.
    pub fn prime_with_noise(&mut self, noise: &[f32], stride: usize) -> bool {
        let (mut mean, mut frames) = (padded(self.framing.bins()), 0);
        // The first frame, and the first after digital silence, are partly empty.
        let mut after_silence = true;
        self.listen(noise, stride, |_, frame| {
            if !std::mem::replace(&mut after_silence, frame.silent) && !frame.silent {
                frames += 1;
                for (mean, power) in mean.iter_mut().zip(frame.power.iter()) {
                    *mean += (power - *mean) / frames as f32;
                }
            }
        });
        if frames < MIN_NOISE_FRAMES {
            return false;
        }
        self.gains.tracker.set_variance(&mean);
        self.is_primed = true;
        true
    }

    /// Shows `hear` each frame of `samples`, apart from the stream.
    fn listen(
        &mut self,
        samples: &[f32],
        stride: usize,
        mut hear: impl FnMut(&mut BlindGains, &Frame),
    ) {
        let mut members = vec![Channel::new(&self.framing, 0); self.members.len()];
        let mut scratch = Vec::new();
        for hop in samples.chunks_exact(self.framing.hop() * stride) {
            hop.clone_into(&mut scratch);
            for (channel, index) in members.iter_mut().zip(self.members.clone()) {
                channel.exchange(&mut scratch[index..], stride, 0);
            }
            self.observe(&mut members);
            hear(&mut self.gains, &self.frame);
        }
    }

    fn observe(&mut self, members: &mut [Channel]) {
        members.iter_mut().for_each(Channel::analyze);
        self.frame
            .observe(members.iter().map(Channel::newest_spectrum));
    }
}
