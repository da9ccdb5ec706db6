//! Reading audio of any supported format, from a file or a pipe.

mod bytes;
mod codec;
mod decoder;
mod flac;
mod foreign;
mod mp3;
mod mp4;
mod mpeg;
mod ogg;
mod open;
mod pcm;
mod riff;
mod scanner;
mod signature;
mod sphere;
mod timeline;
mod wav;

use bytes::{bits, number};
use decoder::{Bytes, Decoder};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Audio, Container, Error, MAX_LOADED_SAMPLES, Result, Spec, Timecode, Warning};
pub(crate) use signature::{Opening, Signature};
use timeline::Timeline;

/// Reads audio block by block, in memory that does not grow with its length.
///
/// Every sample keeps its place in time: silence stands for what is lost, with a warning.
/// Its errors do not name the file: the caller, who may be reading a pipe, does.
pub struct Reader {
    decoder: Box<dyn Decoder>,
    signature: Signature,
    timeline: Timeline,
    has_ended: bool,
}

impl Reader {
    /// Opens a file, or a named pipe, and reads its header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = File::open(&path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Self::from_pipe(file);
        }
        let named = Signature::from_extension(path.as_ref());
        Self::new(open::file(file, metadata.len(), named))
    }

    /// Reads the header from a source that cannot seek, such as standard input.
    pub fn from_pipe(pipe: impl Read + Send + Sync + 'static) -> Result<Self> {
        Self::new(open::pipe(Box::new(pipe)))
    }

    fn new(opened: Result<(Box<dyn Decoder>, Signature)>) -> Result<Self> {
        let (decoder, signature) = opened.map_err(Error::in_header)?;
        Ok(Self {
            timeline: Timeline::new(decoder.spec()),
            decoder,
            signature,
            has_ended: false,
        })
    }

    /// Rate, channels and depth.
    pub fn spec(&self) -> Spec {
        self.timeline.spec()
    }

    /// The length in frames, where the header states it exactly.
    pub fn frame_count(&self) -> Option<u64> {
        self.decoder.frame_count()
    }

    /// Where the recording lies on its recorder's clock.
    pub fn timecode(&self) -> Timecode {
        self.decoder.timecode()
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
        while samples.len() == start && !self.timeline.release(samples) && !self.has_ended {
            match self.decoder.decode(samples, &mut self.timeline)? {
                Some(spec) => self.timeline.admit(spec, samples, start)?,
                None => {
                    self.has_ended = true;
                    self.timeline.finish()?;
                }
            }
        }
        Ok((samples.len() - start) / self.spec().channels)
    }

    /// The flaws met so far: complete once the end has been read.
    pub fn warnings(&self) -> Vec<Warning> {
        self.timeline.warnings()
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
