//! NIST SPHERE files assembled byte by byte.

use garchkit_audio::{Encoding, Spec, Warning};

use crate::signals::{assert_refused, cut_short, decode};

const TIMIT_FIELDS: &str = "database_id -s5 TIMIT\nchannel_count -i 1\nsample_count -i 2\n\
    sample_rate -i 16000\nsample_n_bytes -i 2\nsample_byte_format -s2 01\n";

/// A file with TIMIT's fields, of which `changes` come first and so prevail.
pub fn sphere(changes: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("NIST_1A\n   1024\n{changes}\n{TIMIT_FIELDS}end_head\n");
    [format!("{header:1024}").as_bytes(), data].concat()
}

#[test]
fn both_byte_orders_are_read() {
    let little = decode(&sphere("", &[0, 0x40, 0, 0x80]));
    assert_eq!(little.spec, Spec::new(16_000, 1, Encoding::Int16));
    assert_eq!(little.samples, [0.5, -1.0]);
    assert_eq!(
        decode(&sphere("sample_byte_format -s2 10", &[0x40, 0, 0x80, 0])),
        little
    );
}

#[test]
fn telephone_corpora_are_read() {
    let fields =
        "sample_coding -s4 ulaw\nsample_n_bytes -s1 1\nchannel_count -i 2\nsample_rate -r 8000.0";
    let audio = decode(&sphere(fields, &[0xFF; 4]));
    assert_eq!(
        (audio.spec, audio.samples),
        (Spec::new(8_000, 2, Encoding::MuLaw), vec![0.0; 4])
    );
}

#[test]
fn a_cut_file_gives_its_whole_frames_and_a_warning() {
    let audio = decode(&sphere("", &[0, 0x40, 0]));
    assert_eq!(audio.samples, [0.5]);
    assert_eq!(audio.warnings, [cut_short(1, 16_000, Some(2))]);
}

#[test]
fn samples_past_the_declared_count_are_read_with_a_warning() {
    for frames in [3, 20_001] {
        let audio = decode(&sphere("", &[0, 0x40].repeat(frames)));
        assert_eq!(audio.samples, vec![0.5; frames]);
        assert_eq!(
            audio.warnings,
            [Warning::RunsOn {
                frames: frames as u64,
                declared_frames: 2
            }]
        );
    }
}

#[test]
fn bad_headers_are_refused_with_the_cause() {
    for (field, cause) in [
        (
            "sample_coding -s26 pcm,embedded-shorten-v2.00",
            "shorten compression",
        ),
        ("sample_byte_format -s12 shortpack-v0", "shortpack-v0"),
        ("channel_count -i 1000000", "1000000 channels"),
        ("sample_rate -i 99999999999", "99999999999 Hz"),
        ("sample_count -i 99999999999999999999", "the limit is 240"),
        ("sample_count -i -5", "\"-5\" as `sample_count`"),
        ("end_head", "has no `sample_n_bytes`"),
    ] {
        assert_refused(&sphere(field, &[0; 4]), cause);
    }
    assert_refused(b"NIST_1A\n9999999\n", "at most 1048576 bytes");
    assert_refused(&sphere("", &[])[..500], "ends before the samples");
}
