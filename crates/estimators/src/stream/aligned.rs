//! Enhances recordings: the output has the input's length and timing.

use crate::{Enhancer, Error, Options};

/// How much of a recording is heard before any of it is cleaned.
pub const OPENING_SECONDS: f32 = 1.5;

/// So many samples stay in the cache from one pass over them to the next.
const PIECE_LEN: usize = 4_096;

/// How the enhancer first learns the noise.
#[derive(Clone, Copy, Debug, Default)]
pub enum Start<'a> {
    /// From the first 1.5 s after any digital silence, with [`Enhancer::prime`].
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
    /// The opening audio, for as long as it is being collected.
    opening: Option<Vec<f32>>,
    opening_len: usize,
    /// Output samples that are still to be dropped.
    delay: usize,
    samples_pushed: usize,
    ends_in_zero: bool,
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
            opening: matches!(start, Start::Opening).then(Vec::new),
            opening_len: (OPENING_SECONDS * rate_hz as f32) as usize * channels,
            delay: enhancer.latency() * channels,
            samples_pushed: 0,
            ends_in_zero: true,
            enhancer,
        })
    }

    /// Takes the next interleaved samples, and appends to `output` those that are ready.
    pub fn push(&mut self, mut input: &[f32], output: &mut Vec<f32>) {
        let channels = self.enhancer.channels();
        self.ends_in_zero = input
            .last()
            .map_or(self.ends_in_zero, |&sample| sample == 0.0);
        if let Some(mut opening) = self.opening.take() {
            if opening.is_empty() {
                let zeros = input.iter().take_while(|&&sample| sample == 0.0).count();
                self.emit(&input[..zeros], output);
                input = &input[zeros..];
                if !input.is_empty() {
                    // The opening starts with the first channel, whichever broke the silence.
                    opening.resize(self.samples_pushed % channels, 0.0);
                }
            }
            let wanted = (self.opening_len - opening.len()).min(input.len());
            opening.extend_from_slice(&input[..wanted]);
            input = &input[wanted..];
            if opening.len() < self.opening_len {
                self.opening = Some(opening);
                return;
            }
            self.release(&opening, output);
        }
        self.emit(input, output);
    }

    /// Ends the recording, and appends the rest of the output.
    pub fn finish(mut self, output: &mut Vec<f32>) {
        if let Some(opening) = self.opening.take().filter(|opening| !opening.is_empty()) {
            self.release(&opening, output);
        }
        // Were the future zeros, a constant offset would end with a step.
        let resting = |offset| if self.ends_in_zero { 0.0 } else { offset };
        let offsets: Vec<f32> = self.enhancer.offsets().map(resting).collect();
        self.emit(&offsets.repeat(self.enhancer.latency()), output);
    }

    fn release(&mut self, opening: &[f32], output: &mut Vec<f32>) {
        self.enhancer.prime(opening);
        self.emit(
            &opening[self.samples_pushed % self.enhancer.channels()..],
            output,
        );
    }

    fn emit(&mut self, input: &[f32], output: &mut Vec<f32>) {
        self.samples_pushed += input.len();
        // In pieces, so that each is still in the cache when it is processed.
        for piece in input.chunks(PIECE_LEN) {
            let start = output.len();
            output.extend_from_slice(piece);
            self.enhancer.process(&mut output[start..]);
            let early = self.delay.min(piece.len());
            output.drain(start..start + early);
            self.delay -= early;
        }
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
