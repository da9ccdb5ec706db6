//! Ogg (RFC 3533) that holds Vorbis or FLAC, a page at a time.
//!
//! A page gives the time at its end, so its samples can be placed whatever was lost before it.

use std::io;

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::codec::Codec;
use super::scanner::{Junk, Scanner};
use super::{Bytes, Decoder, Timeline, flac, number};
use crate::{Error, Result, Spec, Warning};

const HEADER_BYTES: usize = 27;
const CONTINUES_PACKET: u8 = 1;
const OPENS_STREAM: u8 = 2;
const CLOSES_STREAM: u8 = 4;
/// Vorbis's longest block. Muxers round times by less, and encoders pad by less.
const MAX_BLOCK_FRAMES: i64 = 8192;
/// A stream whose first pages are missing for longer is a capture of a broadcast, and starts at once.
const MAX_LOST_OPENING_SECONDS: f64 = 60.0;
const NO_GRANULE: i64 = -1;
/// Keeps sums of times from overflowing.
const MAX_GRANULE: i64 = 1 << 60;
const MAX_PACKET_BYTES: usize = 1 << 26;

struct Page {
    flags: u8,
    /// The time at the end of the last whole packet.
    granule: i64,
    serial: u64,
    sequence: u64,
    segment_sizes: Vec<u8>,
    body: Vec<u8>,
}

fn read_page(scanner: &mut Scanner) -> io::Result<(Option<Page>, Junk)> {
    scanner.find(b"O", |scanner, _| {
        let Some(header) = scanner
            .peek(HEADER_BYTES)?
            .get(..HEADER_BYTES)
            .filter(|bytes| bytes.starts_with(b"OggS"))
        else {
            return Ok(None);
        };
        let body_start = HEADER_BYTES + usize::from(header[26]);
        let sizes = scanner
            .peek(body_start)?
            .get(HEADER_BYTES..body_start)
            .unwrap_or_default();
        let length = body_start + sizes.iter().map(|&size| usize::from(size)).sum::<usize>();
        let Some(bytes) = scanner.peek(length)?.get(..length) else {
            return Ok(None);
        };
        let mut crc = Crc32::new(0);
        [&bytes[..22], &[0; 4], &bytes[26..]]
            .into_iter()
            .for_each(|part| crc.process_buf_bytes(part));
        if u64::from(crc.crc()) != number(&bytes[22..26], false) {
            return Ok(None);
        }
        let bytes = scanner.take(length)?;
        Ok(Some(Page {
            flags: bytes[5],
            granule: number(&bytes[6..14], false) as i64,
            serial: number(&bytes[14..18], false),
            sequence: number(&bytes[18..22], false),
            segment_sizes: bytes[HEADER_BYTES..body_start].to_vec(),
            body: bytes[body_start..].to_vec(),
        }))
    })
}

/// Joins the segments of one stream's pages into packets.
#[derive(Default)]
struct Packets {
    next_sequence: u64,
    unfinished: Vec<u8>,
}

impl Packets {
    /// The packets that the page completes, and whether pages are missing before it.
    fn take(&mut self, page: &Page) -> Result<(Vec<Vec<u8>>, bool)> {
        let follows_gap =
            std::mem::replace(&mut self.next_sequence, page.sequence + 1) != page.sequence;
        if follows_gap || page.flags & CONTINUES_PACKET == 0 {
            self.unfinished.clear();
        }
        let mut lacks_start = page.flags & CONTINUES_PACKET != 0 && self.unfinished.is_empty();
        let (mut packets, mut rest) = (Vec::new(), &page.body[..]);
        for &size in &page.segment_sizes {
            let segment;
            (segment, rest) = rest.split_at(size.into());
            if !lacks_start {
                self.unfinished.extend(segment);
            }
            if size < u8::MAX && !std::mem::take(&mut lacks_start) {
                packets.push(std::mem::take(&mut self.unfinished));
            }
        }
        match self.unfinished.len() > MAX_PACKET_BYTES {
            true => Err(Error::malformed("an Ogg packet is longer than 64 MB")),
            false => Ok((packets, follows_gap)),
        }
    }
}

