//! Other projects' test files, against ffmpeg's reading of them.

use std::path::PathBuf;
use std::process::Command;

use garchkit_audio::{Error, Reader, scan_corpus};

fn test_data(folder: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("GARCHKIT_TEST_DATA").expect("GARCHKIT_TEST_DATA is not set"))
        .join(folder)
}

fn by_ffmpeg(path: &str) -> Vec<f32> {
    let output = Command::new("ffmpeg")
        .args(["-v", "error", "-i", path, "-f", "f32le", "-"])
        .output()
        .unwrap();
    output
        .stdout
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect()
}

#[test]
#[ignore = "needs ffmpeg, and GARCHKIT_TEST_DATA with a clone of ietf-wg-cellar/flac-test-files"]
fn each_flac_of_the_ietf_is_read_as_ffmpeg_reads_it_or_refused_with_the_cause() {
    let mut read = 0;
    for set in ["subset", "uncommon"] {
        for entry in std::fs::read_dir(test_data("flac-test-files").join(set)).unwrap() {
            let path = entry.unwrap().path().to_string_lossy().into_owned();
            if !path.ends_with(".flac") {
                continue;
            }
            match Reader::open(&path).and_then(Reader::read_to_end) {
                Ok(audio) => assert!(audio.samples == by_ffmpeg(&path), "{path}"),
                Err(Error::FormatChange { .. } | Error::Unsupported(_)) if set == "uncommon" => {
                    continue;
                }
                Err(error) => panic!("{path}: {error}"),
            }
            read += 1;
        }
    }
    assert!(read > 50);
}

#[test]
#[ignore = "needs ffmpeg, and GARCHKIT_TEST_DATA with a `formats` folder"]
fn each_variant_is_read_as_ffmpeg_reads_it_or_refused_by_name() {
    let (mut read, mut refused) = (0, 0);
    for file in scan_corpus(test_data("formats")).unwrap() {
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
        let expected = by_ffmpeg(&twin);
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
