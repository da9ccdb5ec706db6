//! A table's text as rows of cells.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Result, bail};
use csv::StringRecord;

use crate::number::{Decimal, is_label, is_number};

/// The number of rows from which a table's shape is judged.
const SAMPLE_ROWS: usize = 400;
/// Stands for the delimiter of a table with one column.
const NO_DELIMITER: u8 = 0x1f;
/// Stands for two spaces, between aligned columns whose cells hold single ones.
const WIDE_GAP: u8 = 0x1e;

#[derive(Clone, Default)]
pub struct Row {
    pub cells: StringRecord,
    /// In bytes, from the start of the text.
    pub offset: usize,
}

impl Row {
    /// The trimmed cell, which is empty if the row is too short.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", str::trim)
    }

    pub fn join(&self, columns: &Range<usize>) -> Cow<'_, str> {
        let cells = columns.clone().map(|at| Cow::from(self.cell(at)));
        let join = |left, right| format!("{left} {right}").trim().to_owned().into();
        cells.reduce(join).unwrap_or_default()
    }

    /// The number of cells up to the last that holds anything.
    pub fn filled_len(&self) -> usize {
        let is_filled = |&len: &usize| !self.cell(len - 1).is_empty();
        (1..=self.cells.len()).rfind(is_filled).unwrap_or(0)
    }
}

pub struct Rows<'a> {
    text: Cow<'a, str>,
    pub delimiter: u8,
}

impl<'a> Rows<'a> {
    pub fn new(text: Cow<'a, str>, delimiter: u8) -> Self {
        Self { text, delimiter }
    }

    /// Finds the delimiter. A decimal `mark` settles whether `0,125` is one cell or two.
    pub fn split(text: Cow<'a, str>, mark: Option<Decimal>) -> Result<Self> {
        let whole = Rows::new(text.as_ref().into(), NO_DELIMITER);
        let lines = whole.sample()?;
        let is_most = |count: usize| 2 * count > lines.len();
        let holding = |mark| lines.iter().filter(|l| l.cell(0).contains(mark)).count();
        let mut found = NO_DELIMITER;
        for delimiter in *b"\t;|, " {
            let rows = Rows::new(text.as_ref().into(), delimiter).sample()?;
            let is_split = |row: &&Row| row.cells.len() > 1 && row.cells.iter().any(is_number);
            let splits = is_most(rows.iter().filter(is_split).count());
            if match delimiter {
                b',' => splits && !whole.commas_are_within_numbers(&lines, mark)?,
                b' ' => splits && !is_most(lines.iter().filter(|l| is_number(l.cell(0))).count()),
                // Even if its numbers are unreadable: a split at commas would take their cents.
                _ => splits || holding(delimiter.into()) >= holding(',').max(lines.len() / 2 + 1),
            } {
                found = delimiter;
                break;
            }
        }
        if found == b' ' {
            let wide = Rows::new(text.replace("  ", "\x1e").into(), WIDE_GAP);
            if wide.regularity()? >= Rows::new(text.as_ref().into(), found).regularity()? {
                return Ok(wide);
            }
        }
        Ok(Self::new(text, found))
    }

    /// The number of rows that are as long as the middle one; zero unless that has several cells.
    fn regularity(&self) -> Result<usize> {
        let lengths: Vec<usize> = self.sample()?.iter().map(Row::filled_len).collect();
        let usual = lengths.get(lengths.len() / 2).filter(|&&len| len > 1);
        Ok(lengths.iter().filter(|&len| Some(len) == usual).count())
    }

    /// Whether the comma in lines such as `0,125` belongs to a number, rather than parts two.
    fn commas_are_within_numbers(&self, lines: &[Row], mark: Option<Decimal>) -> Result<bool> {
        let is_whole = |word: &str| is_number(word.trim_matches(char::is_alphabetic));
        let is_numeric = |line: &&Row| {
            let mut words = line.cell(0).split(' ').filter(|word| word.contains(','));
            line.cell(0).split(' ').any(is_whole) && words.all(|w| !w.ends_with(',') && is_whole(w))
        };
        let body: Vec<&Row> = lines.iter().filter(is_numeric).collect();
        if 4 * body.len() <= 3 * lines.len() || mark.is_some() {
            return Ok(4 * body.len() > 3 * lines.len() && mark == Some(Decimal::Comma));
        }
        let texts = || body.iter().map(|line| line.cell(0));
        let commas_vary = texts().filter(|text| !text.contains(',')).count() > body.len() / 20;
        let mut above = lines.iter().filter(|line| line.offset < body[0].offset);
        let header = above.rfind(|line| is_label(line.cell(0)));
        let mut fractions = texts().filter_map(|text| text.split_once(",0"));
        match header {
            _ if commas_vary || texts().any(|text| text.starts_with("-0,")) => Ok(true),
            Some(header) => Ok(!header.cell(0).contains(',')),
            None if fractions.any(|(_, rest)| rest.starts_with(char::is_numeric)) => Ok(true),
            None => bail!(
                "line {}: {:?} may be one number or two; give --decimal comma for one, or --decimal point for two",
                self.line_at(body[0].offset),
                body[0].cell(0)
            ),
        }
    }

    /// Whether spaces part the cells, so that an empty cell leaves no trace.
    pub fn is_aligned(&self) -> bool {
        matches!(self.delimiter, b' ' | WIDE_GAP)
    }

    /// Calls `visit` on each row from the offset `from` that is not blank, for as long as it returns true.
    pub fn visit(&self, from: usize, mut visit: impl FnMut(&Row) -> Result<bool>) -> Result<()> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(self.delimiter).flexible(true);
        let mut reader = builder.has_headers(false).from_reader(self.text.as_bytes());
        let mut row = Row::default();
        while reader.read_record(&mut row.cells)? {
            row.offset = row.cells.position().map_or(0, |at| at.byte() as usize);
            if self.is_aligned() {
                row.cells = row.cells.iter().filter(|c| !c.trim().is_empty()).collect();
            }
            // A lone `""` is how a table of one column writes a missing value.
            let is_blank = row.filled_len() == 0 && row.cells != [""][..];
            if row.offset >= from && !is_blank && !visit(&row)? {
                break;
            }
        }
        Ok(())
    }

    /// The first rows.
    pub fn sample(&self) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.visit(0, |row| {
            rows.push(row.clone());
            Ok(rows.len() < SAMPLE_ROWS)
        })?;
        Ok(rows)
    }

    /// Whether a stray quotation mark has drawn the rows that follow into one cell of this row.
    pub fn has_runaway_quote(&self, row: &Row) -> bool {
        let mark = char::from(self.delimiter);
        let is_row = |line: &str| line.contains(mark) && line.split(mark).any(is_number);
        let has_rows = |cell: &str| cell.split(['\r', '\n']).skip(1).any(is_row);
        row.cells.as_slice().contains(['\r', '\n']) && row.cells.iter().any(has_rows)
    }

    pub fn follows_empty_line(&self, row: &Row) -> bool {
        let ends = &self.text.as_bytes()[row.offset.saturating_sub(1)..];
        matches!(ends, [b'\r', b'\n', b'\r', ..] | [b'\n', b'\n', ..])
    }

    /// The line, counted from 1, on which the row at this offset begins.
    pub fn line_at(&self, offset: usize) -> usize {
        // The offset lies before any empty lines that precede the row.
        let rest = self.text[offset..].trim_start_matches(['\r', '\n']);
        let before = &self.text[..self.text.len() - rest.len()];
        1 + before.matches(['\r', '\n']).count() - before.matches("\r\n").count()
    }
}
