//! The streaming enhancer that every front end drives.

use garchkit_simd::padded;
use garchkit_stft::Framing;

use super::{channel::Channel, gains::BlindGains};
use crate::{
    Error, MAX_CHANNELS, Options, enhancer_framing,
    frame::{Frame, Grid},
};

/// The fewest frames from which a noise sample's variance is taken.
const MIN_NOISE_FRAMES: usize = 4;

/// Cleans live audio, a block at a time.
///
/// Blocks are interleaved, may have any size, and give the same output however they are cut.
/// All channels share one gain for each bin, so the stereo image holds.
/// [`process`](Self::process), [`reset`](Self::reset) and
/// [`set_max_attenuation_db`](Self::set_max_attenuation_db) neither allocate, lock nor panic.
#[derive(Clone)]
pub struct Enhancer {
    framing: Framing,
    channels: Vec<Channel>,
    frame: Frame,
    gains: BlindGains,
    least_gain: f32,
    /// Samples of the current hop, counted over all channels.
    position: usize,
}

impl Enhancer {
    /// An enhancer that has heard nothing.
    pub fn new(rate_hz: u32, channels: usize, options: &Options) -> Result<Self, Error> {
        let framing = enhancer_framing(rate_hz)?;
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(Error::Channels(channels));
        }
        let gains = BlindGains::new(Grid::new(&framing, rate_hz), options)?;
        let mut enhancer = Self {
            channels: vec![Channel::new(&framing, gains.lookahead_frames()); channels],
            frame: Frame::new(framing.bins(), gains.needs_real_shares()),
            gains,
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
        self.framing.frame_len() + self.gains.lookahead_frames() * self.framing.hop()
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
        self.gains.reset();
        self.position = 0;
    }

    /// Replaces `block` with enhanced audio from [`latency`](Self::latency) samples earlier.
    /// A sample that is not finite, or is past ±10¹², counts as zero.
    pub fn process(&mut self, mut block: &mut [f32]) {
        while !block.is_empty() {
            if self.exchange(&mut block) {
                let gains = self.gains.next(&self.frame);
                for channel in &mut self.channels {
                    channel.synthesize(gains, self.least_gain);
                }
            }
        }
    }

    /// Learns the noise from audio that may hold speech, and gives no output for it.
    ///
    /// Call it with the first 1.5 s of a recording before processing them. Otherwise the enhancer
    /// must learn as it goes, and may turn down speech that comes before the first pause.
    pub fn prime(&mut self, opening: &[f32]) {
        self.listen(opening, BlindGains::prime);
    }

    /// Starts the noise tracker from the mean spectrum of `noise`, which holds no speech.
    pub fn prime_with_noise(&mut self, noise: &[f32]) -> Result<(), Error> {
        let (mut mean, mut frames) = (padded(self.framing.bins()), 0);
        // The first frame, and the first after digital silence, are partly empty.
        let mut after_silence = true;
        self.listen(noise, |_, frame| {
            if !std::mem::replace(&mut after_silence, frame.silent) && !frame.silent {
                frames += 1;
                for (mean, power) in mean.iter_mut().zip(frame.power.iter()) {
                    *mean += (power - *mean) / frames as f32;
                }
            }
        });
        if frames < MIN_NOISE_FRAMES {
            return Err(Error::NoNoise);
        }
        self.gains.tracker.set_variance(&mean);
        Ok(())
    }

    /// The constant offset of each channel, as heard so far.
    pub(super) fn offsets(&self) -> impl Iterator<Item = f32> {
        self.channels
            .iter()
            .map(|channel| channel.offset(self.position / self.channels.len()))
    }

    /// Shows `hear` each frame of `samples`, and leaves the stream as it was.
    fn listen(&mut self, samples: &[f32], mut hear: impl FnMut(&mut BlindGains, &Frame)) {
        let fresh = vec![Channel::new(&self.framing, 0); self.channels.len()];
        let stream = (
            std::mem::replace(&mut self.channels, fresh),
            std::mem::take(&mut self.position),
        );
        let mut scratch = Vec::new();
        for hop in samples.chunks(self.framing.hop() * self.channels.len()) {
            hop.clone_into(&mut scratch);
            if self.exchange(&mut &mut scratch[..]) {
                hear(&mut self.gains, &self.frame);
            }
        }
        (self.channels, self.position) = stream;
    }

    /// Exchanges the start of `block` for output, up to the end of the hop, and cuts that off it.
    /// If the hop is full, analyses it and returns true.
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
        self.position += taken;
        if taken < room {
            return false;
        }
        self.position = 0;
        self.channels.iter_mut().for_each(Channel::analyze);
        self.frame
            .observe(self.channels.iter().map(Channel::newest_spectrum));
        true
    }
}
