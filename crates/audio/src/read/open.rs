//! Choosing the decoder for a file or a pipe.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};

use super::flac::FlacDecoder;
use super::mp4::Mp4Decoder;
use super::mpeg::MpegDecoder;
use super::ogg::OggDecoder;
use super::pcm::{Layout, PcmDecoder};
use super::{Bytes, Decoder, Opening, Signature, sphere, wav};
use crate::{Error, Result};

/// `named` is the format to look for if the opening shows none.
pub(super) fn file(
    mut file: File,
    file_bytes: u64,
    named: Option<Signature>,
) -> Result<(Box<dyn Decoder>, Signature)> {
    let opening = Opening::read(&mut file)?;
    let signature = match (opening.signature(), named) {
        (Err(Error::UnknownFormat), Some(named)) if opening.may_be_damaged() => named,
        (signature, _) => signature?,
    };
    let offset = opening.tag_bytes;
    let decoder: Box<dyn Decoder> = match signature {
        Signature::Mp4 if offset == 0 => Box::new(Mp4Decoder::open(file)?),
        Signature::Wav | Signature::Sphere => {
            file.seek(SeekFrom::Start(offset))?;
            let layout = read_layout(signature, &mut BufReader::with_capacity(512, &file))?;
            Box::new(PcmDecoder::from_file(
                file,
                offset,
                file_bytes.saturating_sub(offset),
                layout,
            )?)
        }
        _ => in_sequence(signature, opening, Box::new(file))?,
    };
    Ok((decoder, signature))
}

pub(super) fn pipe(mut pipe: Bytes) -> Result<(Box<dyn Decoder>, Signature)> {
    let opening = Opening::read(&mut pipe)?;
    let signature = opening.signature()?;
    Ok((in_sequence(signature, opening, pipe)?, signature))
}

/// Decodes `opening` and then `rest`, without seeking in it.
fn in_sequence(signature: Signature, opening: Opening, rest: Bytes) -> Result<Box<dyn Decoder>> {
    let has_tag = opening.tag_bytes > 0;
    let mut bytes: Bytes = Box::new(Cursor::new(opening.bytes).chain(rest));
    Ok(match signature {
        Signature::Wav | Signature::Sphere => {
            let mut bytes = BufReader::with_capacity(512, bytes);
            let layout = read_layout(signature, &mut bytes)?;
            Box::new(PcmDecoder::from_pipe(bytes, layout))
        }
        Signature::Flac => Box::new(FlacDecoder::open(bytes)?),
        Signature::Ogg => Box::new(OggDecoder::open(bytes)?),
        Signature::Mpeg => match MpegDecoder::open(bytes) {
            Err(Error::UnknownFormat) if has_tag => {
                return Err(Error::malformed("no MP3 or AAC frames follow its ID3 tag"));
            }
            outcome => Box::new(outcome?),
        },
        Signature::Mp4 => {
            // An M4A file usually ends with its index, so it cannot be decoded as it arrives.
            let mut file = tempfile::tempfile()?;
            io::copy(&mut bytes, &mut file)?;
            Box::new(Mp4Decoder::open(file)?)
        }
    })
}

fn read_layout(signature: Signature, source: &mut impl Read) -> Result<Layout> {
    match signature {
        Signature::Sphere => sphere::read_header(source),
        _ => wav::read_header(source),
    }
}
