//! What the audio targets check.

use std::io::Cursor;

use garchkit_audio::Reader;

/// Uncompressed audio is refused with a message, or yields whole, finite frames that its bytes could hold.
pub fn read_uncompressed(bytes: &[u8]) {
    match Reader::from_pipe(Cursor::new(bytes.to_vec())).and_then(Reader::read_to_end) {
        Ok(audio) => {
            assert!(audio.samples.len() <= bytes.len());
            assert!(audio.samples.len().is_multiple_of(audio.spec.channels));
            assert!(audio.samples.iter().all(|sample| sample.is_finite()));
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

/// Compressed audio is refused with a message, or yields whole, finite frames. Timestamps may ask
/// for much silence, so only the opening is read.
pub fn read_compressed(bytes: &[u8]) {
    let read = || -> garchkit_audio::Result<()> {
        let mut reader = Reader::from_pipe(Cursor::new(bytes.to_vec()))?;
        let mut samples = Vec::new();
        while samples.len() < 1 << 16 && reader.read_block(&mut samples)? > 0 {}
        assert!(samples.len().is_multiple_of(reader.spec().channels));
        assert!(samples.iter().all(|sample| sample.is_finite()));
        Ok(())
    };
    if let Err(error) = read() {
        assert!(!error.to_string().is_empty());
    }
}
