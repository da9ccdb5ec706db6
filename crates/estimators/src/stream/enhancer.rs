//! The streaming enhancer that every front end drives.

use garchkit_stft::{Complex32, Framing};

use super::{channel::Channel, group::Group, options::Options, panning::Panning};
use crate::{error::Error, grid::Grid, limits::MAX_CHANNELS, named::Request};

/// Cleans live audio, a block at a time.
///
/// Blocks are interleaved, may have any size, and give the same output however they are cut.
/// Each channel is cleaned by itself, and a source that is panned across several keeps its place.
/// [`process`](Self::process), [`reset`](Self::reset) and
/// [`set_max_attenuation_db`](Self::set_max_attenuation_db) neither allocate, lock nor panic.
#[derive(Clone)]
pub struct Enhancer {
    framing: Framing,
    channels: Vec<Channel>,
    pub(super) groups: Vec<Group>,
    /// Needed only between groups.
    panning: Option<Panning>,
    /// The frames that wait to be cleaned, the newest last. Each holds all channels' spectra.
    noisy: Vec<Vec<Complex32>>,
    speech: Vec<Complex32>,
    least_gain: f32,
    /// Samples of the current hop, counted over all channels.
    position: usize,
}

impl Enhancer {
    /// An enhancer that has heard nothing.
    pub fn new(rate_hz: u32, channels: usize, options: &Options) -> Result<Self, Error> {
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(Error::Channels(channels));
        }
        let group_len = if options.link_channels { channels } else { 1 };
        let request = Request {
            rate_hz,
            channels: group_len,
            model: options.model.as_ref(),
        };
        let spectral = options.algorithm.build(&request)?;
        let (framing, lookahead_frames) = (spectral.framing().clone(), spectral.lookahead_frames());
        let copies = std::iter::repeat_n(spectral, channels / group_len).enumerate();
        let group = |(index, copy)| Group::new(index * group_len..(index + 1) * group_len, copy);
        let silence = vec![Complex32::ZERO; channels * framing.bins()];
        let mut enhancer = Self {
            channels: vec![Channel::new(&framing, lookahead_frames); channels],
            groups: copies.map(group).collect(),
            panning: (group_len < channels)
                .then(|| Panning::new(channels, Grid::new(&framing, rate_hz))),
            noisy: vec![silence.clone(); lookahead_frames + 1],
            speech: silence,
            framing,
            least_gain: 1.0,
            position: 0,
        };
        enhancer.set_max_attenuation_db(options.max_attenuation_db)?;
        Ok(enhancer)
    }

    /// Channels in a block.
    pub fn channels(&self) -> usize {
        self.channels.len()
    }

    /// How far the output lags the input, in samples of one channel. It starts with as many zeros.
    pub fn latency(&self) -> usize {
        self.framing.frame_len() + (self.noisy.len() - 1) * self.framing.hop()
    }

    /// Changes [`Options::max_attenuation_db`], from the next frame on.
    pub fn set_max_attenuation_db(&mut self, limit_db: f32) -> Result<(), Error> {
        if limit_db.is_nan() || limit_db < 0.0 {
            return Err(Error::Attenuation(limit_db));
        }
        self.least_gain = 10_f32.powf(-limit_db / 20.0);
        Ok(())
    }

    /// Returns to the state after [`Enhancer::new`], but keeps the attenuation limit.
    pub fn reset(&mut self) {
        self.channels.iter_mut().for_each(Channel::reset);
        self.groups.iter_mut().for_each(Group::reset);
        self.panning.iter_mut().for_each(Panning::reset);
        self.noisy
            .iter_mut()
            .for_each(|frame| frame.fill(Complex32::ZERO));
        self.position = 0;
    }

    /// Replaces `block` with enhanced audio from [`latency`](Self::latency) samples earlier.
    /// A sample that is not finite, or is past ±10¹², counts as zero.
    pub fn process(&mut self, mut block: &mut [f32]) {
        while !block.is_empty() {
            if self.exchange(&mut block) {
                self.clean_hop();
            }
        }
    }

    /// Learns the noise from audio that may hold speech, and gives no output for it.
    ///
    /// Call it with the first 1.5 s of a recording before processing them. Otherwise the enhancer
    /// must learn as it goes, and may turn down speech that comes before the first pause.
    pub fn prime(&mut self, opening: &[f32]) {
        for group in &mut self.groups {
            group.prime(opening, self.channels.len());
        }
    }

    /// Starts the noise tracker from the mean spectrum of `noise`, which holds no speech. A channel
    /// in which `noise` is silent learns nothing from it.
    pub fn prime_with_noise(&mut self, noise: &[f32]) -> Result<(), Error> {
        let mut is_learnt = false;
        for group in &mut self.groups {
            is_learnt |= group.prime_with_noise(noise, self.channels.len());
        }
        is_learnt.then_some(()).ok_or(Error::NoNoise)
    }

    /// What follows the last sample of each channel.
    pub(super) fn resting_levels(&self) -> impl Iterator<Item = f32> {
        let pending = self.position / self.channels.len();
        self.channels
            .iter()
            .map(move |channel| channel.resting_level(pending))
    }

    fn clean_hop(&mut self) {
        let bins = self.framing.bins();
        for (channel, spectrum) in self
            .channels
            .iter_mut()
            .zip(self.noisy[0].chunks_exact_mut(bins))
        {
            channel.analyze(spectrum);
        }
        self.noisy.rotate_left(1);
        let (due, newest) = (&self.noisy[0], &self.noisy[self.noisy.len() - 1]);
        self.speech.copy_from_slice(due);
        for group in &mut self.groups {
            group.process(newest, &mut self.speech, self.least_gain);
        }
        if let Some(panning) = &mut self.panning {
            panning.restore(due, &mut self.speech);
        }
        for (channel, speech) in self
            .channels
            .iter_mut()
            .zip(self.speech.chunks_exact_mut(bins))
        {
            channel.synthesize(speech, self.least_gain);
        }
    }

    /// Exchanges the start of `block` for output, up to the end of the hop, and cuts that off it.
    /// Returns whether the hop is full.
    fn exchange(&mut self, block: &mut &mut [f32]) -> bool {
        let count = self.channels.len();
        let room = self.framing.hop() * count - self.position;
        let taken = room.min(block.len());
        let piece;
        (piece, *block) = std::mem::take(block).split_at_mut(taken);
        for first in 0..count.min(taken) {
            let index = self.position + first;
            self.channels[index % count].exchange(&mut piece[first..], count, index / count);
        }
        self.position = if taken < room {
            self.position + taken
        } else {
            0
        };
        taken == room
    }
}
