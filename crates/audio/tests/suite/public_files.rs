//! SciPy's and hound's WAV variants, against ffmpeg's reading of them.

use std::path::PathBuf;
use std::process::Command;

use garchkit_audio::{Error, Reader, scan_corpus};

#[test]
#[ignore = "needs ffmpeg, and GARCHKIT_TEST_DATA with a `formats` folder"]
fn each_variant_is_read_as_ffmpeg_reads_it_or_refused_by_name() {
    let data = PathBuf::from(
        std::env::var_os("GARCHKIT_TEST_DATA").expect("GARCHKIT_TEST_DATA is not set"),
    );
    let (mut read, mut refused) = (0, 0);
    for file in scan_corpus(data.join("formats")).unwrap() {
        let audio = match Reader::open(&file.path).and_then(Reader::read_to_end) {
            Err(Error::Unsupported(encoding)) if encoding.contains("-bit") => {
                println!("{}: {encoding}", file.id);
                refused += 1;
                continue;
            }
            outcome => outcome.unwrap_or_else(|error| panic!("{}: {error}", file.id)),
        };
        // ffmpeg misreads big-endian files, so their little-endian twins stand in.
        let twin = file.path.to_string_lossy().replace("-be", "-le");
        let output = Command::new("ffmpeg")
            .args(["-v", "error", "-i", &twin, "-f", "f32le", "-"])
            .output()
            .unwrap();
        let expected: Vec<f32> = output
            .stdout
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f32::from_le_bytes(bytes))
            .collect();
        // SciPy's twins differ in the last bits.
        let tolerance = if file.id.contains("-be") { 1e-6 } else { 0.0 };
        assert_eq!(audio.samples.len(), expected.len(), "{}", file.id);
        assert!(
            audio
                .samples
                .iter()
                .zip(expected)
                .all(|(x, y)| (x - y).abs() <= tolerance),
            "{}",
            file.id
        );
        read += 1;
    }
    assert_eq!((read, refused), (28, 6));
}
