//! Finding the frames of FLAC, MP3 and AAC, and the pages of Ogg.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.get(4..8) != Some(b"ftyp") {
        garchkit_fuzz::read_compressed(bytes);
    }
});