/// The sound of one of the files that may be chained end to end.
struct Link {
    serial: u64,
    /// Of all its streams.
    serials: Vec<u64>,
    packets: Packets,
    codec: Codec,
    is_flac: bool,
    has_picture: bool,
    other_tracks: Option<Warning>,
    /// Packets of sound that shared a page with the last header.
    early_packets: Vec<Vec<u8>>,
    /// The granule position that stands for its start, once known.
    origin: Option<i64>,
    /// Since its last samples, pages are missing, or bytes were unreadable.
    has_gap: bool,
    has_junk: bool,
    is_closed: bool,
}

impl Link {
    /// Reads the headers that start with `page`.
    fn open(scanner: &mut Scanner, mut page: Page) -> Result<Self> {
        let mut next_page = || {
            read_page(scanner)?
                .0
                .ok_or(Error::Io(io::ErrorKind::UnexpectedEof.into()).in_header())
        };
        let mut firsts = Vec::new();
        while page.flags & OPENS_STREAM != 0 {
            firsts.push(std::mem::replace(&mut page, next_page()?));
        }
        let opens =
            |page: &Page, starts: &[&[u8]]| starts.iter().any(|start| page.body.starts_with(start));
        let readable: [&[u8]; 2] = [b"\x01vorbis", b"\x7FFLAC"];
        let unreadable = [
            (&b"OpusHead"[..], "Opus"),
            (b"Speex", "Speex"),
            (b"PCM ", "PCM in Ogg"),
            (b"fLaC", "Ogg FLAC from before 1.1.1"),
        ];
        let refused_name = |page: &Page| {
            unreadable
                .iter()
                .find(|(start, _)| opens(page, &[start]))
                .map(|known| known.1)
        };
        let has_picture = firsts
            .iter()
            .any(|page| opens(page, &[b"\x80theora", b"OVP80", b"BBCD", b"\x01video"]));
        let sounds: Vec<_> = firsts
            .iter()
            .filter(|page| opens(page, &readable) || refused_name(page).is_some())
            .collect();
        let Some(chosen) = sounds.iter().position(|page| opens(page, &readable)) else {
            return Err(match sounds.first().and_then(|page| refused_name(page)) {
                Some(name) => Error::unsupported(name),
                None if has_picture => Error::NoAudioTrack,
                None if firsts.is_empty() => {
                    Error::malformed("the first Ogg page, which names the codec, is lost")
                }
                None => Error::unsupported("the codec in this Ogg file"),
            });
        };

        let (first, mut packets) = (sounds[chosen], Packets::default());
        let is_flac = opens(first, &[readable[1]]);
        let mut headers = packets.take(first)?.0;
        // FLAC's first packet holds a block after 13 bytes, and each later one is a block.
        let block = |index: usize, packet: &[u8]| {
            packet
                .get(if index == 0 { 13 } else { 0 }..)
                .unwrap_or_default()
                .to_vec()
        };
        let header_count = loop {
            if page.serial == first.serial {
                let (more, follows_gap) = packets.take(&page)?;
                if follows_gap {
                    return Err(Error::malformed(
                        "an Ogg page that holds the codec's setup is lost",
                    ));
                }
                headers.extend(more);
            }
            let is_last = |(index, packet): (usize, &Vec<u8>)| match is_flac {
                true => block(index, packet)
                    .first()
                    .is_some_and(|kind| kind & 0x80 != 0),
                false => index == 2,
            };
            match headers.iter().enumerate().position(is_last) {
                Some(last) => break last + 1,
                None => page = next_page()?,
            }
        };
        let early_packets = headers.split_off(header_count);
        let codec = if is_flac {
            let mut header = flac::Header::default();
            for (index, packet) in headers.iter().enumerate() {
                if let [kind, _, _, _, body @ ..] = &block(index, packet)[..] {
                    header.take_block(*kind, body);
                }
            }
            header.codec()?
        } else {
            Codec::vorbis(&headers[0], &headers[2])?
        };
        let names = (1..=sounds.len())
            .map(|number| format!("track {number}"))
            .collect();
        Ok(Self {
            serial: first.serial,
            serials: firsts.iter().map(|page| page.serial).collect(),
            packets,
            codec,
            is_flac,
            has_picture,
            other_tracks: Warning::other_tracks(names, chosen),
            early_packets,
            origin: None,
            has_gap: false,
            has_junk: false,
            is_closed: page.flags & CLOSES_STREAM != 0,
        })
    }

