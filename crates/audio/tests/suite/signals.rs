//! Signals and ways of reading that the tests share.

use std::io::{Cursor, Read};

use garchkit_audio::{Audio, Reader, Result, Warning};

/// The samples per channel in most fixtures.
pub const LENGTH: usize = 12_345;

/// A file that ffmpeg encoded from a known signal; see `fixtures/make.sh`.
pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/fixtures/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

/// Where each `marker` starts.
pub fn positions(bytes: &[u8], marker: &[u8]) -> Vec<usize> {
    (0..bytes.len())
        .filter(|&index| bytes[index..].starts_with(marker))
        .collect()
}

/// The warning for audio that stops after `frames`.
pub fn cut_short(frames: usize, rate_hz: u32, declared_frames: Option<u64>) -> Warning {
    Warning::CutShort {
        frames: frames as u64,
        seconds: frames as f64 / f64::from(rate_hz),
        declared_frames,
    }
}

/// A sweep that matches itself at no other lag, so that any shift in time shows.
pub fn chirp(length: usize) -> Vec<f32> {
    (0..length)
        .map(|n| n as f64)
        .map(|n| (0.4 * (0.05 * n + 1e-5 * n * n).sin()) as f32)
        .collect()
}

pub fn snr_db(reference: &[f32], actual: &[f32]) -> f64 {
    assert_eq!(reference.len(), actual.len());
    let signal: f64 = reference.iter().map(|&x| f64::from(x).powi(2)).sum();
    let error: f64 = reference
        .iter()
        .zip(actual)
        .map(|(&x, &y)| f64::from(x - y).powi(2))
        .sum();
    10.0 * (signal / error).log10()
}

pub fn from_file(bytes: &[u8]) -> Result<Audio> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    Reader::open(&file)?.read_to_end()
}

/// Reads from a pipe that delivers seven bytes at a time, and so splits samples.
pub fn from_pipe(bytes: &[u8]) -> Result<Audio> {
    struct Trickle(Cursor<Vec<u8>>);
    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.by_ref().take(7).read(buffer)
        }
    }
    Reader::from_pipe(Trickle(Cursor::new(bytes.to_vec())))?.read_to_end()
}

/// Reads as a file and as a pipe, which must agree.
#[track_caller]
pub fn decode(bytes: &[u8]) -> Audio {
    let audio = from_file(bytes).unwrap();
    assert!(
        audio == from_pipe(bytes).unwrap(),
        "a file and a pipe differ"
    );
    audio
}

#[track_caller]
pub fn assert_refused(bytes: &[u8], cause: &str) {
    for outcome in [from_file(bytes), from_pipe(bytes)] {
        let message = outcome.map(|audio| audio.spec).unwrap_err().to_string();
        assert!(
            message.contains(cause),
            "{message:?} does not name {cause:?}"
        );
    }
}
