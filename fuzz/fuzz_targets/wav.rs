//! The WAV reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"R") && bytes.get(8..12) == Some(b"WAVE") {
        garchkit_fuzz::read_uncompressed(bytes);
    }
});
