//! Naming the recordings that are not read, so that none is taken for a file of another kind.

use file_format::{FileFormat, Kind};

/// Signatures that `file_format` lacks, or knows by a name that its users do not.
const SIGNATURES: [(&[u8], &str); 18] = [
    (b"\x1A\x45\xDF\xA3", "Matroska or WebM"),
    (b"\x30\x26\xB2\x75\x8E\x66\xCF\x11", "Windows Media (ASF)"),
    (b".RMF", "RealMedia"),
    (b".snd", "Sun AU"),
    (b"\x0B\x77", "AC-3"),
    (b"riff\x2E\x91\xCF\x11", "Wave64"),
    (b"caff\0", "Core Audio Format (CAF)"),
    (b"ajkg", "shorten compression"),
    (b"ADIF", "AAC in ADIF"),
    (b"\x7F\xFE\x80\x01", "DTS"),
    (b"TTA1", "True Audio"),
    (b"tBaK", "TAK"),
    (b"OFR ", "OptimFROG"),
    (b"FRM8", "DSDIFF"),
    (b"\x02#!SILK", "SILK"),
    (b"\x02dss", "Digital Speech Standard"),
    (b"\x03ds2", "Digital Speech Standard"),
    (b"\x1F\x07\x00\x3F", "DV"),
];

/// What the opening of a file is, when it has the signature of no format that is read.
pub(super) enum Foreign {
    /// Audio or video, by name.
    Recording(String),
    /// Text, a picture, an archive or the like.
    Other,
    Unknown,
}

pub(super) fn identify(bytes: &[u8]) -> Foreign {
    // Several signatures are short enough to open a sentence.
    let is_text = bytes.iter().all(|&byte| byte >= b'\t');
    if is_text || matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
        return Foreign::Other;
    }
    if let Some((_, name)) = SIGNATURES
        .iter()
        .find(|(start, _)| bytes.starts_with(start))
    {
        return Foreign::Recording((*name).to_owned());
    }
    if let [0x56, 0xE0..=0xE7, ..] = bytes {
        return Foreign::Recording("AAC in LATM".to_owned());
    }
    let format = FileFormat::from_bytes(bytes);
    match (format, format.kind()) {
        (FileFormat::ArbitraryBinaryData, _) => Foreign::Unknown,
        (FileFormat::MusicalInstrumentDigitalInterface, _) => Foreign::Other,
        (_, Kind::Audio | Kind::Video) => Foreign::Recording(match format.short_name() {
            Some(short_name) => format!("{} ({short_name})", format.name()),
            None => format.name().to_owned(),
        }),
        _ => Foreign::Other,
    }
}