    /// Appends the page's samples, and tells the timeline where they belong.
    fn decode(
        &mut self,
        page: &Page,
        samples: &mut Vec<f32>,
        timeline: &mut Timeline,
    ) -> Result<()> {
        let (start, spec) = (samples.len(), self.codec.spec);
        let (packets, follows_gap) = self.packets.take(page)?;
        if follows_gap {
            self.has_gap = true;
            self.codec.reset()?;
        }
        self.is_closed = page.flags & CLOSES_STREAM != 0;
        for packet in self
            .early_packets
            .drain(..)
            .chain(packets)
            .filter(|packet| !packet.is_empty())
        {
            let is_intact = !self.is_flac || flac::check_packet(&packet, spec)?;
            self.has_gap |= !(is_intact && self.codec.decode(&packet, samples)?);
        }
        let frames = ((samples.len() - start) / spec.channels) as i64;
        if frames == 0 || page.granule == NO_GRANULE {
            return Ok(());
        }
        let time = page.granule.clamp(-MAX_GRANULE, MAX_GRANULE) - frames;
        let (has_gap, has_junk) = (
            std::mem::take(&mut self.has_gap),
            std::mem::take(&mut self.has_junk),
        );
        let origin = match self.origin {
            Some(origin) => origin,
            None => {
                let is_early = spec.seconds(time.max(0) as u64) <= MAX_LOST_OPENING_SECONDS;
                let is_hole = has_gap && (has_junk || is_early);
                // A first page that ends early drops its start, unless it is also the last.
                timeline.begin(if self.is_closed { 0 } else { time.min(0) }, None, 0);
                if self.has_picture && is_early && !is_hole {
                    timeline.pause(time.max(0) as u64)?;
                }
                *self.origin.insert(if is_hole { 0 } else { time.max(0) })
            }
        };
        let lead = (time - origin).saturating_sub(timeline.clock());
        if has_gap && self.is_closed && !self.is_flac {
            // The last page's time leaves out the encoder's padding, whose length is now unknown.
            timeline.lose_about(lead.max(0) as u64)?;
        } else if has_gap || lead > MAX_BLOCK_FRAMES {
            timeline.resume_at(time - origin)?;
        }
        if self.is_closed && (-MAX_BLOCK_FRAMES..0).contains(&lead) {
            samples.truncate(start + (frames + lead).max(0) as usize * spec.channels);
        }
        Ok(())
    }
}

pub(super) struct OggDecoder {
    scanner: Scanner,
    link: Link,
    /// Bytes since the last page of a known stream.
    stray_bytes: u64,
}

impl OggDecoder {
    pub(super) fn open(bytes: Bytes) -> Result<Self> {
        let mut scanner = Scanner::new(bytes);
        let page = read_page(&mut scanner)?
            .0
            .ok_or_else(|| Error::malformed("it holds no whole Ogg page"))?;
        let link = Link::open(&mut scanner, page)?;
        Ok(Self {
            scanner,
            link,
            stray_bytes: 0,
        })
    }
}

impl Decoder for OggDecoder {
    fn spec(&self) -> Spec {
        self.link.codec.spec
    }

    fn decode(&mut self, samples: &mut Vec<f32>, timeline: &mut Timeline) -> Result<Option<Spec>> {
        timeline.warn_if(self.link.other_tracks.take());
        let (page, junk) = read_page(&mut self.scanner)?;
        self.link.has_junk |= junk.bytes > 0;
        match page {
            Some(page) if page.flags & OPENS_STREAM == 0 => {
                if page.serial == self.link.serial
                    && page.sequence >= self.link.packets.next_sequence
                {
                    self.link.decode(&page, samples, timeline)?;
                } else if page.serial == self.link.serial
                    || !self.link.serials.contains(&page.serial)
                {
                    // A repeated page, or one of a link whose first page is lost.
                    self.stray_bytes += page.body.len() as u64;
                }
            }
            next => {
                if !self.link.is_closed {
                    timeline.cut();
                }
                timeline.pass_over(std::mem::take(&mut self.stray_bytes));
                let Some(page) = next else {
                    return Ok(None);
                };
                self.link = Link::open(&mut self.scanner, page)?;
            }
        }
        Ok(Some(self.link.codec.spec))
    }
}
