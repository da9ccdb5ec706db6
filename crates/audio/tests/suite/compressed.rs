//! Files that ffmpeg encoded from a known signal; see `fixtures/make.sh`.

use garchkit_audio::{Container, Encoding, Spec, Warning, encode};

use crate::signals::{assert_refused, chirp, decode, from_file, snr_db};

const LENGTH: usize = 12_345;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/fixtures/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

#[test]
fn length_and_timing_survive_the_encoder() {
    // A shift of one sample would bring the chirp's ratio down to 15 dB.
    for (name, spec, least_snr_db) in [
        ("mono.mp3", Spec::new(16_000, 1, Encoding::Int16), 20.0),
        ("stereo.mp3", Spec::new(44_100, 2, Encoding::Int16), 20.0),
        ("mono.ogg", Spec::new(16_000, 1, Encoding::Int16), 20.0),
        ("stereo.ogg", Spec::new(44_100, 2, Encoding::Int16), 20.0),
        ("mono.m4a", Spec::new(16_000, 1, Encoding::Int16), 20.0),
        ("stereo.m4a", Spec::new(44_100, 2, Encoding::Int16), 20.0),
        ("alac.m4a", Spec::new(96_000, 1, Encoding::Int24), 120.0),
        ("mono.flac", Spec::new(16_000, 1, Encoding::Int16), 85.0),
    ] {
        let audio = decode(&fixture(name));
        assert_eq!(
            (audio.spec, audio.frame_count(), &audio.warnings[..]),
            (spec, LENGTH, &[][..]),
            "{name}"
        );
        for channel in 0..spec.channels {
            let expected: Vec<f32> = chirp(LENGTH)
                .iter()
                .map(|x| x / (channel + 1) as f32)
                .collect();
            let snr_db = snr_db(&expected, &audio.channel(channel));
            assert!(snr_db > least_snr_db, "{name}: {snr_db} dB");
        }
    }
}

#[test]
fn an_mp3_that_states_no_length_is_read_whole() {
    // Without a tag the delay is unknown to a reader. LAME's is 1,105 samples.
    let audio = decode(&fixture("untagged.mp3"));
    assert!(snr_db(&chirp(LENGTH), &audio.samples[1_105..][..LENGTH]) > 22.0);
}

#[test]
fn an_mp3_may_start_in_the_middle_of_a_frame() {
    let file = tempfile::NamedTempFile::with_suffix(".MP3").unwrap();
    std::fs::write(&file, &fixture("untagged.mp3")[50..]).unwrap();
    let (whole, cut) = (
        decode(&fixture("untagged.mp3")),
        garchkit_audio::read(&file).unwrap(),
    );
    assert_eq!(cut.frame_count(), whole.frame_count() - 1_152);
    std::fs::write(&file, "She had your dark suit").unwrap();
    assert!(
        garchkit_audio::read(&file)
            .unwrap_err()
            .to_string()
            .contains("not WAV")
    );
}

#[test]
fn apples_gapless_tag_is_obeyed() {
    fn boxed(kind: &[u8], body: &[u8]) -> Vec<u8> {
        [&(body.len() as u32 + 8).to_be_bytes(), kind, body].concat()
    }
    let value = b"\0\0\0\x01\0\0\0\0 00000000 00000840 00000000 0000000000002710";
    let fields = [
        boxed(b"mean", b"\0\0\0\0com.apple.iTunes"),
        boxed(b"name", b"\0\0\0\0iTunSMPB"),
        boxed(b"data", value),
    ];
    let tag = boxed(b"----", &fields.concat());
    // The tag list closes the file, so the tag joins it when each enclosing box grows.
    let mut file = fixture("mono.m4a");
    for kind in [b"moov", b"udta", b"meta", b"ilst"] {
        let start = file.windows(4).rposition(|bytes| bytes == kind).unwrap() - 4;
        let size = (file.len() + tag.len() - start) as u32;
        file[start..start + 4].copy_from_slice(&size.to_be_bytes());
    }
    let audio = decode(&[file, tag].concat());
    assert!(snr_db(&chirp(LENGTH)[0x840 - 1_024..][..0x2710], &audio.samples) > 22.0);
}

#[test]
fn id3_tags_around_any_format_change_nothing() {
    let wav = encode(
        &chirp(LENGTH),
        Container::Wav,
        Spec::new(16_000, 1, Encoding::Int16),
    );
    // An empty tag, then one of 200 bytes, whose size is written seven bits to the byte.
    let leading = [
        &b"ID3\x03\0\0\0\0\0\0ID3\x03\0\0\0\0\x01\x48"[..],
        &[0; 200],
    ]
    .concat();
    let closing = format!("{:128}", "TAGShe had your dark suit").into_bytes();
    for file in [
        wav.unwrap().0,
        fixture("mono.flac"),
        fixture("mono.mp3"),
        fixture("mono.ogg"),
    ] {
        assert!(decode(&[&leading[..], &file, &closing].concat()) == decode(&file));
    }
    assert_refused(&leading[..100], "ends before the samples begin");
}

#[test]
fn files_joined_end_to_end_lose_nothing() {
    for name in ["mono.mp3", "mono.ogg"] {
        let frames = decode(&fixture(name).repeat(2)).frame_count();
        assert!(
            (2 * LENGTH..2 * LENGTH + 2_304).contains(&frames),
            "{name}: {frames}"
        );
    }
    assert_refused(
        &[fixture("mono.ogg"), fixture("stereo.ogg")].concat(),
        "a change of rate or channels",
    );
}

#[test]
fn a_cut_file_gives_its_opening_and_a_warning() {
    for name in ["mono.flac", "mono.mp3", "stereo.m4a"] {
        let file = fixture(name);
        let (whole, cut) = (decode(&file), decode(&file[..file.len() * 9 / 10]));
        assert!(
            cut.frame_count() > LENGTH / 2 && whole.samples.starts_with(&cut.samples),
            "{name}"
        );
        let frames = cut.frame_count() as u64;
        assert_eq!(
            cut.warnings,
            [Warning::CutShort {
                frames,
                declared_frames: Some(LENGTH as u64)
            }],
            "{name}"
        );
    }
}

#[test]
fn a_lost_flac_frame_is_an_error_and_not_a_shift_in_time() {
    let mut file = fixture("mono.flac");
    let position = file.len() * 8 / 10;
    file[position] ^= 0xFF;
    assert_refused(&file, "a FLAC frame is lost");
}

#[test]
fn opus_is_refused_by_name() {
    assert_refused(&fixture("opus.ogg"), "Opus is not supported");
}

#[test]
fn damage_anywhere_gives_audio_or_an_error() {
    for name in ["mono.flac", "mono.mp3", "mono.ogg", "mono.m4a", "alac.m4a"] {
        let file = fixture(name);
        let ends = (0..100).chain(file.len() - 800..file.len());
        for position in ends.step_by(3).chain((0..file.len()).step_by(211)) {
            let mut damaged = file.clone();
            damaged[position] ^= 0xA5;
            for bytes in [&damaged[..], &file[..position]] {
                let frames = from_file(bytes).map_or(0, |audio| audio.frame_count());
                assert!(frames < 2 * LENGTH, "{name} at {position}");
            }
        }
    }
}
