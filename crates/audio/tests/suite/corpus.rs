//! Folder trees as people keep them.

use garchkit_audio::{Container, Encoding, Spec, encode, pair_folders, read, scan_corpus};
use tempfile::TempDir;

use crate::sphere::sphere;

fn wav(samples: &[f32]) -> Vec<u8> {
    encode(
        samples,
        Container::Wav,
        Spec::new(16_000, 1, Encoding::Int16),
    )
    .unwrap()
    .0
}

fn tree(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

fn listing(folder: &TempDir) -> Vec<String> {
    scan_corpus(folder)
        .unwrap()
        .iter()
        .map(|utterance| format!("{} by {}", utterance.id, utterance.speaker))
        .collect()
}

#[test]
fn timit_gives_each_utterance_once() {
    let (original, copy) = (sphere("", &[0, 0x40, 0, 0x80]), wav(&[0.5, -1.0]));
    let shortened = sphere("sample_coding -s26 pcm,embedded-shorten-v2.00", &[]);
    let folder = tree(&[
        ("DR1/FAKS0/SX43.WAV", &original),
        ("DR1/FAKS0/SX43.WAV.wav", &copy),
        ("DR1/FAKS0/sx43.sph", &original),
        ("DR1/FAKS0/SX43.PHN", b"0 9 h#"),
        ("DR1/FAKS0/._SX43.WAV", b"left by macOS"),
        ("DR1/FAKS0/sa1.wv1", &shortened),
        ("DR1/FAKS0/sa1.wav", &copy),
        ("DR2/MABW0/SX43", &original),
    ]);
    assert_eq!(
        listing(&folder),
        [
            "DR1/FAKS0/sa1 by DR1/FAKS0",
            "DR1/FAKS0/SX43 by DR1/FAKS0",
            "DR2/MABW0/SX43 by DR2/MABW0"
        ]
    );
}

#[test]
fn different_recordings_with_one_stem_both_count() {
    let folder = tree(&[
        ("p232_001.wav", &wav(&[0.5])),
        ("p232_001.sph", &wav(&[0.5, 0.25])),
        ("solo.wav", &wav(&[])),
    ]);
    assert_eq!(
        listing(&folder),
        ["p232_001 by p232", "p232_001.sph by p232", "solo by solo"]
    );
}

#[test]
fn a_bad_file_is_listed_and_a_folder_without_audio_is_refused() {
    let folder = tree(&[("bad.wav", b"not audio at all")]);
    let message = read(&scan_corpus(&folder).unwrap()[0].path)
        .unwrap_err()
        .to_string();
    assert!(message.contains("bad.wav: not WAV"), "{message}");
    assert!(
        scan_corpus(tree(&[("notes.txt", b"text")]))
            .unwrap_err()
            .to_string()
            .contains("no audio files")
    );
    assert!(
        scan_corpus(folder.path().join("missing"))
            .unwrap_err()
            .to_string()
            .contains("missing: ")
    );
}

#[test]
fn pairs_match_by_relative_stem() {
    let file = wav(&[0.5]);
    let clean = tree(&[
        ("a/ONE.WAV", &file),
        ("b/one.wav", &file),
        ("b/v1.2.wav", &file),
    ]);
    let noisy = tree(&[
        ("a/one.flac", &file),
        ("c/one.wav", &file),
        ("b/v1.2.flac", &file),
    ]);
    let pairing = pair_folders(&clean, &noisy).unwrap();
    let degraded: Vec<_> = pairing
        .pairs
        .iter()
        .map(|pair| pair.degraded.clone())
        .collect();
    assert_eq!(
        degraded,
        ["a/one.flac", "b/v1.2.flac"].map(|name| noisy.path().join(name))
    );
    assert_eq!(
        [&pairing.only_clean[0].id, &pairing.only_degraded[0].id],
        ["b/one", "c/one"]
    );
}
