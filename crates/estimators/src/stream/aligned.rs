//! Enhances recordings: the output has the input's length and timing.

use super::{enhancer::Enhancer, group::Group, options::Options};
use crate::{error::Error, spectral::OPENING_SECONDS};

/// So many samples stay in the cache from one pass over them to the next.
const PIECE_LEN: usize = 4_096;

/// How the enhancer first learns the noise.
#[derive(Clone, Copy, Debug, Default)]
pub enum Start<'a> {
    /// From each channel's first 1.5 s after any digital silence, as with [`Enhancer::prime`].
    #[default]
    Opening,
    /// From these interleaved samples, with [`Enhancer::prime_with_noise`].
    Noise(&'a [f32]),
    /// As it goes, exactly as a live [`Enhancer`] does.
    Live,
}

/// Cleans a recording of any length in bounded memory, and takes the latency out.
pub struct AlignedEnhancer {
    enhancer: Enhancer,
    /// Whether a channel that has not learnt its noise does so from its opening.
    listens_first: bool,
    /// Input that waits until the opening of such a channel is whole.
    held: Vec<f32>,
    opening_len: usize,
    /// Output samples that are still to be dropped.
    delay: usize,
}

impl AlignedEnhancer {
    /// Prepares for a recording.
    pub fn new(
        rate_hz: u32,
        channels: usize,
        options: &Options,
        start: Start,
    ) -> Result<Self, Error> {
        let mut enhancer = Enhancer::new(rate_hz, channels, options)?;
        if let Start::Noise(noise) = start {
            enhancer.prime_with_noise(noise)?;
        }
        Ok(Self {
            listens_first: !matches!(start, Start::Live),
            held: Vec::new(),
            opening_len: (OPENING_SECONDS * rate_hz as f32) as usize * channels,
            delay: enhancer.latency() * channels,
            enhancer,
        })
    }

    /// Takes the next interleaved samples, and appends to `output` those that are ready.
    pub fn push(&mut self, input: &[f32], output: &mut Vec<f32>) {
        for piece in input.chunks(PIECE_LEN) {
            if self.held.is_empty() && self.waiting_groups().next().is_none() {
                clean(&mut self.enhancer, &mut self.delay, piece, output);
            } else {
                self.held.extend_from_slice(piece);
                self.release(self.opening_len, output);
            }
        }
    }

    /// Ends the recording, and appends the rest of the output.
    pub fn finish(mut self, output: &mut Vec<f32>) {
        self.release(0, output);
        self.emit(self.held.len(), output);
        let levels: Vec<f32> = self.enhancer.resting_levels().collect();
        self.held = levels.repeat(self.enhancer.latency());
        self.emit(self.held.len(), output);
    }

    /// Cleans the held input, but stops at an opening of which under `needed_len` samples are held.
    fn release(&mut self, needed_len: usize, output: &mut Vec<f32>) {
        let channels = self.enhancer.channels();
        while let Some((instant, group)) = self.next_opening() {
            self.emit(instant * channels, output);
            if self.held.len() < needed_len {
                return;
            }
            let opening = &self.held[..self.opening_len.min(self.held.len())];
            self.enhancer.groups[group].prime(opening, channels);
        }
        // A group that still waits must be shown whole instants.
        let unit = if self.waiting_groups().next().is_some() {
            channels
        } else {
            1
        };
        self.emit(self.held.len() / unit * unit, output);
    }

    /// The groups that are still to learn from their opening, with their indices.
    fn waiting_groups(&self) -> impl Iterator<Item = (usize, &Group)> {
        let groups = self.enhancer.groups.iter().enumerate();
        groups.filter(|(_, group)| self.listens_first && !group.is_primed())
    }

    /// The first instant of the held input at which a waiting group sounds, and that group.
    fn next_opening(&self) -> Option<(usize, usize)> {
        let openings = self.waiting_groups().filter_map(|(index, group)| {
            Some((
                group.first_sound(&self.held, self.enhancer.channels())?,
                index,
            ))
        });
        openings.min()
    }

    /// Cleans the first `len` held samples.
    fn emit(&mut self, len: usize, output: &mut Vec<f32>) {
        clean(
            &mut self.enhancer,
            &mut self.delay,
            &self.held[..len],
            output,
        );
        self.held.drain(..len);
    }
}

/// Appends the enhancer's output for `input`, less any of the `delay` that is left.
fn clean(enhancer: &mut Enhancer, delay: &mut usize, input: &[f32], output: &mut Vec<f32>) {
    for piece in input.chunks(PIECE_LEN) {
        let start = output.len();
        output.extend_from_slice(piece);
        enhancer.process(&mut output[start..]);
        let early = piece.len().min(*delay);
        output.drain(start..start + early);
        *delay -= early;
    }
}

/// Cleans a whole recording of interleaved samples.
pub fn enhance(
    samples: &[f32],
    rate_hz: u32,
    channels: usize,
    options: &Options,
) -> Result<Vec<f32>, Error> {
    AlignedEnhancer::new(rate_hz, channels, options, Start::Opening)?.enhance(samples)
}

impl AlignedEnhancer {
    /// Cleans a whole recording in one call. Unlike [`push`](Self::push), it refuses samples that
    /// are not finite.
    pub fn enhance(mut self, samples: &[f32]) -> Result<Vec<f32>, Error> {
        let channels = self.enhancer.channels();
        if !samples.len().is_multiple_of(channels) {
            return Err(Error::RaggedChannels {
                samples: samples.len(),
                channels,
            });
        }
        let mut output = Vec::with_capacity(samples.len() + self.delay);
        for (index, piece) in samples.chunks(PIECE_LEN).enumerate() {
            require_finite(piece, index * PIECE_LEN, channels)?;
            self.push(piece, &mut output);
        }
        self.finish(&mut output);
        Ok(output)
    }
}

/// Refuses a NaN or an infinity in `piece`, which begins `offset` samples into interleaved audio.
pub fn require_finite(piece: &[f32], offset: usize, channels: usize) -> Result<(), Error> {
    // The fold vectorises, and a search does not.
    if piece
        .iter()
        .fold(true, |finite, sample| finite & sample.is_finite())
    {
        return Ok(());
    }
    let index = piece.iter().take_while(|sample| sample.is_finite()).count();
    Err(Error::NotFinite {
        sample: (offset + index) / channels,
        channel: (offset + index) % channels,
        value: piece[index],
    })
}
