//! Numbers and gaps, as people write them in a cell.

/// The mark before the fraction. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

const UNITS: [char; 5] = ['%', '$', '€', '£', '¥'];

impl Decimal {
    /// The finite number in a cell. A percent or currency sign is dropped.
    pub(crate) fn parse(self, cell: &str) -> Option<f64> {
        let plain = cell.parse().ok().filter(|_| self == Self::Point);
        let value = plain.or_else(|| self.plain_form(cell)?.parse().ok());
        value.filter(|value: &f64| value.is_finite())
    }

    fn plain_form(self, cell: &str) -> Option<String> {
        let (mark, other) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        let is_unit = |c: char| UNITS.contains(&c) || c.is_whitespace();
        let cell = cell.trim_matches(is_unit);
        // Accounts write a loss as (1.5) or 1.5-.
        let unsigned = (cell.strip_prefix(['-', '−']))
            .or_else(|| cell.strip_suffix('-'))
            .or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
        let digits = unsigned.unwrap_or(cell).trim_matches(is_unit);
        let (whole, fraction) = digits.split_at(digits.find(mark).unwrap_or(digits.len()));
        let mut plain = String::from(unsigned.map_or("", |_| "-"));
        let mut groups =
            whole.split(|c: char| [other, '\'', '’'].contains(&c) || c.is_whitespace());
        let first = groups.next()?;
        plain.push_str(first);
        for group in groups {
            let is_digits = group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
            if !is_digits || !(1..=3).contains(&first.len()) || first.starts_with('0') {
                return None;
            }
            plain.push_str(group);
        }
        Some(plain + &fraction.replacen(mark, ".", 1))
    }

    /// The only mark with which `cell` is a number, if there is just one.
    pub(crate) fn shown_by(cell: &str) -> Option<Self> {
        match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }
}

/// The number in a cell, under either mark.
pub fn value(cell: &str) -> Option<f64> {
    (Decimal::Point.parse(cell)).or_else(|| Decimal::Comma.parse(cell))
}

pub fn is_number(cell: &str) -> bool {
    value(cell).is_some()
}

/// The words or the groups of digits in a cell.
pub fn runs(cell: &str, kind: fn(char) -> bool) -> impl Iterator<Item = &str> {
    cell.split(move |c| !kind(c)).filter(|run| !run.is_empty())
}

/// Whether a cell stands in for a number: it has no digit, or is a spreadsheet's error.
pub fn is_missing(cell: &str) -> bool {
    let is_infinite = cell.parse().is_ok_and(f64::is_infinite);
    !is_infinite && (cell.starts_with('#') || !cell.contains(char::is_numeric))
}

/// Whether a cell holds words: not a number, a date, a time or a usual mark for a missing value.
pub fn is_label(cell: &str) -> bool {
    const MARKS: [&str; 6] = ["na", "n/a", "#n/a", "#nv", "null", "none"];
    let is_mark = MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
        || (cell.starts_with('#') && cell.ends_with(['!', '?']));
    let is_figure = cell.starts_with(char::is_numeric) || cell.parse::<f64>().is_ok();
    cell.contains(char::is_alphabetic) && !is_figure && !is_mark
}
