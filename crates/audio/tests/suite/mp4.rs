//! Tracks, edit lists and fragments.

use garchkit_audio::{Error, Warning};

use crate::signals::{
    LENGTH, assert_refused, chirp, decode, fixture, from_file, positions, snr_db,
};

const PAUSE: u32 = u32::MAX;

/// The lossless fixture with another edit list: lengths in milliseconds, and starts in frames.
fn edited(edits: &[(u32, u32)]) -> Vec<u8> {
    let mut file = fixture("flac.mp4");
    let rows = edits
        .iter()
        .flat_map(|&(length, start)| [length, start, 1 << 16]);
    let table: Vec<u8> = [edits.len() as u32]
        .into_iter()
        .chain(rows)
        .flat_map(u32::to_be_bytes)
        .collect();
    for kind in [b"moov", b"trak", b"edts", b"elst"] {
        let start = positions(&file, kind)[0];
        let size = u32::from_be_bytes(file[start - 4..start].try_into().unwrap());
        file[start - 4..start].copy_from_slice(&(size + table.len() as u32 - 16).to_be_bytes());
    }
    let start = positions(&file, b"elst")[0] + 8;
    [&file[..start], &table, &file[start + 16..]].concat()
}

#[test]
fn every_edit_is_played_in_its_place() {
    let whole = decode(&fixture("flac.mp4")).samples;
    for (edits, expected) in [
        (&[(100, 5_000)][..], whole[5_000..6_600].to_vec()),
        (&[(5_000, 0)], whole.clone()),
        (
            &[(250, PAUSE), (0, 0)],
            [&[0.0; 4_000][..], &whole].concat(),
        ),
        (
            &[(100, 9_000), (10, PAUSE), (200, 7)],
            [&whole[9_000..10_600], &[0.0; 160], &whole[7..3_207]].concat(),
        ),
    ] {
        let audio = decode(&edited(edits));
        assert!(
            audio.samples == expected && audio.warnings.is_empty(),
            "{edits:?}"
        );
    }
    assert_refused(
        &edited(&[(u32::MAX, PAUSE), (100, 0)]),
        "the limit is 3600 s",
    );
}

#[test]
fn sound_that_starts_late_stays_in_step_with_an_hevc_picture() {
    for name in ["late.mp4", "late-fragments.mp4"] {
        let audio = decode(&fixture(name));
        assert!(
            snr_db(&chirp(LENGTH), &audio.samples[8_000..][..LENGTH]) > 20.0,
            "{name}"
        );
        assert_eq!(audio.warnings, []);
    }
}

#[test]
fn fragments_past_the_end_of_the_edit_are_read() {
    let mut file = fixture("fragments.mp4");
    let length = positions(&file, b"elst")[0] + 12;
    file[length..length + 4].copy_from_slice(&200u32.to_be_bytes());
    assert!(decode(&file) == decode(&fixture("fragments.mp4")));
}

#[test]
fn a_missing_fragment_leaves_a_hole() {
    let file = fixture("fragments.mp4");
    let mut damaged = file.clone();
    damaged[positions(&file, b"moof")[1]] = b'?';
    let audio = decode(&damaged);
    assert!(
        matches!(
            audio.warnings[..],
            [Warning::Hole {
                start_seconds: 0.192,
                end_seconds: 0.448,
                ..
            }]
        ),
        "{:?}",
        audio.warnings
    );
    assert!(snr_db(&chirp(LENGTH)[8_200..], &audio.samples[8_200..]) > 20.0);
}

#[test]
fn the_default_track_is_read_and_the_others_are_named() {
    let audio = decode(&fixture("tracks.mp4"));
    assert!(
        audio
            .samples
            .starts_with(&decode(&fixture("mono.m4a")).samples)
    );
    assert_eq!(
        audio.warnings[0].to_string(),
        "of its sound tracks, track 2 (deu) was read; left out: track 1"
    );
}

#[test]
fn chapters_a_loose_configuration_and_a_missing_ftyp_do_not_matter() {
    let plain = fixture("mono.m4a");
    let mut quicktime = plain.clone();
    quicktime[4..8].copy_from_slice(b"wide");
    // The configuration shrinks to two bytes, and announces a core coder's delay.
    let mut loose = plain.clone();
    let config = positions(&plain, b"\x05\x80\x80\x80")[0] + 4;
    (loose[config], loose[config + 2]) = (2, loose[config + 2] | 2);
    for file in [fixture("chapters.m4b"), quicktime, loose] {
        let audio = decode(&file);
        assert!(audio.samples.starts_with(&decode(&plain).samples) && audio.warnings.is_empty());
    }
}

#[test]
fn a_file_without_sound_or_without_an_index_says_so() {
    assert!(matches!(
        from_file(&fixture("mute.mp4")),
        Err(Error::NoAudioTrack)
    ));
    assert_refused(&fixture("mono.m4a")[..3_000], "the `moov` box, is missing");
}
