//! WAV files assembled byte by byte.

use garchkit_audio::{Encoding, Spec, Warning};

use crate::signals::{assert_refused, cut_short, decode};

const DATA: &[u8] = &[0x00, 0x40, 0x00, 0x80, 0x01, 0x00];
const SAMPLES: [f32; 3] = [0.5, -1.0, 1.0 / 32_768.0];

pub fn chunk(id: &[u8], body: &[u8]) -> Vec<u8> {
    [
        id,
        &(body.len() as u32).to_le_bytes(),
        body,
        &[0][..body.len() % 2],
    ]
    .concat()
}

pub fn riff(chunks: &[&[u8]]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
}

pub fn format(tag: u16, channels: u16, rate_hz: u32, bits: u16) -> Vec<u8> {
    let frame_bytes = channels.wrapping_mul(bits.div_ceil(8));
    let shape = [frame_bytes, bits].map(u16::to_le_bytes).concat();
    [
        &tag.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &rate_hz.to_le_bytes(),
        &[0; 4],
        &shape,
    ]
    .concat()
}

fn extensible(bits: u16, valid_bits: u8) -> Vec<u8> {
    [
        &format(0xFFFE, 1, 16_000, bits)[..],
        &[22, 0, valid_bits, 0, 0, 0, 0, 0, 1],
        &[0; 15],
    ]
    .concat()
}

fn wav(format: &[u8], data: &[u8]) -> Vec<u8> {
    riff(&[&chunk(b"fmt ", format), &chunk(b"data", data)])
}

fn plain(data: &[u8]) -> Vec<u8> {
    wav(&format(1, 1, 16_000, 16), data)
}

fn rf64(data_bytes: u64) -> Vec<u8> {
    let sizes = chunk(
        b"ds64",
        &[&[0; 8][..], &data_bytes.to_le_bytes(), &[0; 12]].concat(),
    );
    let format = chunk(b"fmt ", &format(1, 1, 16_000, 16));
    [
        b"RF64\xFF\xFF\xFF\xFFWAVE",
        &sizes[..],
        &format,
        b"data\xFF\xFF\xFF\xFF",
        DATA,
    ]
    .concat()
}

#[test]
fn format_chunks_of_16_18_and_40_bytes_are_read() {
    let short = format(1, 1, 16_000, 16);
    for format in [
        short.clone(),
        [short, vec![0, 0]].concat(),
        extensible(16, 16),
    ] {
        let audio = decode(&wav(&format, DATA));
        assert_eq!(audio.spec, Spec::new(16_000, 1, Encoding::Int16));
        assert_eq!(audio.samples, SAMPLES);
    }
}

#[test]
fn other_chunks_pads_and_tags_are_not_audio() {
    let (format, odd) = (
        chunk(b"fmt ", &format(1, 1, 8_000, 8)),
        chunk(b"smpl", &[7; 601]),
    );
    let data = chunk(b"data", &[192, 0, 128]);
    let tag = [&b"ID3"[..], &[3; 9_000]].concat();
    for file in [
        riff(&[&odd, &format, &odd, &data, &odd]),
        riff(&[&format, &data]),
        [riff(&[&format, &data]), tag].concat(),
        [riff(&[&format, &data]), vec![0; 500]].concat(),
    ] {
        let audio = decode(&file);
        assert_eq!(
            (audio.samples, audio.warnings),
            (vec![0.5, -1.0, 0.0], vec![])
        );
    }
    assert_eq!(
        decode(&riff(&[&format, &chunk(b"data", &[]), &odd])).samples,
        [0.0; 0]
    );
}

#[test]
fn a_false_length_is_read_to_the_end() {
    // As ffmpeg, sox and arecord write to a pipe.
    for declared in [0xFFFF_FFFF, 0x7FFF_F000, 0x8000_0000u32] {
        let mut file = plain(&DATA.repeat(2_000));
        file[4..8].copy_from_slice(&declared.saturating_add(36).to_le_bytes());
        file[40..44].copy_from_slice(&declared.to_le_bytes());
        let audio = decode(&file);
        assert_eq!(
            (audio.samples, audio.warnings),
            (SAMPLES.repeat(2_000), vec![]),
            "{declared}"
        );
    }
}

