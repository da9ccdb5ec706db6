//! A recording that is not read is told from a file that is no recording.

use garchkit_audio::Error;

use crate::signals::{assert_refused, fixture, from_file};

fn padded(opening: &[u8]) -> Vec<u8> {
    [opening, &[0; 400]].concat()
}

#[test]
fn other_recordings_are_refused_by_name() {
    for (opening, name) in [
        (&b"\x1A\x45\xDF\xA3"[..], "WebM"),
        (b"caff\0\x01", "CAF"),
        (b"#!AMR\n", "AMR"),
        (b"\x30\x26\xB2\x75\x8E\x66\xCF\x11", "Windows Media"),
        (b"RIFF\0\0\0\0AVI ", "AVI"),
        (b"\0\0\x01\xBA", "MPEG"),
        (b"FLV\x01", "FLV"),
        (b"\x0B\x77", "AC-3"),
        (b"wvpk", "WavPack"),
        (b"MAC ", "APE"),
        (b"\xFF\xFD\x90\x00", "layer I or II"),
        (b"\xFF\xFB\x00\x00", "free-format MP3"),
        (
            &[&[b'G'; 4][..], &[0; 184]].concat().repeat(3),
            "Transport Stream",
        ),
    ] {
        assert_refused(&padded(opening), name);
    }
    assert_refused(&fixture("opus.ogg"), "Opus is not supported");
}

#[test]
fn text_pictures_and_documents_are_no_recordings() {
    for bytes in [
        b"The free encyclopedia".to_vec(),
        b"MAC addresses".to_vec(),
        b"NIST reports".to_vec(),
        b"ID3 tags explained".to_vec(),
        vec![b'G'; 500],
        padded(b"\xFF\xFEa\0b\0"),
        padded(b"%PDF-1.7"),
        padded(b"\xFF\xD8\xFF\xE0"),
        padded(b"RIFF\0\0\0\0WEBP"),
        padded(b"\0\0\0\x10ftypheic"),
        padded(b"\0\0\0\x10ftypavif"),
        [&b"PK\x03\x04"[..], &fixture("untagged.mp3")].concat(),
    ] {
        let outcome = from_file(&bytes).map(|audio| audio.spec);
        assert!(
            matches!(outcome, Err(Error::UnknownFormat)),
            "{}: {outcome:?}",
            bytes[..8].escape_ascii()
        );
    }
}
