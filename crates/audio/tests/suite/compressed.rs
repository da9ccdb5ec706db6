//! Files that ffmpeg encoded from a known signal; see `fixtures/make.sh`.

use garchkit_audio::{Container, Encoding, Spec, encode};

use crate::signals::{LENGTH, assert_refused, chirp, decode, fixture, positions, snr_db};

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
        ("pages.ogg", Spec::new(16_000, 1, Encoding::Int16), 20.0),
        ("mp3.mp4", Spec::new(16_000, 1, Encoding::Int16), 20.0),
        ("fragments.mp4", Spec::new(16_000, 1, Encoding::Int16), 20.0),
        ("flac.mp4", Spec::new(16_000, 1, Encoding::Int16), 85.0),
        ("flac.ogg", Spec::new(16_000, 1, Encoding::Int16), 85.0),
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
fn files_joined_end_to_end_lose_and_gain_nothing() {
    for name in ["mono.mp3", "mono.ogg", "mono.flac", "flac.ogg"] {
        let (once, twice) = (decode(&fixture(name)), decode(&fixture(name).repeat(2)));
        assert!(
            twice.samples == once.samples.repeat(2) && twice.warnings.is_empty(),
            "{name}"
        );
    }
}

#[test]
fn a_change_of_format_is_refused_with_its_place() {
    let cause = "from 16000 Hz 16-bit mono to 44100 Hz 16-bit stereo at 0.772 s";
    for (first, second) in [("mono.ogg", "stereo.ogg"), ("mono.mp3", "stereo.mp3")] {
        assert_refused(&[fixture(first), fixture(second)].concat(), cause);
    }
    for (spec, name) in [
        (Spec::new(8_000, 1, Encoding::Int16), "8000 Hz 16-bit mono"),
        (
            Spec::new(16_000, 2, Encoding::Int16),
            "16000 Hz 16-bit stereo",
        ),
        (
            Spec::new(16_000, 1, Encoding::Int24),
            "16000 Hz 24-bit mono",
        ),
    ] {
        let other = encode(&chirp(10_000), Container::Flac, spec).unwrap().0;
        let frames = &other[positions(&other, &[0xFF, 0xF8])[0]..];
        assert_refused(
            &[&fixture("mono.flac"), frames].concat(),
            &format!("to {name} at 0.772 s"),
        );
    }
}

#[test]
fn each_channel_keeps_its_loudspeaker() {
    for (name, speaker_mask) in [
        ("5.1.ogg", 0x3F),
        ("6.1.m4a", 0x13F),
        ("7.1-wide.m4a", 0xFF),
    ] {
        let audio = decode(&fixture(name));
        assert_eq!(audio.spec.speaker_mask, speaker_mask, "{name}");
        for channel in 0..audio.spec.channels {
            let tone: Vec<f32> = (0..2_000)
                .map(|n| 0.3 * (0.01 * ((channel + 1) * n) as f32).sin())
                .collect();
            // Another channel's tone would give -3 dB. Vorbis filters the LFE's.
            let least_db = if (name, channel) == ("5.1.ogg", 3) {
                0.0
            } else {
                15.0
            };
            let snr_db = snr_db(&tone, &audio.channel(channel));
            assert!(snr_db > least_db, "{name}, channel {channel}: {snr_db} dB");
        }
    }
}

#[test]
fn flac_is_read_whatever_its_other_blocks_hold() {
    let file = fixture("mono.flac");
    // A cue sheet, a picture and comments, each of them nonsense, follow STREAMINFO.
    let blocks = [5, 6, 4].map(|kind| [&[kind, 0, 0, 20][..], &[0xEE; 20]].concat());
    assert!(decode(&[&file[..42], &blocks.concat(), &file[42..]].concat()) == decode(&file));
    let frames = &file[positions(&file, &[0xFF, 0xF8])[0]..];
    assert!(decode(frames) == decode(&file), "without any header");
}

#[test]
fn mp3_with_mixed_blocks_is_refused() {
    let mut file = fixture("mono.mp3");
    // After the tag's frame, each takes 216 bytes. Bits 79 to 82 switch to mixed short blocks.
    let first = positions(&file, &[0xFF, 0xF3])[1];
    for frame in file[first..].chunks_exact_mut(216) {
        frame[9] |= 1;
        frame[10] = frame[10] & 0x1F | 0xA0;
    }
    assert_refused(&file, "MP3 with mixed blocks is not supported");
}

#[test]
fn he_aac_is_refused_although_it_calls_itself_aac_lc() {
    // An ADTS header of AAC-LC; a silent channel; a fill element of 2 bytes of type 13; the end.
    let frame = |fill_type: u64| {
        let payload = ((6 << 4 | 2) << 16 | fill_type << 12) << 3 | 7u64;
        [
            &[0xFF, 0xF1, 0x60, 0x40, 0x01, 0xDF, 0xFC][..],
            &(payload << 1).to_be_bytes()[1..],
        ]
        .concat()
    };
    assert_refused(&frame(13).repeat(10), "HE-AAC is not supported");
    assert_eq!(decode(&frame(0).repeat(10)).samples, [0.0; 10_240]);
}
