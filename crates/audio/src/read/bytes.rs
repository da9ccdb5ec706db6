//! Numbers out of the bytes of a header.

/// The field of `width` bits that starts at bit `start`, the most significant first.
pub(super) fn bits(bytes: &[u8], start: usize, width: usize) -> Option<usize> {
    let bit = |index: usize| Some(usize::from(bytes.get(index / 8)? >> (7 - index % 8) & 1));
    (start..start + width).try_fold(0, |value, index| Some(value << 1 | bit(index)?))
}

/// An unsigned integer of up to eight bytes.
pub(super) fn number(bytes: &[u8], big_endian: bool) -> u64 {
    let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
    if big_endian {
        bytes.iter().fold(0, append)
    } else {
        bytes.iter().rev().fold(0, append)
    }
}
