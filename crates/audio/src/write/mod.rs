//! Writing WAV and FLAC, to a file or a pipe.

mod flac;
mod quantize;
mod wav;

use std::io::{Cursor, Seek, SeekFrom, Write};
use std::path::Path;

pub use self::quantize::quantize;
use crate::{Encoding, Result, Spec, Timecode, Warning};

/// Linux takes a file in aligned pieces of this size at little more than half the cost of small or
/// unaligned ones.
const PIECE_BYTES: usize = 1 << 18;

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// WAV, which becomes RF64 past 4 GB.
    Wav,
    /// FLAC, which holds up to eight channels of integers.
    Flac,
}

impl Container {
    /// The container that a path's extension names, in upper or lower case.
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Wav, Self::Flac]
            .into_iter()
            .find(|container| extension.eq_ignore_ascii_case(container.extension()))
    }

    /// The usual extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wav => "wav",
            Self::Flac => "flac",
        }
    }

    /// The encoding in which this container stores audio of the given one.
    pub fn stored_encoding(self, encoding: Encoding) -> Encoding {
        match (self, encoding) {
            (Self::Flac, Encoding::Float32 | Encoding::Float64) => Encoding::Int24,
            (Self::Flac, Encoding::MuLaw | Encoding::ALaw) => Encoding::Int16,
            _ => encoding,
        }
    }
}

/// What each container provides.
trait Encoder: Send {
    /// The header for a length, if known. It has the same size whatever the length.
    fn header(&self, frames: Option<u64>) -> Result<Vec<u8>>;
    /// Appends the bytes that `samples` complete, and returns how many samples saturated.
    fn encode(&mut self, samples: &[f32], bytes: &mut Vec<u8>) -> u64;
    /// Appends what follows the last of `frames`.
    fn finish(&mut self, frames: u64, header_has_length: bool, bytes: &mut Vec<u8>);
}

/// What a [`Writer`] wrote.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Written {
    /// Samples per channel.
    pub frames: u64,
    /// Samples that lay past full scale and were held to it. Floating point is never held.
    pub saturated_samples: u64,
    /// What the output does not keep.
    pub warnings: Vec<Warning>,
}

/// Writes audio block by block. It has its own buffer, so the sink needs none.
pub struct Writer<W> {
    sink: W,
    spec: Spec,
    expected_frames: Option<u64>,
    first_header: Vec<u8>,
    encoder: Box<dyn Encoder>,
    bytes: Vec<u8>,
    bytes_sent: u64,
    written: Written,
}

impl<W: Write> Writer<W> {
    /// Starts a file. `expected_frames` goes into the header, which on a pipe cannot be corrected later.
    pub fn new(
        sink: W,
        container: Container,
        spec: Spec,
        expected_frames: Option<u64>,
    ) -> Result<Self> {
        Self::with_timecode(sink, container, spec, expected_frames, &Timecode::default())
    }

    /// Starts a file that carries a timecode.
    pub fn with_timecode(
        sink: W,
        container: Container,
        spec: Spec,
        expected_frames: Option<u64>,
        timecode: &Timecode,
    ) -> Result<Self> {
        Spec::checked(
            spec.sample_rate_hz.into(),
            spec.channels as u64,
            spec.encoding,
        )?;
        let (from, to) = (spec.encoding, container.stored_encoding(spec.encoding));
        let mut warnings = Vec::from_iter(
            (from.is_float() && from != to).then_some(Warning::Rounded { from, to }),
        );
        let spec = Spec {
            encoding: to,
            ..spec
        };
        let encoder: Box<dyn Encoder> = match container {
            Container::Wav => Box::new(wav::WavEncoder::new(
                spec,
                expected_frames,
                timecode.clone(),
            )),
            Container::Flac => {
                warnings.extend(timecode.notes().map(Warning::NotInFlac));
                Box::new(flac::FlacEncoder::new(spec, timecode.time_reference())?)
            }
        };
        let first_header = encoder.header(expected_frames)?;
        let mut bytes = Vec::with_capacity(2 * PIECE_BYTES);
        bytes.extend(&first_header);
        Ok(Self {
            sink,
            spec,
            expected_frames,
            first_header,
            encoder,
            bytes,
            bytes_sent: 0,
            written: Written {
                warnings,
                ..Written::default()
            },
        })
    }

    /// Writes interleaved samples.
    ///
    /// # Panics
    /// If `samples` does not hold whole frames.
    pub fn write(&mut self, samples: &[f32]) -> Result<()> {
        assert!(
            samples.len().is_multiple_of(self.spec.channels),
            "a block must hold whole frames"
        );
        self.spec.check_finite(samples, self.written.frames)?;
        self.written.saturated_samples += self.encoder.encode(samples, &mut self.bytes);
        self.written.frames += (samples.len() / self.spec.channels) as u64;
        self.send(self.bytes.len() - self.bytes.len() % PIECE_BYTES)
    }

    /// Passes on all that is encoded, for a listener who is waiting.
    pub fn flush(&mut self) -> Result<()> {
        self.send(self.bytes.len())?;
        Ok(self.sink.flush()?)
    }

    /// Ends a stream that cannot seek, leaving the header as it was first written.
    pub fn finish_pipe(mut self) -> Result<Written> {
        self.send_end(self.expected_frames == Some(self.written.frames))?;
        Ok(self.written)
    }

    fn send_end(&mut self, header_has_length: bool) -> Result<()> {
        self.encoder
            .finish(self.written.frames, header_has_length, &mut self.bytes);
        if self.written.saturated_samples > 0 {
            self.written
                .warnings
                .push(Warning::Clipped(self.written.saturated_samples));
        }
        self.flush()
    }

    fn send(&mut self, count: usize) -> Result<()> {
        self.sink.write_all(&self.bytes[..count])?;
        self.bytes_sent += count as u64;
        self.bytes.drain(..count);
        Ok(())
    }
}

impl<W: Write + Seek> Writer<W> {
    /// Ends a file, and puts its true length, and FLAC's MD5, in the header.
    pub fn finish(mut self) -> Result<Written> {
        self.send_end(true)?;
        self.bytes = self.encoder.header(Some(self.written.frames))?;
        if self.bytes == self.first_header {
            return Ok(self.written);
        }
        let start = self.sink.stream_position()? - self.bytes_sent;
        self.sink.seek(SeekFrom::Start(start))?;
        self.flush()?;
        Ok(self.written)
    }
}

/// The bytes of a whole file that holds the interleaved `samples`.
pub fn encode(samples: &[f32], container: Container, spec: Spec) -> Result<(Vec<u8>, Written)> {
    let mut file = Cursor::new(Vec::new());
    let frames = samples
        .len()
        .checked_div(spec.channels)
        .map(|frames| frames as u64);
    let mut writer = Writer::new(&mut file, container, spec, frames)?;
    writer.write(samples)?;
    let written = writer.finish()?;
    Ok((file.into_inner(), written))
}
