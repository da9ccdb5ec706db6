//! FLAC output (RFC 9639).
//!
//! The encoder is written here for speed: it tries one predictor per block where libraries search.
//! `docs/audio-files.md` compares them.

mod bits;
mod predictor;
mod subframe;

use md5::{Digest, Md5};

use super::Encoder;
use super::quantize::{pack, quantize};
use crate::flac_format::{
    RATE_FIELDS, RATES_HZ, SPEAKER_MASK_KEY, TIME_REFERENCE_KEY, crc8, crc16, usual_speaker_mask,
};
use crate::{Error, Result, Spec};
use bits::BitWriter;
use subframe::SubframeEncoder;

const BLOCK_FRAMES: usize = 4096;
const MAX_CHANNELS: usize = 8;
/// The channel code of a frame that holds the mean and the difference of two channels.
const MID_SIDE: u8 = 0b1010;

pub(super) struct FlacEncoder {
    spec: Spec,
    bits: u32,
    /// Interleaved samples that do not yet fill a block.
    pending: Vec<i32>,
    channels: Vec<Vec<i32>>,
    subframes: SubframeEncoder,
    /// Room for the largest frame.
    frame: Vec<u8>,
    block_number: u64,
    time_reference: Option<u64>,
    /// Of the samples so far, and of them all once they have ended.
    md5: Md5,
    final_md5: [u8; 16],
    packed: Vec<u8>,
}

impl FlacEncoder {
    pub(super) fn new(spec: Spec, time_reference: Option<u64>) -> Result<Self> {
        if spec.channels > MAX_CHANNELS {
            return Err(Error::Unsupported(format!(
                "FLAC with more than {MAX_CHANNELS} channels"
            )));
        }
        Ok(Self {
            spec,
            bits: 8 * spec.encoding.bytes() as u32,
            pending: Vec::new(),
            channels: vec![Vec::new(); spec.channels],
            subframes: SubframeEncoder::default(),
            frame: vec![0; BLOCK_FRAMES * (spec.frame_bytes() + 1) + 128],
            block_number: 0,
            time_reference,
            md5: Md5::default(),
            final_md5: [0; 16],
            packed: Vec::new(),
        })
    }

    /// Encodes the first `count` pending samples.
    fn encode_pending(&mut self, count: usize, bytes: &mut Vec<u8>) {
        let mut pending = std::mem::take(&mut self.pending);
        for block in pending[..count].chunks(BLOCK_FRAMES * self.spec.channels) {
            fearless_simd::dispatch!(garchkit_simd::level(), _simd => self.encode_block(block, bytes));
            self.packed.clear();
            pack(block, self.spec.encoding.bytes(), &mut self.packed);
            self.md5.update(&self.packed);
        }
        pending.drain(..count);
        self.pending = pending;
    }

    #[inline(always)]
    fn encode_block(&mut self, block: &[i32], bytes: &mut Vec<u8>) {
        let is_mid_side = self.separate_channels(block);
        let start = bytes.len();
        self.push_frame_header(is_mid_side, bytes);
        bytes.push(crc8(&bytes[start..]));

        let mut writer = BitWriter::new(&mut self.frame);
        for (index, samples) in self.channels.iter().enumerate() {
            let is_difference = is_mid_side && index == 1;
            self.subframes
                .encode(samples, self.bits + u32::from(is_difference), &mut writer);
        }
        bytes.extend_from_slice(writer.finish());
        bytes.extend(crc16(0, &bytes[start..]).to_be_bytes());
        self.block_number += 1;
    }

    /// Fills `self.channels`, and says whether they hold mid and side (section 4.2).
    #[inline(always)]
    fn separate_channels(&mut self, block: &[i32]) -> bool {
        let frames = block.len() / self.spec.channels;
        self.channels
            .iter_mut()
            .for_each(|channel| channel.resize(frames, 0));
        match &mut self.channels[..] {
            [mono] => mono.copy_from_slice(block),
            // The difference of 32-bit samples would not fit.
            [first, second] if self.bits < 32 => {
                let pairs = block.as_chunks().0;
                let is_mid_side = prefers_mid_side(pairs);
                for ((first, second), &[left, right]) in first.iter_mut().zip(second).zip(pairs) {
                    (*first, *second) = if is_mid_side {
                        ((left + right) >> 1, left - right)
                    } else {
                        (left, right)
                    };
                }
                return is_mid_side;
            }
            channels => {
                for (index, channel) in channels.iter_mut().enumerate() {
                    for (sample, frame) in channel
                        .iter_mut()
                        .zip(block.chunks_exact(self.spec.channels))
                    {
                        *sample = frame[index];
                    }
                }
            }
        }
        false
    }

