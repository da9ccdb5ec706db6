//! Finding the next frame in a stream that may be damaged, and counting what lies before it.
//!
//! FLAC, MP3, AAC and Ogg mark the start of each frame or page, so reading can go on after damage.
//! symphonia's demuxers do so without a word, which shifts all that follows.

use std::io::{self, Read};

use super::{Bytes, number};

const READ_BYTES: usize = 1 << 15;
const ID3V1_BYTES: u64 = 128;
const ID3V2_HEADER_BYTES: u64 = 10;
const APE_HEADER_BYTES: usize = 32;

pub(super) struct Scanner {
    source: Bytes,
    /// Its `start..end` have been read and not yet passed.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

/// The bytes before a frame, or before the end, that are neither a frame nor a tag.
#[derive(Clone, Copy, Default)]
pub(super) struct Junk {
    pub bytes: u64,
    pub first_byte: u8,
}

impl Scanner {
    pub(super) fn new(source: Bytes) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            start: 0,
            end: 0,
        }
    }

    /// At least `count` of the next bytes, or all that are left. It waits for no more than that.
    pub(super) fn peek(&mut self, count: usize) -> io::Result<&[u8]> {
        while self.end - self.start < count {
            if self.start > self.end / 2 {
                self.buffer.copy_within(self.start..self.end, 0);
                (self.start, self.end) = (0, self.end - self.start);
            }
            self.buffer
                .resize(self.buffer.len().max(self.end + READ_BYTES), 0);
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => {
                    self.source = Box::new(io::empty());
                    break;
                }
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// Like [`Self::peek`], from `offset` on.
    pub(super) fn peek_at(&mut self, offset: usize, count: usize) -> io::Result<&[u8]> {
        Ok(self.peek(offset + count)?.get(offset..).unwrap_or_default())
    }

    /// Passes the next `count` bytes, and returns them.
    pub(super) fn take(&mut self, count: usize) -> io::Result<&[u8]> {
        if self.peek(count)?.len() < count {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.start += count;
        Ok(&self.buffer[self.start - count..self.start])
    }

    /// Passes `count` bytes, or all that are left.
    pub(super) fn skip(&mut self, count: u64) -> io::Result<()> {
        let held = count.min((self.end - self.start) as u64);
        self.start += held as usize;
        io::copy(
            &mut self.source.by_ref().take(count - held),
            &mut io::sink(),
        )
        .map(drop)
    }

    /// Moves to the next place that holds one of `first_bytes` and that `recognize` accepts.
    pub(super) fn find<T>(
        &mut self,
        first_bytes: &[u8],
        mut recognize: impl FnMut(&mut Self, Junk) -> io::Result<Option<T>>,
    ) -> io::Result<(Option<T>, Junk)> {
        let mut junk = Junk::default();
        while let Some(&byte) = self.peek(1)?.first() {
            if first_bytes.contains(&byte)
                && let Some(found) = recognize(self, junk)?
            {
                return Ok((Some(found), junk));
            }
            if matches!(byte, b'I' | b'T' | b'A' | b'L')
                && let Some((before, after)) = self.tag(junk)?
            {
                junk.bytes = junk.bytes.saturating_sub(before);
                self.skip(after)?;
                continue;
            }
            if junk.bytes == 0 {
                junk.first_byte = byte;
            }
            junk.bytes += 1;
            self.start += 1;
        }
        Ok((None, junk))
    }

    /// How far a tag that is marked here reaches, back and on. Taggers put them around any
    /// format, and they stay between files that are joined.
    fn tag(&mut self, junk: Junk) -> io::Result<Option<(u64, u64)>> {
        let bytes = self.peek(ID3V1_BYTES as usize + 1)?;
        Ok(if let Some(size) = id3v2_bytes(bytes) {
            Some((0, size))
        } else if bytes.starts_with(b"TAG")
            && (junk.bytes == 0 || bytes.len() as u64 == ID3V1_BYTES)
        {
            Some((0, ID3V1_BYTES))
        } else if bytes.starts_with(b"APETAGEX") && bytes.len() >= APE_HEADER_BYTES {
            // The size counts the items and the footer.
            let (size, is_header) = (number(&bytes[12..16], false), bytes[23] & 0x20 != 0);
            let own = APE_HEADER_BYTES as u64;
            Some(if is_header {
                (0, own + size)
            } else {
                (size.saturating_sub(own), own)
            })
        } else if bytes.starts_with(b"LYRICS200") || bytes.starts_with(b"LYRICSEND") {
            Some((junk.bytes, 9))
        } else {
            None
        })
    }
}

/// The whole size of the ID3v2 tag with which `bytes` start, if they do.
pub(super) fn id3v2_bytes(bytes: &[u8]) -> Option<u64> {
    const HAS_FOOTER: u8 = 0x10;
    let &[b'I', b'D', b'3', 2..=4, 0, flags, a, b, c, d, ..] = bytes else {
        return None;
    };
    let seven_bits = |size: u64, byte: u8| size << 7 | u64::from(byte & 0x7F);
    let headers = if flags & HAS_FOOTER == 0 { 1 } else { 2 };
    Some([a, b, c, d].into_iter().fold(0, seven_bits) + headers * ID3V2_HEADER_BYTES)
}
