//! Choosing the decoder for a file or a pipe.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};

use symphonia::core::io::ReadOnlySource;

use super::compressed::CompressedDecoder;
use super::id3::WithoutClosingTag;
use super::pcm::PcmDecoder;
use super::{Bytes, Decoder, Opening, Signature, mp4_edit, number, sphere, wav};
use crate::{Encoding, Error, Result, Spec, Warning};

pub(super) fn file(
    mut file: File,
    file_bytes: u64,
    is_named_mp3: bool,
) -> Result<(Box<dyn Decoder>, Signature)> {
    let opening = Opening::read(&mut file)?;
    let signature = match opening.signature() {
        // A capture of a broadcast starts in the middle of a frame, and so has no signature.
        Err(Error::UnknownFormat) if is_named_mp3 => Signature::Mpeg,
        signature => signature?,
    };
    let decoder = match signature {
        Signature::Mp4 => mp4(file),
        // symphonia finds the length of these by seeking.
        Signature::Ogg | Signature::Mpeg => {
            file.rewind()?;
            CompressedDecoder::open(Box::new(file), &[])
        }
        _ => {
            let audio_bytes = file_bytes.saturating_sub(opening.tag_bytes);
            in_sequence(signature, opening, Box::new(file), Some(audio_bytes))
        }
    };
    Ok((decoder?, signature))
}

pub(super) fn pipe(mut pipe: Bytes) -> Result<(Box<dyn Decoder>, Signature)> {
    let opening = Opening::read(&mut pipe)?;
    let signature = opening.signature()?;
    Ok((in_sequence(signature, opening, pipe, None)?, signature))
}

/// Decodes `opening` and then `rest`, without seeking in it.
fn in_sequence(
    signature: Signature,
    opening: Opening,
    rest: Bytes,
    file_bytes: Option<u64>,
) -> Result<Box<dyn Decoder>> {
    let mut bytes = Cursor::new(opening.bytes.clone()).chain(rest);
    match signature {
        Signature::Wav | Signature::Sphere => uncompressed(signature, Box::new(bytes), file_bytes),
        Signature::Flac => flac(Box::new(WithoutClosingTag::new(bytes)), &opening.bytes),
        Signature::Ogg | Signature::Mpeg => {
            CompressedDecoder::open(Box::new(ReadOnlySource::new(bytes)), &[])
        }
        Signature::Mp4 => {
            // An M4A file usually ends with its index, so it cannot be decoded as it arrives.
            let mut file = tempfile::tempfile()?;
            io::copy(&mut bytes, &mut file)?;
            mp4(file)
        }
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

fn flac(bytes: Bytes, opening: &[u8]) -> Result<Box<dyn Decoder>> {
    let outcome = CompressedDecoder::open(Box::new(ReadOnlySource::new(bytes)), &[]);
    // symphonia takes a FLAC file without frames for a cut one. Its STREAMINFO tells them apart.
    if let (Err(Error::Io(error)), Some(shape)) = (&outcome, opening.get(18..26))
        && error.kind() == io::ErrorKind::UnexpectedEof
        && let shape = number(shape, true)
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
