//! FLAC output: flac-codec encodes the frames, and the header is written here so that no sink need seek.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use flac_codec::encode::{FlacStreamWriter, Options};

use super::Encoder;
use super::quantize::quantize;
use crate::{Error, Result, Spec};

const BLOCK_FRAMES: usize = 4096;

/// Lets the bytes be taken from an encoder that owns its sink.
#[derive(Clone, Default)]
struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct FlacEncoder {
    spec: Spec,
    frames: FlacStreamWriter<SharedBytes>,
    encoded: SharedBytes,
    pending: Vec<i32>,
}

impl FlacEncoder {
    pub(super) fn new(spec: Spec) -> Result<Self> {
        if spec.channels > 8 {
            return Err(Error::Unsupported(
                "FLAC with more than 8 channels".to_owned(),
            ));
        }
        let encoded = SharedBytes::default();
        let frames = FlacStreamWriter::new(encoded.clone(), Options::fast());
        Ok(Self {
            spec,
            frames,
            encoded,
            pending: Vec::new(),
        })
    }

    fn encode_pending(&mut self, count: usize, bytes: &mut Vec<u8>) -> Result<()> {
        let Spec {
            sample_rate_hz,
            channels,
            encoding,
            ..
        } = self.spec;
        for block in self.pending[..count].chunks(BLOCK_FRAMES * channels) {
            let bits = 8 * encoding.bytes() as u32;
            self.frames
                .write(sample_rate_hz, channels as u8, bits, block)
                .map_err(io::Error::other)?;
        }
        self.pending.drain(..count);
        bytes.append(
            &mut self
                .encoded
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        );
        Ok(())
    }
}

impl Encoder for FlacEncoder {
    fn header(&self, frames: Option<u64>) -> Result<Vec<u8>> {
        let mut header = b"fLaC\x80\x00\x00\x22".to_vec();
        header.extend([(BLOCK_FRAMES as u16).to_be_bytes(); 2].as_flattened());
        header.extend([0; 6]);
        let shape = u64::from(self.spec.sample_rate_hz) << 44
            | (self.spec.channels as u64 - 1) << 41
            | (8 * self.spec.encoding.bytes() as u64 - 1) << 36
            | frames.filter(|&frames| frames < 1 << 36).unwrap_or(0);
        header.extend(shape.to_be_bytes());
        header.extend([0; 16]);
        Ok(header)
    }

    fn encode(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> Result<u64> {
        let saturated = quantize(samples, 8 * self.spec.encoding.bytes(), &mut self.pending);
        let held = self.pending.len();
        self.encode_pending(held - held % (BLOCK_FRAMES * self.spec.channels), bytes)?;
        Ok(saturated)
    }

    fn finish(&mut self, _: u64, _: bool, bytes: &mut Vec<u8>) -> Result<()> {
        self.encode_pending(self.pending.len(), bytes)
    }
}
