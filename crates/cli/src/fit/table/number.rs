//! Numbers and gaps, as people write them in a cell.

/// The mark before the fraction. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

const UNITS: [char; 5] = ['%', '$', '€', '£', '¥'];

impl Decimal {
    /// The finite number in a trimmed cell. A percent or currency sign is dropped.
    pub fn parse(self, cell: &str) -> Option<f64> {
        let plain = match self {
            Self::Point => cell.parse().ok(),
            Self::Comma => None,
        };
        plain
            .or_else(|| self.plain_form(cell)?.parse().ok())
            .filter(|value: &f64| value.is_finite())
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
        let (whole, fraction) = digits
            .split_once(mark)
            .map_or((digits, None), |(w, f)| (w, Some(f)));

        let mut plain = String::with_capacity(cell.len());
        plain.extend(unsigned.map(|_| '-'));
        let mut groups =
            whole.split(|c: char| c == other || c == '\'' || c == '’' || c.is_whitespace());
        let first = groups.next()?;
        plain.push_str(first);
        for group in groups {
            let is_digits = group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
            if !is_digits || !(1..=3).contains(&first.len()) || first.starts_with('0') {
                return None;
            }
            plain.push_str(group);
        }
        plain.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
        Some(plain)
    }

    /// The only mark with which `cell` is a number, if there is just one.
    pub fn shown_by(cell: &str) -> Option<Self> {
        match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }
}

pub fn is_number(cell: &str) -> bool {
    Decimal::Point.parse(cell).is_some() || Decimal::Comma.parse(cell).is_some()
}

/// Whether a cell is a number, a date or a time, or at least begins like one.
pub fn is_figure(cell: &str) -> bool {
    cell.starts_with(char::is_numeric) || is_number(cell)
}

pub fn is_missing(cell: &str) -> bool {
    const MARKERS: [&str; 11] = [
        "", "-", ".", "?", "na", "n/a", "#n/a", "#nv", "nan", "null", "none",
    ];
    MARKERS
        .iter()
        .any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// Whether a cell holds words: not a figure, a gap, an infinity or a spreadsheet's error.
pub fn is_label(cell: &str) -> bool {
    let is_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    !(is_figure(cell) || is_missing(cell) || is_error || cell.parse::<f64>().is_ok())
}