#[test]
fn a_recorder_that_died_before_it_wrote_the_size_loses_nothing() {
    for (repeats, declared) in [(2_000, 0), (2_000, 100), (1, 0), (30, 100u32)] {
        let file = plain(&DATA.repeat(repeats));
        for riff_bytes in [0, declared + 36, file.len() as u32 - 8] {
            let mut file = file.clone();
            file[4..8].copy_from_slice(&riff_bytes.to_le_bytes());
            file[40..44].copy_from_slice(&declared.to_le_bytes());
            let audio = decode(&file);
            assert_eq!(audio.samples, SAMPLES.repeat(repeats));
            let (frames, declared_frames) = (3 * repeats as u64, u64::from(declared / 2));
            assert_eq!(
                audio.warnings,
                [Warning::RunsOn {
                    frames,
                    declared_frames
                }]
            );
        }
    }
}

#[test]
fn a_second_file_joined_to_the_first_is_named_as_unread() {
    let audio = decode(&plain(DATA).repeat(2));
    assert_eq!(audio.samples, SAMPLES);
    assert!(matches!(
        audio.warnings[..],
        [Warning::PassedOver { bytes: 42, .. }]
    ));
}

#[test]
fn a_cut_file_gives_its_whole_frames_and_a_warning() {
    let file = wav(&format(1, 2, 16_000, 16), &DATA.repeat(2));
    let audio = decode(&file[..file.len() - 5]);
    assert_eq!(audio.samples, SAMPLES[..2]);
    assert_eq!(audio.warnings, [cut_short(1, 16_000, Some(3))]);
    for length in 4..44 {
        assert!(crate::signals::from_file(&file[..length]).is_err());
    }
    assert_refused(&file[..30], "ends before the samples");
}

#[test]
fn rifx_and_rf64_are_read() {
    let rifx = b"RIFX\0\0\0\x2AWAVEfmt \0\0\0\x10\0\x01\0\x01\0\0\x3E\x80\0\0\0\0\0\x02\0\x10data\0\0\0\x06\x40\0\x80\0\0\x01";
    assert_eq!(decode(rifx).samples, SAMPLES);
    assert_eq!(decode(&rf64(6)).samples, SAMPLES);
}

#[test]
fn companded_samples_follow_g711() {
    let scaled = |values: [f32; 2]| values.map(|value| value / 32_768.0);
    assert_eq!(
        decode(&wav(&format(7, 1, 8_000, 8), &[0x00, 0xFF])).samples,
        scaled([-32_124.0, 0.0])
    );
    assert_eq!(
        decode(&wav(&format(6, 1, 8_000, 8), &[0xAA, 0xD5])).samples,
        scaled([32_256.0, 8.0])
    );
}

#[test]
fn twenty_four_bits_in_a_word_must_lie_at_its_top() {
    assert_eq!(
        decode(&wav(&extensible(32, 24), &[0, 0, 0, 0x40])).samples,
        [0.5]
    );
    assert_refused(
        &wav(&extensible(32, 24), &[1, 0, 0x40, 0]),
        "24-bit PCM in the low bytes",
    );
}

#[test]
fn a_value_that_is_not_finite_is_refused_with_its_position() {
    for value in [f32::NAN, f32::NEG_INFINITY] {
        let mut samples = vec![0.25f32; 40_000];
        samples[32_001] = value;
        let data: Vec<u8> = samples
            .iter()
            .flat_map(|sample| sample.to_le_bytes())
            .collect();
        let cause = format!("sample 16000 of channel 2 (at 1.000 s) is {value}");
        assert_refused(&wav(&format(3, 2, 16_000, 32), &data), &cause);
    }
}

#[test]
fn absurd_headers_are_refused_against_a_limit() {
    assert_refused(
        &wav(&format(1, 0, 16_000, 16), DATA),
        "0 channels; the limit is 1 to 64",
    );
    assert_refused(&wav(&format(1, 65_535, 16_000, 16), DATA), "65535 channels");
    assert_refused(
        &wav(&format(1, 1, 0, 16), DATA),
        "0 Hz; the limit is 1000 to 768000 Hz",
    );
    assert_refused(&wav(&format(1, 1, u32::MAX, 16), DATA), "4294967295 Hz");
    assert_refused(&rf64(1 << 60), "hours of audio; the limit is 240");
}

#[test]
fn other_encodings_are_refused_by_name() {
    assert_refused(&wav(&format(0x11, 1, 8_000, 4), DATA), "IMA ADPCM");
    assert_refused(&wav(&format(1, 1, 8_000, 64), DATA), "64-bit integer PCM");
    assert_refused(b"FORM\0\0\0\0AIFFCOMM", "AIFF");
    assert_refused(b"She had your dark suit", "not WAV, FLAC");
    assert_refused(b"", "empty");
}
