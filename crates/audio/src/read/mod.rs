//! Reading audio of any supported format, from a file or a pipe.

mod compressed;
mod mp4_edit;
mod pcm;
mod signature;
mod sphere;
mod wav;

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use symphonia::core::io::{MediaSource, ReadOnlySource};

use crate::{Container, Encoding, Error, MAX_LOADED_SAMPLES, Result, Spec, Warning, resample};
use compressed::CompressedDecoder;
use pcm::PcmDecoder;
pub(crate) use signature::Signature;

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
        let file = File::open(path)?;
        if file.metadata()?.is_file() {
            Self::from_file(file)
        } else {
            Self::from_pipe(file)
        }
    }

    /// Reads the header from a source that cannot seek, such as standard input.
    pub fn from_pipe(mut pipe: impl Read + Send + Sync + 'static) -> Result<Self> {
        let opening = Signature::read_opening(&mut pipe)?;
        let signature = Signature::of(&opening)?;
        let mut bytes = Cursor::new(opening.clone()).chain(pipe);
        let decoder = match signature {
            Signature::Wav | Signature::Sphere => uncompressed(signature, Box::new(bytes), None),
            Signature::Mp4 => {
                // An M4A file usually ends with its index, so it cannot be decoded as it arrives.
                let mut file = tempfile::tempfile()?;
                io::copy(&mut bytes, &mut file)?;
                file.rewind()?;
                return Self::from_file(file);
            }
            _ => compressed(Box::new(ReadOnlySource::new(bytes)), &opening),
        };
        Self::new(decoder, signature)
    }

    fn from_file(mut file: File) -> Result<Self> {
        let opening = Signature::read_opening(&mut file)?;
        let signature = Signature::of(&opening)?;
        file.rewind()?;
        let decoder = match signature {
            Signature::Wav | Signature::Sphere => {
                let file_bytes = file.metadata()?.len();
                uncompressed(signature, Box::new(file), Some(file_bytes))
            }
            Signature::Mp4 => mp4(file),
            _ => compressed(Box::new(file), &opening),
        };
        Self::new(decoder, signature)
    }

    fn new(decoder: Result<Box<dyn Decoder>>, signature: Signature) -> Result<Self> {
        Ok(Self {
            decoder: decoder.map_err(Error::in_header)?,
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

fn uncompressed(
    signature: Signature,
    bytes: Bytes,
    file_bytes: Option<u64>,
) -> Result<Box<dyn Decoder>> {
    let mut bytes = BufReader::with_capacity(512, bytes);
    let layout = match signature {
        Signature::Sphere => sphere::read_header(&mut bytes, file_bytes)?,
        _ => wav::read_header(&mut bytes, file_bytes)?,
    };
    Ok(Box::new(PcmDecoder::new(bytes, layout)))
}

fn compressed(source: Box<dyn MediaSource>, opening: &[u8]) -> Result<Box<dyn Decoder>> {
    let outcome = CompressedDecoder::open(source, &[]);
    // symphonia takes a FLAC file without frames for a cut one. Its STREAMINFO tells them apart.
    if let (Err(Error::Io(error)), Some(shape)) = (&outcome, opening.get(18..26))
        && error.kind() == io::ErrorKind::UnexpectedEof
        && opening.starts_with(b"fLaC")
        && let shape = wav::number(shape, true)
        && shape.trailing_zeros() >= 36
    {
        let encoding = Encoding::integer((shape >> 36 & 31) + 1)?;
        return Ok(Box::new(NoFrames(Spec::checked(
            shape >> 44,
            (shape >> 41 & 7) + 1,
            encoding,
        )?)));
    }
    outcome
}

fn mp4(mut file: File) -> Result<Box<dyn Decoder>> {
    let edits = mp4_edit::read_edits(&mut file)?;
    // symphonia refuses a cut file if it can seek in it, and otherwise reads what is there.
    match mp4_edit::has_whole_media(&mut file)? {
        true => CompressedDecoder::open(Box::new(file), &edits),
        false => CompressedDecoder::open(Box::new(ReadOnlySource::new(file)), &edits),
    }
}

struct NoFrames(Spec);

impl Decoder for NoFrames {
    fn spec(&self) -> Spec {
        self.0
    }

    fn frame_count(&self) -> Option<u64> {
        Some(0)
    }

    fn decode(&mut self, _: &mut Vec<f32>) -> Result<()> {
        Ok(())
    }

    fn warnings(&self) -> Vec<Warning> {
        Vec::new()
    }
}

/// Reads a whole file. An error names it.
pub fn read(path: impl AsRef<Path>) -> Result<Audio> {
    let path = path.as_ref();
    Reader::open(path)
        .and_then(Reader::read_to_end)
        .map_err(|error| error.at(path))
}

/// A whole recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    /// Rate, channels and depth.
    pub spec: Spec,
    /// Interleaved samples.
    pub samples: Vec<f32>,
    /// Flaws that the user should hear of.
    pub warnings: Vec<Warning>,
}

impl Audio {
    /// Samples per channel.
    pub fn frame_count(&self) -> usize {
        self.samples.len() / self.spec.channels
    }

    /// The samples of one channel, counted from 0.
    pub fn channel(&self, index: usize) -> Vec<f32> {
        self.samples
            .chunks_exact(self.spec.channels)
            .map(|frame| frame[index])
            .collect()
    }

    /// The mean of the channels.
    pub fn into_mono(self) -> Vec<f32> {
        match self.spec.channels {
            1 => self.samples,
            channels => {
                let mean = |frame: &[f32]| frame.iter().sum::<f32>() / channels as f32;
                self.samples.chunks_exact(channels).map(mean).collect()
            }
        }
    }

    /// The mean of the channels, resampled if need be.
    pub fn into_mono_at(self, sample_rate_hz: u32) -> Result<Vec<f32>> {
        let own_rate_hz = self.spec.sample_rate_hz;
        let mono = self.into_mono();
        if own_rate_hz == sample_rate_hz {
            Ok(mono)
        } else {
            resample(&mono, own_rate_hz, sample_rate_hz)
        }
    }
}
