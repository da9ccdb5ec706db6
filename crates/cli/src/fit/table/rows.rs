//! A table's text as rows of cells.

use anyhow::{Result, bail};
use csv::StringRecord;

use super::number::{is_label, is_number};

/// The number of rows from which a table's shape is judged.
const SAMPLE_ROWS: usize = 400;
/// Stands for the delimiter of a table with one column.
const NO_DELIMITER: u8 = 0x1f;

#[derive(Clone, Default)]
pub struct Row(StringRecord);

impl Row {
    /// The trimmed cell, which is empty if the row is too short.
    pub fn cell(&self, column: usize) -> &str {
        self.0.get(column).map_or("", str::trim)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(str::trim)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The number of cells up to the last that holds anything.
    pub fn filled_len(&self) -> usize {
        (0..self.len())
            .rfind(|&column| !self.cell(column).is_empty())
            .map_or(0, |last| last + 1)
    }

    /// A lone `""` is not blank: it is how a table of one column writes a missing value.
    fn is_blank(&self) -> bool {
        self.filled_len() == 0 && !(self.len() == 1 && self.0.as_slice().is_empty())
    }

    pub fn byte_offset(&self) -> usize {
        self.0
            .position()
            .map_or(0, |position| position.byte() as usize)
    }
}

#[derive(Clone, Copy)]
pub struct Rows<'a> {
    text: &'a str,
    delimiter: u8,
}

impl<'a> Rows<'a> {
    /// Finds the delimiter. `has_decimal_commas` settles whether `0,125` is one cell or two.
    pub fn new(text: &'a str, has_decimal_commas: Option<bool>) -> Result<Self> {
        let split_at = |delimiter| Self { text, delimiter };
        let whole_lines = split_at(NO_DELIMITER);
        let lines = whole_lines.sample()?;
        for delimiter in *b"\t;|, " {
            let rows = split_at(delimiter).sample()?;
            let split_rows = rows
                .iter()
                .filter(|row| row.len() > 1 && row.cells().any(is_number));
            if 2 * split_rows.count() <= rows.len() {
                continue;
            }
            let are_numbers =
                4 * lines.iter().filter(|line| is_number(line.cell(0))).count() > 3 * lines.len();
            let is_one_column = match delimiter {
                b',' if are_numbers => match has_decimal_commas {
                    Some(answer) => answer,
                    None => whole_lines.commas_are_within_numbers(&lines)?,
                },
                b' ' => are_numbers,
                _ => false,
            };
            return Ok(if is_one_column {
                whole_lines
            } else {
                split_at(delimiter)
            });
        }
        Ok(whole_lines)
    }

    /// Whether lines such as `0,125` hold one number each, rather than two.
    fn commas_are_within_numbers(self, lines: &[Row]) -> Result<bool> {
        let first = lines
            .iter()
            .position(|line| is_number(line.cell(0)))
            .unwrap_or(0);
        let body = || {
            lines[first..]
                .iter()
                .map(|line| line.cell(0))
                .filter(|line| is_number(line))
        };
        if body().any(|line| line.starts_with("-0,") || !line.contains(',')) {
            return Ok(true);
        }
        if let Some(header) = lines[..first].iter().rfind(|line| is_label(line.cell(0))) {
            return Ok(!header.cell(0).contains(','));
        }
        if body()
            .filter_map(|line| line.split_once(",0"))
            .any(|(_, rest)| rest.starts_with(char::is_numeric))
        {
            return Ok(true);
        }
        bail!(
            "line {}: {:?} may be one number or two; give --decimal comma for one, or --decimal point for two",
            self.line_of(&lines[first]),
            lines[first].cell(0)
        )
    }

    /// Whether the delimiter is one that goes with decimal commas.
    pub fn suggests_decimal_commas(self) -> bool {
        self.delimiter == b';'
    }

    /// Calls `visit` on each row that is not blank, for as long as it returns true.
    pub fn visit(self, mut visit: impl FnMut(&Row) -> Result<bool>) -> Result<()> {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(self.text.as_bytes());
        let mut row = Row::default();
        while reader.read_record(&mut row.0)? && (row.is_blank() || visit(&row)?) {}
        Ok(())
    }

    /// The first rows.
    pub fn sample(self) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.visit(|row| {
            rows.push(row.clone());
            Ok(rows.len() < SAMPLE_ROWS)
        })?;
        Ok(rows)
    }

    /// Whether a stray quotation mark has drawn the rows that follow into one cell of this row.
    pub fn has_runaway_quote(self, row: &Row) -> bool {
        let is_row = |line: &&str| {
            line.contains(char::from(self.delimiter))
                && line
                    .split(char::from(self.delimiter))
                    .any(|cell| is_number(cell.trim()))
        };
        row.0.as_slice().contains('\n')
            && row
                .cells()
                .any(|cell| cell.lines().skip(1).any(|line| is_row(&line)))
    }

    /// The line, counted from 1, on which a row begins.
    pub fn line_of(self, row: &Row) -> usize {
        // The offset lies before any empty lines that precede the row.
        let rest = self.text[row.byte_offset()..].trim_start_matches(['\r', '\n']);
        let before = &self.text[..self.text.len() - rest.len()];
        1 + before.matches(['\r', '\n']).count() - before.matches("\r\n").count()
    }
}
