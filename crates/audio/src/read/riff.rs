//! The chunks of a WAV file, and those that follow its samples.

use super::number;
use crate::Timecode;
use crate::timecode::MAX_CHUNK_BYTES;
use std::io::{self, Read};

/// Whether `bytes` open with a chunk that fits in `room_bytes`.
pub(super) fn opens_with_chunk(mut bytes: &[u8], big_endian: bool, room_bytes: u64) -> bool {
    read_chunk_header(&mut bytes, big_endian).is_ok_and(|(id, size)| {
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b" _-".contains(byte);
        id.iter().all(is_name) && size + 8 <= room_bytes.min(1 << 26)
    })
}

/// Reads the chunks that follow the samples. Returns the size of any further audio among them,
/// as in files that were joined end to end.
pub(super) fn read_trailer(
    mut source: impl Read,
    big_endian: bool,
    timecode: &mut Timecode,
) -> u64 {
    let mut audio_bytes = 0;
    while let Ok((id, size)) = read_chunk_header(&mut source, big_endian)
        && id.iter().all(|byte| (b' '..=b'~').contains(byte))
    {
        if matches!(&id, b"RIFF" | b"data") {
            audio_bytes += size;
        }
        match read_chunk_body(&mut source, size) {
            Ok(body) => timecode.take_chunk(&id, body, big_endian),
            Err(_) => break,
        }
    }
    audio_bytes
}

pub(super) fn read_chunk_header(
    source: &mut impl Read,
    big_endian: bool,
) -> io::Result<([u8; 4], u64)> {
    let mut header = [[0; 4]; 2];
    source.read_exact(header.as_flattened_mut())?;
    Ok((header[0], number(&header[1], big_endian)))
}

/// Passes the chunk and its pad, and returns as much of it as is ever needed.
pub(super) fn read_chunk_body(source: &mut impl Read, size: u64) -> io::Result<Vec<u8>> {
    let (mut chunk, mut body) = (source.take(size + size % 2), Vec::new());
    let kept_bytes = size.min(MAX_CHUNK_BYTES);
    chunk.by_ref().take(kept_bytes).read_to_end(&mut body)?;
    io::copy(&mut chunk, &mut io::sink())?;
    // Some programs leave out the pad of the last chunk.
    match chunk.limit() > size % 2 {
        true => Err(io::ErrorKind::UnexpectedEof.into()),
        false => Ok(body),
    }
}