    /// Section 9.1, without the closing CRC.
    fn push_frame_header(&self, is_mid_side: bool, bytes: &mut Vec<u8>) {
        const LENGTH_FOLLOWS: u8 = 0b0111;
        let rate_hz = self.spec.sample_rate_hz;
        let holds_rate = |&(_, unit_hz, width): &(u8, u32, usize)| {
            rate_hz.is_multiple_of(unit_hz) && rate_hz / unit_hz < 1 << (8 * width)
        };
        let (rate_code, rate_unit_hz, rate_width) =
            match RATES_HZ.iter().position(|&listed| listed == rate_hz) {
                Some(index) => (index as u8 + 1, 1, 0),
                // Code 0 refers to the stream's header, and so leaves the streamable subset.
                None => RATE_FIELDS
                    .into_iter()
                    .find(holds_rate)
                    .unwrap_or((0, 1, 0)),
            };
        let channel_code = if is_mid_side {
            MID_SIDE
        } else {
            self.spec.channels as u8 - 1
        };
        let depth_code = [0b001, 0b100, 0b110, 0b111][self.spec.encoding.bytes() - 1];
        bytes.extend([
            0xFF,
            0xF8,
            LENGTH_FOLLOWS << 4 | rate_code,
            channel_code << 4 | depth_code << 1,
        ]);
        push_coded_number(self.block_number, bytes);
        bytes.extend((self.channels[0].len() as u16 - 1).to_be_bytes());
        bytes.extend(&(rate_hz / rate_unit_hz).to_be_bytes()[4 - rate_width..]);
    }

    /// The body of the Vorbis comment block (section 8.6).
    fn comments(&self) -> Vec<u8> {
        let mask = self.spec.speaker_mask;
        let layout = (mask != usual_speaker_mask(self.spec.channels))
            .then(|| format!("{SPEAKER_MASK_KEY}={mask:#06X}"));
        let time = self
            .time_reference
            .map(|frames| format!("{TIME_REFERENCE_KEY}={frames}"));
        let with_length =
            |text: &str| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
        let fields: Vec<_> = layout
            .iter()
            .chain(&time)
            .map(|field| with_length(field))
            .collect();
        [
            with_length("garchkit"),
            (fields.len() as u32).to_le_bytes().to_vec(),
            fields.concat(),
        ]
        .concat()
    }
}

/// Bits go with the logarithm of a signal's steps, so the pair with the smaller product wins.
#[inline(always)]
fn prefers_mid_side(pairs: &[[i32; 2]]) -> bool {
    let mut sums = [1u64; 4];
    for (now, before) in pairs[1..].iter().zip(pairs) {
        let (left, right) = (now[0] - before[0], now[1] - before[1]);
        for (sum, step) in sums
            .iter_mut()
            .zip([left, right, (left + right) >> 1, left - right])
        {
            *sum += u64::from(step.unsigned_abs());
        }
    }
    let [left, right, mid, side] = sums.map(u128::from);
    mid * side < left * right
}

/// Section 9.1.5: UTF-8's scheme, stretched to any number.
fn push_coded_number(number: u64, bytes: &mut Vec<u8>) {
    if number < 0x80 {
        return bytes.push(number as u8);
    }
    let continuations = (number.ilog2() - 1) / 5;
    bytes.push(!(0x7F >> continuations) | (number >> (6 * continuations)) as u8);
    bytes.extend(
        (0..continuations)
            .rev()
            .map(|index| 0x80 | (number >> (6 * index)) as u8 & 0x3F),
    );
}

impl Encoder for FlacEncoder {
    /// The signature, the STREAMINFO block (section 8.2), in which 0 stands for "unknown", and the comments.
    fn header(&self, frames: Option<u64>) -> Result<Vec<u8>> {
        let mut header = b"fLaC\x00\x00\x00\x22".to_vec();
        header.extend([(BLOCK_FRAMES as u16).to_be_bytes(); 2].as_flattened());
        header.extend([0; 6]);
        let shape = u64::from(self.spec.sample_rate_hz) << 44
            | (self.spec.channels as u64 - 1) << 41
            | u64::from(self.bits - 1) << 36
            | frames.filter(|&frames| frames < 1 << 36).unwrap_or(0);
        header.extend(shape.to_be_bytes());
        header.extend(self.final_md5);
        let comments = self.comments();
        // The last block, of type 4.
        header.extend((0x84 << 24 | comments.len() as u32).to_be_bytes());
        header.extend(comments);
        Ok(header)
    }

    fn encode(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> u64 {
        let saturated = quantize(samples, self.bits as usize, &mut self.pending);
        let held = self.pending.len();
        self.encode_pending(held - held % (BLOCK_FRAMES * self.spec.channels), bytes);
        saturated
    }

    fn finish(&mut self, _: u64, _: bool, bytes: &mut Vec<u8>) {
        self.encode_pending(self.pending.len(), bytes);
        self.final_md5 = self.md5.finalize_reset().into();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn block_numbers_are_coded_as_utf8_codes_characters() {
        for character in (0..=char::MAX as u32).filter_map(char::from_u32) {
            let mut bytes = Vec::new();
            super::push_coded_number(character.into(), &mut bytes);
            assert_eq!(bytes, character.to_string().as_bytes());
        }
    }
}
