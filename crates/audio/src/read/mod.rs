//! Reading audio of any supported format, from a file or a pipe.

mod compressed;
mod foreign;
mod id3;
mod mp4_edit;
mod open;
mod pcm;
mod signature;
mod sphere;
mod stream;
mod trim;
mod wav;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Audio, Container, Error, MAX_LOADED_SAMPLES, Result, Spec, Warning};
pub(crate) use signature::{Opening, Signature};

type Bytes = Box<dyn Read + Send + Sync>;

/// What every format provides.
trait Decoder: Send {
    fn spec(&self) -> Spec;
    /// The length, where the header states it exactly.
    fn frame_count(&self) -> Option<u64>;
    /// Appends at least one frame, or none at the end.
    fn decode(&mut self, samples: &mut Vec<f32>) -> Result<()>;
    fn warnings(&self) -> Vec<Warning>;
}

/// Reads audio block by block, in memory that does not grow with its length.
///
/// Its errors do not name the file: the caller, who may be reading a pipe, does.
pub struct Reader {
    decoder: Box<dyn Decoder>,
    signature: Signature,
    frames_read: u64,
}

impl Reader {
    /// Opens a file, or a named pipe, and reads its header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = File::open(&path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Self::from_pipe(file);
        }
        let is_named_mp3 = path
            .as_ref()
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("mp3"));
        Self::new(open::file(file, metadata.len(), is_named_mp3))
    }

    /// Reads the header from a source that cannot seek, such as standard input.
    pub fn from_pipe(pipe: impl Read + Send + Sync + 'static) -> Result<Self> {
        Self::new(open::pipe(Box::new(pipe)))
    }

    fn new(opened: Result<(Box<dyn Decoder>, Signature)>) -> Result<Self> {
        let (decoder, signature) = opened.map_err(Error::in_header)?;
        Ok(Self {
            decoder,
            signature,
            frames_read: 0,
        })
    }

    /// Rate, channels and depth.
    pub fn spec(&self) -> Spec {
        self.decoder.spec()
    }

    /// The length in frames, where the header states it exactly.
    pub fn frame_count(&self) -> Option<u64> {
        self.decoder.frame_count()
    }

    /// The container in which a copy best keeps this audio's form: FLAC for FLAC, otherwise WAV.
    pub fn nearest_container(&self) -> Container {
        if self.signature == Signature::Flac {
            Container::Flac
        } else {
            Container::Wav
        }
    }

    /// Appends the next block to `samples` and returns its frame count, which is 0 at the end.
    ///
    /// A live pipe's block is what has arrived so far.
    pub fn read_block(&mut self, samples: &mut Vec<f32>) -> Result<usize> {
        let start = samples.len();
        self.decoder.decode(samples)?;
        let (spec, block) = (self.spec(), &samples[start..]);
        spec.check_finite(block, self.frames_read)?;
        let frames = block.len() / spec.channels;
        self.frames_read += frames as u64;
        Ok(frames)
    }

    /// The flaws met so far: complete once the end has been read.
    pub fn warnings(&self) -> Vec<Warning> {
        self.decoder.warnings()
    }

    /// Reads all that is left, up to [`MAX_LOADED_SAMPLES`].
    pub fn read_to_end(mut self) -> Result<Audio> {
        let spec = self.spec();
        let declared_samples = self.frame_count().unwrap_or(0) * spec.channels as u64;
        if declared_samples > MAX_LOADED_SAMPLES as u64 {
            return Err(Error::TooLongToLoad);
        }
        let mut samples = Vec::with_capacity(declared_samples as usize);
        while self.read_block(&mut samples)? > 0 {
            if samples.len() > MAX_LOADED_SAMPLES {
                return Err(Error::TooLongToLoad);
            }
        }
        Ok(Audio {
            spec,
            samples,
            warnings: self.warnings(),
        })
    }
}

/// Reads a whole file. An error names it.
pub fn read(path: impl AsRef<Path>) -> Result<Audio> {
    let path = path.as_ref();
    Reader::open(path)
        .and_then(Reader::read_to_end)
        .map_err(|error| error.at(path))
}

/// An unsigned integer of up to eight bytes.
fn number(bytes: &[u8], big_endian: bool) -> u64 {
    let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
    if big_endian {
        bytes.iter().fold(0, append)
    } else {
        bytes.iter().rev().fold(0, append)
    }
}
