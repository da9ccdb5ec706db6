//! ID3 tags, which taggers made for MP3 also put around WAV and FLAC files.

use std::io::{self, BufRead, BufReader, Read};

const V1_BYTES: usize = 128;
const V2_HEADER_BYTES: u64 = 10;
const V2_HAS_FOOTER: u8 = 0x10;

/// The whole size of the ID3v2 tag with which `bytes` start, if they do.
pub(super) fn leading_tag_bytes(bytes: &[u8]) -> Option<u64> {
    let &[b'I', b'D', b'3', _, _, flags, a, b, c, d, ..] = bytes else {
        return None;
    };
    let seven_bits = |size: u64, byte: u8| size << 7 | u64::from(byte & 0x7F);
    let headers = if flags & V2_HAS_FOOTER == 0 { 1 } else { 2 };
    Some([a, b, c, d].into_iter().fold(0, seven_bits) + headers * V2_HEADER_BYTES)
}

/// A stream without the ID3v1 tag that may close it. symphonia would take the tag for a part of
/// the last FLAC frame, and drop that frame for its checksum.
pub(super) struct WithoutClosingTag<R> {
    source: BufReader<R>,
    /// Until the end, the last [`V1_BYTES`] of these are held back.
    pending: Vec<u8>,
    ended: bool,
}

impl<R: Read> WithoutClosingTag<R> {
    pub(super) fn new(source: R) -> Self {
        Self {
            source: BufReader::with_capacity(1 << 15, source),
            pending: Vec::new(),
            ended: false,
        }
    }
}

impl<R: Read> Read for WithoutClosingTag<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.ended && self.pending.len() <= V1_BYTES {
            let arrived = self.source.fill_buf()?;
            let count = arrived.len();
            self.pending.extend(arrived);
            self.source.consume(count);
            self.ended = count == 0;
            if self.ended && self.pending.len() == V1_BYTES && self.pending.starts_with(b"TAG") {
                self.pending.clear();
            }
        }
        let ready = self.pending.len() - if self.ended { 0 } else { V1_BYTES };
        let count = (&self.pending[..ready]).read(buffer)?;
        self.pending.drain(..count);
        Ok(count)
    }
}
