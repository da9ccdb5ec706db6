//! Damage moves no sample in time, and a warning says where it lies.

use std::io::Cursor;
use std::ops::Range;

use garchkit_audio::{Audio, Reader, Result, Warning};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::signals::{LENGTH, cut_short, decode, fixture, positions, snr_db};

/// The frames of the only hole.
#[track_caller]
fn hole(audio: &Audio) -> Range<usize> {
    let [
        Warning::Hole {
            start_seconds,
            end_seconds,
            ..
        },
    ] = audio.warnings[..]
    else {
        panic!("{:?}", audio.warnings);
    };
    let frame = |seconds: f64| (seconds * f64::from(audio.spec.sample_rate_hz)).round() as usize;
    frame(start_seconds)..frame(end_seconds)
}

/// Asserts that `damaged` is `whole` with one silent hole, after which a decoder may need
/// `settling` frames.
#[track_caller]
fn assert_in_step(whole: &Audio, damaged: &Audio, settling: usize) {
    let hole = hole(damaged);
    assert_eq!(damaged.frame_count(), whole.frame_count());
    assert!(hole.len() < LENGTH / 2 && damaged.samples[hole.clone()].iter().all(|&x| x == 0.0));
    let outside = |audio: &Audio| {
        let samples = &audio.samples;
        [
            &samples[..hole.start.saturating_sub(settling)],
            &samples[(hole.end + settling).min(samples.len())..],
        ]
        .concat()
    };
    // A shift of one sample would give 15 dB. AAC's substituted noise differs after damage.
    assert!(snr_db(&outside(whole), &outside(damaged)) > 40.0);
}

#[test]
fn a_lost_flac_frame_or_ogg_page_becomes_silence_of_its_exact_length() {
    for (name, marker, header_count) in [
        ("mono.flac", &b"\xFF\xF8\x35"[..], 0),
        ("pages.ogg", b"OggS", 2),
        ("flac.ogg", b"OggS", 2),
    ] {
        let file = fixture(name);
        let (whole, starts) = (decode(&file), positions(&file, marker));
        assert!(starts.len() > header_count + 4, "{name}");
        for pair in starts[header_count..starts.len() - 2].windows(2) {
            let middle = (pair[0] + pair[1]) / 2;
            for place in [pair[0], middle, pair[1] - 1] {
                let mut flipped = file.clone();
                flipped[place] ^= 0x55;
                assert_in_step(&whole, &decode(&flipped), 0);
            }
            let shortened = [&file[..middle], &file[pair[1] + 3..]].concat();
            assert_in_step(&whole, &decode(&shortened), 0);
        }
    }
}

#[test]
fn overwritten_mp3_and_aac_keep_their_timing() {
    for name in ["mono.mp3", "mono.aac", "mono.m4a", "mp3.mp4", "flac.mp4"] {
        let file = fixture(name);
        for start in [1_000, 2_000, 3_000] {
            let mut damaged = file.clone();
            damaged[start..start + 600].fill(0);
            assert_in_step(&decode(&file), &decode(&damaged), 2_304);
        }
    }
}

#[test]
fn a_cut_file_gives_its_opening_and_a_warning() {
    let mut unknown_length = fixture("mono.flac");
    unknown_length[22..26].fill(0);
    let length = Some(LENGTH as u64);
    for (file, declared_frames) in [
        (fixture("mono.flac"), length),
        (fixture("mono.mp3"), length),
        (fixture("stereo.m4a"), length),
        (fixture("fragments.mp4"), length),
        (unknown_length, None),
        (fixture("pages.ogg"), None),
        (fixture("untagged.mp3"), None),
        (fixture("mono.aac"), None),
    ] {
        let (whole, cut) = (decode(&file), decode(&file[..file.len() - 300]));
        assert!(cut.frame_count() > LENGTH / 2 && whole.samples.starts_with(&cut.samples));
        assert_eq!(
            cut.warnings,
            [cut_short(
                cut.frame_count(),
                cut.spec.sample_rate_hz,
                declared_frames
            )]
        );
    }
}

#[test]
fn a_flac_that_understates_its_length_is_read_whole() {
    let mut file = fixture("mono.flac");
    file[22..26].copy_from_slice(&5_000u32.to_be_bytes());
    assert_eq!(
        decode(&file).warnings,
        [Warning::RunsOn {
            frames: LENGTH as u64,
            declared_frames: 5_000
        }]
    );
}

/// A damaged timestamp may ask for an hour of silence, which need not be read.
fn read_opening(bytes: &[u8]) -> Result<()> {
    let (mut reader, mut samples) = (Reader::from_pipe(Cursor::new(bytes.to_vec()))?, Vec::new());
    while samples.len() < 4 * LENGTH && reader.read_block(&mut samples)? > 0 {
        assert!(samples.len().is_multiple_of(reader.spec().channels));
    }
    Ok(())
}

#[test]
fn damage_anywhere_gives_audio_or_an_error() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    for name in [
        "mono.flac",
        "mono.mp3",
        "mono.aac",
        "pages.ogg",
        "mono.m4a",
        "6.1.m4a",
        "flac.mp4",
        "tracks.mp4",
        "fragments.mp4",
        "late.mp4",
    ] {
        let file = fixture(name);
        for _ in 0..150 {
            let mut damaged = file.clone();
            // Headers and indexes lie at the ends.
            let place = match random.random_range(0..3) {
                0 => random.random_range(0..800),
                1 => random.random_range(file.len() - 800..file.len()),
                _ => random.random_range(0..file.len()),
            };
            damaged[place] = random.random();
            for bytes in [&damaged[..], &file[..place]] {
                if let Err(error) = read_opening(bytes) {
                    assert!(!error.to_string().is_empty());
                }
            }
        }
    }
}
