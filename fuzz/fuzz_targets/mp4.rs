//! The MP4 reader: tracks, sample tables, fragments and edit lists.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.get(4..8) == Some(b"ftyp") {
        garchkit_fuzz::read_compressed(bytes);
    }
});
