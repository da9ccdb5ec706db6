//! Folder trees.

use garchkit::audio::Encoding;

use crate::support::*;

#[test]
fn the_tree_is_mirrored_whatever_the_thread_count() {
    let scratch = Scratch::with_input();
    let sphere = std::fs::read(repository_file("data/timit/dr1-fvmh0/si1466.sph")).unwrap();
    scratch.write_bytes("tree/DR1/SI1466.WAV", &sphere);
    scratch.write("tree/DR1/SI1466.WAV.wav", &speech(), mono(Encoding::Int16));
    scratch.write_bytes("tree/DR1/SI1466.TXT", b"not audio");
    scratch.write(
        "tree/take 1.5.flac",
        &with_noise(&speech()),
        mono(Encoding::Int16),
    );
    scratch.write("tree/=a,%_.wav", &speech()[..900], mono(Encoding::Int16));
    scratch.write_bytes("tree/=a,%_.sph", &sphere);

    scratch.write_bytes("tree/.DS_Store", b"hidden");

    for arguments in ["tree one/new --threads 1", "tree two --threads 2"] {
        assert_eq!(
            scratch.succeed(arguments),
            "note: files passed over: 1 not audio, 1 hidden, 1 duplicate\n"
        );
    }
    let expected = [
        "=a,%_.sph.wav",
        "=a,%_.wav",
        "DR1/SI1466.wav",
        "take 1.5.flac",
    ];
    assert_eq!(scratch.files("two"), expected);
    for name in expected {
        assert!(scratch.bytes(&format!("one/new/{name}")) == scratch.bytes(&format!("two/{name}")));
    }
    scratch.succeed("in.wav single/");
    assert!(scratch.read("single/in.wav") == scratch.read("two/take 1.5.flac"));
    scratch.succeed("tree/DR1 flac --format FLAC");
    assert_eq!(scratch.files("flac"), ["SI1466.flac"]);
}

#[test]
fn a_bad_file_is_named_and_the_rest_go_on() {
    let scratch = Scratch::new();
    scratch.write_bytes("tree/a.wav", b"not audio at all");
    scratch.write("tree/b.wav", &speech(), mono(Encoding::Int16));
    scratch.fail("tree out", "a.wav: not WAV");
    assert_eq!(scratch.files("out"), ["b.wav"]);
    scratch.fail("tree out", "b.wav already exists");
    scratch.fail("tree out --force", "1 of 2 files were not cleaned");
}

#[test]
fn recordings_are_told_by_content_and_each_is_cleaned_or_named() {
    let scratch = Scratch::new();
    let fixture = |name: &str| {
        std::fs::read(repository_file("crates/audio/tests/fixtures").join(name)).unwrap()
    };
    scratch.write_bytes("tree/clip.MP4", &fixture("mono.m4a"));
    scratch.write_bytes("tree/book.m4b", &fixture("stereo.m4a"));
    scratch.write_bytes("tree/download", &fixture("mono.mp3"));
    scratch.write_bytes("tree/voice.part1", &fixture("mono.ogg"));
    scratch.write_bytes("tree/memo.dat", b"caff\0\x01\0\0desc and so on");
    scratch.write_bytes("tree/notes.txt", b"not audio");
    for message in ["memo.dat: ", "1 not audio", "1 of 5 files were not cleaned"] {
        scratch.fail("tree out --force", message);
    }
    assert_eq!(
        scratch.files("out"),
        ["book.wav", "clip.wav", "download.wav", "voice.part1.wav"]
    );
}

#[test]
fn output_below_the_input_is_not_cleaned_again() {
    let scratch = Scratch::with_input();
    scratch.succeed(". cleaned");
    scratch.succeed(". cleaned --force");
    assert_eq!(scratch.files(""), ["cleaned/in.wav", "in.wav"]);
}

#[test]
fn a_folder_needs_audio_and_a_folder_to_go_to() {
    let scratch = Scratch::with_input();
    scratch.write_bytes("notes/a.txt", b"text");
    scratch.fail("notes out", "no audio files");
    scratch.fail(". -", "must be a folder");
    scratch.fail(". in.wav", "must be a folder");
    assert!(!scratch.path("out").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_kept() {
    use std::os::unix::ffi::OsStrExt;

    let scratch = Scratch::with_input();
    let path = |folder: &str| {
        std::path::Path::new(folder).join(std::ffi::OsStr::from_bytes(b"caf\xE9.wav"))
    };
    scratch.write_bytes(path("tree"), &scratch.bytes("in.wav"));
    scratch.succeed("tree out");
    assert!(scratch.path(path("out")).is_file());
}
