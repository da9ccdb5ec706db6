//! A file's bytes as rows: text in any encoding, or one sheet of a workbook.

use anyhow::{Context, Result, bail, ensure};
use calamine::{Data, Range, Reader};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::number::{Decimal, is_number};
use crate::rows::Rows;

/// A sheet with fewer numbers holds notes: no model could be fitted to it.
const LEAST_NUMBERS: usize = 10;

pub fn open<'a>(file: &'a [u8], sheet: Option<&str>, mark: Option<Decimal>) -> Result<Rows<'a>> {
    if file.starts_with(b"PK\x03\x04") || file.starts_with(b"\xd0\xcf\x11\xe0") {
        let text = sheet_text(file, sheet)?;
        return Ok(Rows::new(text.into(), b'\t'));
    }
    ensure!(sheet.is_none(), "only a workbook has sheets");
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(file, true);
    let (text, encoding, is_damaged) = detector.guess(None, Utf8Detection::Allow).decode(file);
    ensure!(!is_damaged, "the text is not valid {}", encoding.name());
    Rows::split(text, mark)
}

/// The named sheet, or the only one with numbers, with a line for each row.
fn sheet_text(file: &[u8], wanted: Option<&str>) -> Result<String> {
    let workbook = calamine::open_workbook_auto_from_rs(std::io::Cursor::new(file));
    let mut workbook = workbook.context("the file is not a workbook that can be read")?;
    let (names, mut found) = (workbook.sheet_names(), None);
    for name in &names {
        if wanted.is_none_or(|wanted| wanted.to_lowercase() == name.to_lowercase()) {
            let text = lines(&workbook.worksheet_range(name)?);
            let mut numbers = text.split(['\t', '\n']).filter(|cell| is_number(cell));
            if numbers.nth(LEAST_NUMBERS - 1).is_some() && found.replace(text).is_some() {
                bail!("several sheets hold numbers; choose one with --sheet: {names:?}");
            }
        }
    }
    found.with_context(|| format!("found no sheet with a series; the sheets are {names:?}"))
}

fn lines(sheet: &Range<Data>) -> String {
    let text = |cell: &Data| match cell {
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (.., h, m, s, ms) if time.as_f64() < 1.0 => format!("{h:02}:{m:02}:{s:02}.{ms:03}"),
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, h, m, s, ms) => {
                format!("{year}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}.{ms:03}")
            }
        },
        _ => cell.to_string().replace(['\t', '\r', '\n', '"'], " "),
    };
    let line = |row: &[Data]| row.iter().map(text).collect::<Vec<_>>().join("\t") + "\n";
    let first_row = sheet.start().map_or(0, |(row, _)| row as usize);
    "\n".repeat(first_row) + &sheet.rows().map(line).collect::<String>()
}
