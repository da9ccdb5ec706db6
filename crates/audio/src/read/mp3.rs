//! What an MP3 frame says of itself (ISO/IEC 11172-3, 2.4.1, and 13818-3), or as an encoder's tag.

use super::{bits, number};
use crate::{Encoding, Spec};

/// A decoder's own delay, which LAME's tag leaves out.
const DECODER_DELAY_FRAMES: u64 = 529;

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub spec: Spec,
    pub bytes: usize,
    /// Samples per channel.
    pub length: u64,
    is_mpeg_1: bool,
    has_crc: bool,
}

/// What an encoder notes in a first frame that holds no sound.
pub(super) struct Tag {
    pub delay_frames: u64,
    pub frames: Option<u64>,
    pub padding_frames: u64,
}

impl Header {
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        const MPEG_1_KBPS: [u32; 14] = [
            32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320,
        ];
        const MPEG_2_KBPS: [u32; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
        let &[0xFF, second, third, fourth, ..] = bytes else {
            return None;
        };
        let (rate_divisor, length, table) = match second & 0xFE {
            0xFA => (1, 1152, MPEG_1_KBPS),
            0xF2 => (2, 576, MPEG_2_KBPS),
            0xE2 => (4, 576, MPEG_2_KBPS),
            _ => return None,
        };
        let rate_hz = [44_100, 48_000, 32_000].get(usize::from(third >> 2 & 3))? / rate_divisor;
        let kbps = table.get(usize::from(third >> 4).checked_sub(1)?)?;
        Some(Self {
            spec: Spec::new(
                rate_hz,
                if fourth >> 6 == 3 { 1 } else { 2 },
                Encoding::Int16,
            ),
            bytes: (length * kbps * 125 / rate_hz + u32::from(third >> 1 & 1)) as usize,
            length: length.into(),
            is_mpeg_1: rate_divisor == 1,
            has_crc: second & 1 == 0,
        })
    }

    /// The side information: the bits before its parts, their number, and the bits of each. There
    /// is a part for each granule of each channel.
    fn side_information(&self) -> (usize, usize, usize) {
        match (self.is_mpeg_1, self.spec.channels) {
            (true, channels) => (16 + 2 * channels, 2 * channels, 59),
            (false, channels) => (8 + channels, channels, 63),
        }
    }

    /// Whether the frame mixes long and short blocks, which the usual encoders never do.
    pub(super) fn has_mixed_blocks(&self, frame: &[u8]) -> bool {
        let (lead_bits, parts, part_bits) = self.side_information();
        let start =
            if self.has_crc { 48 } else { 32 } + lead_bits + if self.is_mpeg_1 { 33 } else { 38 };
        // The flag of window switching, the type of block, and the flag of mixing.
        (0..parts).any(|part| {
            bits(frame, start + part * part_bits, 4).is_some_and(|flags| flags & 0b1001 == 0b1001)
        })
    }

    pub(super) fn tag(&self, frame: &[u8]) -> Option<Tag> {
        let (lead_bits, parts, part_bits) = self.side_information();
        let xing = frame.get(4 + (lead_bits + parts * part_bits) / 8..)?;
        let (count, trim) = if xing.starts_with(b"Xing") || xing.starts_with(b"Info") {
            // Each flag announces a field. LAME's extension follows them.
            let flags = *xing.get(7)?;
            let field_bytes: usize = (0..4)
                .filter(|flag| flags >> flag & 1 != 0)
                .map(|flag| [4, 4, 100, 4][flag])
                .sum();
            let lame = xing.get(8 + field_bytes..).filter(|lame| {
                [b"LAME", b"Lavf", b"Lavc"]
                    .iter()
                    .any(|name| lame.starts_with(*name))
            });
            (
                xing.get(8..12).filter(|_| flags & 1 != 0),
                lame.and_then(|lame| lame.get(21..24)),
            )
        } else if frame.get(36..40)? == b"VBRI" {
            (frame.get(50..54), None)
        } else {
            return None;
        };
        let (delay_frames, padding_frames) =
            trim.map(|trim| number(trim, true)).map_or((0, 0), |trim| {
                (
                    (trim >> 12) + DECODER_DELAY_FRAMES,
                    (trim & 0xFFF).saturating_sub(DECODER_DELAY_FRAMES),
                )
            });
        let count = count
            .map(|count| number(count, true))
            .filter(|&count| count > 0);
        let frames =
            count.map(|count| (count * self.length).saturating_sub(delay_frames + padding_frames));
        Some(Tag {
            delay_frames,
            frames,
            padding_frames,
        })
    }
}
