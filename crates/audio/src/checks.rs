//! Holds what a file claims, and the samples that it gives, to the limits.

use crate::{Encoding, Error, MAX_CHANNELS, MAX_HOURS, Result, SAMPLE_RATES_HZ, Spec};

impl Encoding {
    /// The integer encoding that holds `bits` bits.
    pub(crate) fn integer(bits: u64) -> Result<Self> {
        match bits {
            1..=8 => Ok(Self::Int8),
            9..=16 => Ok(Self::Int16),
            17..=24 => Ok(Self::Int24),
            25..=32 => Ok(Self::Int32),
            _ => Err(Error::Unsupported(format!("{bits}-bit integer PCM"))),
        }
    }
}

impl Spec {
    /// A spec from a header's claims, held to the limits.
    pub(crate) fn checked(sample_rate_hz: u64, channels: u64, encoding: Encoding) -> Result<Self> {
        if !(1..=MAX_CHANNELS as u64).contains(&channels) {
            return Err(Error::Channels(channels));
        }
        Ok(Self::new(
            checked_rate(sample_rate_hz)?,
            channels as usize,
            encoding,
        ))
    }

    pub(crate) fn check_length(&self, frames: u64) -> Result<()> {
        match frames.div_ceil(3600 * u64::from(self.sample_rate_hz)) {
            ..=MAX_HOURS => Ok(()),
            hours => Err(Error::Length(hours)),
        }
    }

    /// Refuses NaN and infinity in `samples`, which begin at `first_frame` of their stream.
    pub(crate) fn check_finite(&self, samples: &[f32], first_frame: u64) -> Result<()> {
        // A pass with no early exit vectorises; only a failure pays for the search.
        let largest_bits = fearless_simd::dispatch!(garchkit_simd::level(), _simd => {
            samples.iter().fold(0, |largest, sample| sample.abs().to_bits().max(largest))
        });
        if f32::from_bits(largest_bits).is_finite() {
            return Ok(());
        }
        let index = samples
            .iter()
            .take_while(|sample| sample.is_finite())
            .count();
        let frame = first_frame + (index / self.channels) as u64;
        Err(Error::NotFinite {
            frame,
            channel: index % self.channels + 1,
            seconds: self.seconds(frame),
            value: samples[index],
        })
    }
}

pub(crate) fn checked_rate(sample_rate_hz: u64) -> Result<u32> {
    u32::try_from(sample_rate_hz)
        .ok()
        .filter(|rate| SAMPLE_RATES_HZ.contains(rate))
        .ok_or(Error::SampleRate(sample_rate_hz))
}
