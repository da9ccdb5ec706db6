//! NIST SPHERE headers: `NIST_1A`, the header's size, then `name -type value` lines up to `end_head`.

use std::io::Read;

use super::pcm::Layout;
use crate::{Encoding, Error, Result, Spec, Timecode};

const OPENING_BYTES: usize = 16;
const MAX_HEADER_BYTES: usize = 1 << 20;

/// Reads up to the first sample.
pub(super) fn read_header(source: &mut impl Read) -> Result<Layout> {
    let mut opening = [0; OPENING_BYTES];
    source.read_exact(&mut opening)?;
    let header_bytes = String::from_utf8_lossy(&opening)
        .strip_prefix("NIST_1A\n")
        .and_then(|size| size.trim().parse().ok())
        .filter(|size| (OPENING_BYTES..=MAX_HEADER_BYTES).contains(size))
        .ok_or_else(|| {
            Error::malformed(format!(
                "a SPHERE file opens with NIST_1A and a header size of at most {MAX_HEADER_BYTES} bytes"
            ))
        })?;
    let mut header = vec![0; header_bytes - OPENING_BYTES];
    source.read_exact(&mut header)?;
    let header = String::from_utf8_lossy(&header);
    let (lines, _) = header
        .split_once("end_head")
        .ok_or_else(|| Error::malformed("the SPHERE header has no `end_head`"))?;
    let fields = Fields(lines);

    let encoding = fields.encoding()?;
    let channels = fields.number("channel_count")?.unwrap_or(1);
    let spec = Spec::checked(fields.required("sample_rate")?, channels, encoding)?;
    let frames = fields.number("sample_count")?;
    spec.check_length(frames.unwrap_or(0))?;
    let declared_bytes = frames.map_or(u64::MAX, |frames| frames * spec.frame_bytes() as u64);
    let big_endian = encoding.bytes() > 1 && fields.is_big_endian()?;
    Ok(Layout {
        spec,
        big_endian,
        signed_bytes: true,
        low_byte_is_padding: false,
        header_bytes: header_bytes as u64,
        declared_bytes,
        is_placeholder: frames.is_none(),
        riff_end: None,
        timecode: Timecode::default(),
    })
}

struct Fields<'a>(&'a str);

impl Fields<'_> {
    fn text(&self, name: &str) -> Option<&str> {
        self.0.lines().find_map(|line| {
            let mut words = line.split_ascii_whitespace();
            (words.next()? == name).then(|| words.nth(1))?
        })
    }

    /// A whole number, which some corpora write as a real (`sample_rate -r 16000.000`).
    fn number(&self, name: &str) -> Result<Option<u64>> {
        let parse = |text: &str| match text.parse::<f64>() {
            Ok(value) if value >= 0.0 => Ok(value.round() as u64),
            _ => Err(Error::malformed(format!(
                "the SPHERE header gives {text:?} as `{name}`"
            ))),
        };
        self.text(name).map(parse).transpose()
    }

    fn required(&self, name: &str) -> Result<u64> {
        self.number(name)?
            .ok_or_else(|| Error::malformed(format!("the SPHERE header has no `{name}`")))
    }

    fn encoding(&self) -> Result<Encoding> {
        match self.text("sample_coding").unwrap_or("pcm") {
            "pcm" => Encoding::integer(self.required("sample_n_bytes")?.saturating_mul(8)),
            "ulaw" | "mu-law" => Ok(Encoding::MuLaw),
            "alaw" => Ok(Encoding::ALaw),
            coding if coding.contains("shorten") => Err(Error::Unsupported(
                "shorten compression (which sph2pipe or ffmpeg undoes)".to_owned(),
            )),
            coding => Err(Error::Unsupported(format!("the SPHERE coding {coding:?}"))),
        }
    }

    fn is_big_endian(&self) -> Result<bool> {
        match self.text("sample_byte_format") {
            Some("01" | "012" | "0123") => Ok(false),
            Some("10" | "210" | "3210") => Ok(true),
            Some(order) => Err(Error::Unsupported(format!(
                "the SPHERE byte format {order:?}"
            ))),
            None => Err(Error::malformed(
                "the SPHERE header has no `sample_byte_format`",
            )),
        }
    }
}
