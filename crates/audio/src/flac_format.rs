//! What reading and writing FLAC (RFC 9639) must agree on.

use symphonia::core::checksum::{Crc8Ccitt, Crc16Ansi};
use symphonia::core::io::Monitor;

/// The rates that a frame's header gives as the codes 1 to 11 (section 9.1.2).
pub(crate) const RATES_HZ: [u32; 11] = [
    88_200, 176_400, 192_000, 8_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000,
];
/// The codes by which the rate follows the header: each with the unit in Hz and the bytes.
pub(crate) const RATE_FIELDS: [(u8, u32, usize); 3] = [(12, 1_000, 1), (13, 1, 2), (14, 10, 2)];

/// The Vorbis comments for a layout other than the usual one (section 8.6.2), and for a timecode.
pub(crate) const SPEAKER_MASK_KEY: &str = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK";
pub(crate) const TIME_REFERENCE_KEY: &str = "TIME_REFERENCE";

/// The loudspeakers of 1 to 8 channels where no comment names them (section 9.1.3). Mono and
/// stereo need no mask.
pub(crate) fn usual_speaker_mask(channels: usize) -> u32 {
    [0, 0, 0x7, 0x33, 0x607, 0x60F, 0x70F, 0x63F][channels - 1]
}

/// Closes a frame's header.
pub(crate) fn crc8(bytes: &[u8]) -> u8 {
    let mut crc = Crc8Ccitt::new(0);
    crc.process_buf_bytes(bytes);
    crc.crc()
}

/// Closes a frame, and goes on from `state`. Over a whole frame it comes to 0.
pub(crate) fn crc16(state: u16, bytes: &[u8]) -> u16 {
    let mut crc = Crc16Ansi::new(state);
    crc.process_buf_bytes(bytes);
    crc.crc()
}
