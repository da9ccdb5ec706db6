//! The NIST SPHERE reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"NIST") {
        garchkit_fuzz::read_uncompressed(bytes);
    }
});
