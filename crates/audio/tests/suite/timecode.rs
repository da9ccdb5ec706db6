//! Broadcast WAV's timecode and notes.

use std::io::Cursor;

use garchkit_audio::{Container, Reader, Warning, Writer};

use crate::signals::{decode, from_pipe, positions};
use crate::wav::{chunk, format, riff};

/// 23:00:00 at 96 kHz, which needs more than 32 bits.
const TIME_REFERENCE: u64 = 23 * 3_600 * 96_000;

/// The `fmt `, `bext`, iXML and `data` chunks of a take.
fn chunks() -> [Vec<u8>; 4] {
    let mut bext = format!("{:\0<603}", "Scene 4").into_bytes();
    bext[338..346].copy_from_slice(&TIME_REFERENCE.to_le_bytes());
    [
        chunk(b"fmt ", &format(1, 1, 96_000, 8)),
        chunk(b"bext", &bext),
        chunk(b"iXML", b"<BWFXML><TAKE>2</TAKE></BWFXML>"),
        chunk(b"data", &[1, 2, 3]),
    ]
}

fn copy(bytes: &[u8], container: Container) -> (Vec<u8>, Vec<Warning>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let (reader, mut copy) = (Reader::open(&file).unwrap(), Cursor::new(Vec::new()));
    let mut writer = Writer::with_timecode(
        &mut copy,
        container,
        reader.spec(),
        reader.frame_count(),
        &reader.timecode(),
    )
    .unwrap();
    writer
        .write(&reader.read_to_end().unwrap().samples)
        .unwrap();
    let warnings = writer.finish().unwrap().warnings;
    (copy.into_inner(), warnings)
}

#[test]
fn wav_keeps_both_chunks_wherever_they_lay() {
    let [format, bext, ixml, data] = chunks();
    let (early, late) = (
        riff(&[&format, &bext, &ixml, &data]),
        riff(&[&format, &data, &ixml, &bext]),
    );
    for file in [&early, &late] {
        let (copy, warnings) = copy(file, Container::Wav);
        assert!(copy[36..] == early[36..] && warnings.is_empty());
    }
    assert_eq!(decode(&early).warnings, []);
    assert_eq!(
        from_pipe(&late).unwrap().warnings,
        [Warning::TimecodeTooLate]
    );
}

#[test]
fn flac_keeps_the_time_reference_and_names_the_rest_as_lost() {
    let (flac, warnings) = copy(&riff(&[&chunks().concat()]), Container::Flac);
    assert_eq!(positions(&flac, b"TIME_REFERENCE=7948800000").len(), 1);
    assert!(
        matches!(warnings[..], [Warning::NotInFlac(bext), Warning::NotInFlac(ixml)] if bext.contains("bext") && ixml.contains("iXML"))
    );
    for container in [Container::Wav, Container::Flac] {
        let (again, warnings) = copy(&flac, container);
        let timecode = Reader::from_pipe(Cursor::new(again)).unwrap().timecode();
        assert_eq!(
            (timecode.time_reference(), warnings),
            (Some(TIME_REFERENCE), vec![])
        );
    }
}
