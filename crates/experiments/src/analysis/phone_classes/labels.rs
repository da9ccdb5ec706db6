//! TIMIT's phone labels, and the classes that they fall into.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

/// TIMIT's labels count samples at this rate.
pub const RATE_HZ: f64 = 16_000.0;

/// Each class with its phones. Affricates count as fricatives, and a stop is its release.
pub const CLASSES: [(&str, &str); 7] = [
    (
        "Vowels",
        "iy ih eh ey ae aa aw ay ah ao oy ow uh uw ux er ax ix axr ax-h",
    ),
    ("Semivowels", "l r w y el hv"),
    ("Nasals", "m n ng em en eng nx"),
    ("Voiced fricatives", "z zh v dh jh"),
    ("Unvoiced fricatives", "s sh f th ch hh"),
    ("Voiced stops", "b d g dx"),
    ("Unvoiced stops", "p t k"),
];

/// Closures, the glottal stop and silences, which hold little or no sound.
const UNCLASSED: &str = "bcl dcl gcl pcl tcl kcl q pau epi h#";

#[derive(Debug, PartialEq)]
pub struct Phone {
    pub samples: Range<f64>,
    /// An index into [`CLASSES`].
    pub class: usize,
}

/// The `.phn` file beside a recording.
pub fn path_beside(recording: &Path) -> Option<PathBuf> {
    // Some copies of TIMIT hold `SX43.WAV.wav`.
    let stems = [recording.to_owned(), recording.with_extension("")];
    let candidates = stems
        .iter()
        .flat_map(|stem| ["phn", "PHN"].map(|ending| stem.with_extension(ending)));
    candidates.into_iter().find(|path| path.is_file())
}

/// The phones that belong to a class, from lines of `start end phone`.
pub fn parse(text: &str) -> Result<Vec<Phone>> {
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
    let phones =
        lines.map(|(line, number)| parse_line(line).with_context(|| format!("line {number}")));
    phones.filter_map(Result::transpose).collect()
}

fn parse_line(line: &str) -> Result<Option<Phone>> {
    let (start, end, name): (u32, u32, _) = match line.split_whitespace().collect::<Vec<_>>()[..] {
        [] => return Ok(None),
        [start, end, name] => (start.parse()?, end.parse()?, name),
        _ => bail!("expected a first sample, an end and a phone"),
    };
    let lists = |phones: &str| {
        phones
            .split(' ')
            .any(|phone| phone.eq_ignore_ascii_case(name))
    };
    match CLASSES.iter().position(|(_, phones)| lists(phones)) {
        Some(class) => Ok(Some(Phone {
            samples: start.into()..end.into(),
            class,
        })),
        None if lists(UNCLASSED) => Ok(None),
        None => bail!("`{name}` is not one of TIMIT's phones"),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_of_timits_61_phones_is_listed_once() {
        let lists = CLASSES.iter().map(|(_, phones)| *phones).chain([UNCLASSED]);
        let phones: Vec<&str> = lists.flat_map(|list| list.split(' ')).collect();
        assert_eq!(
            (phones.len(), HashSet::<&&str>::from_iter(&phones).len()),
            (61, 61)
        );
    }

    #[test]
    fn labels_are_read_as_people_save_them() {
        let phones = parse("\u{feff}0 10 h#\r\n10\t25 SH\r\n\r\n").unwrap();
        assert_eq!(
            phones,
            [Phone {
                samples: 10.0..25.0,
                class: 4
            }]
        );
        let error = parse("0 10 h#\n10 25 AA1").unwrap_err();
        assert_eq!(
            format!("{error:#}"),
            "line 2: `AA1` is not one of TIMIT's phones"
        );
    }
}
