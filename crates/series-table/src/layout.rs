//! Where a table's data begin, and what its columns hold.

use anyhow::{Context, Result, bail, ensure};

use crate::number::{Decimal, is_label, is_missing, is_number};
use crate::rows::{Row, Rows};

/// What the first rows of a table show.
pub struct Layout {
    headers: Vec<Row>,
    /// Whether more than a header stands above the data.
    pub has_titles: bool,
    /// The first rows of data.
    pub body: Vec<Row>,
    /// The number of cells in a row of data.
    pub width: usize,
    pub numeric: Vec<usize>,
    /// The first column of numbers, dates or times. A row with words there is not data.
    pub key: usize,
}

impl Layout {
    pub fn new(rows: &Rows) -> Result<Self> {
        let mut preamble = rows.sample()?;
        let mut lengths: Vec<usize> = preamble.iter().map(|row| row.cells.len()).collect();
        lengths.sort_unstable();
        let middle = lengths.get(lengths.len() / 2);
        let width = *middle.context("the table is empty")?;
        let holds = |column: usize, kind: fn(&str) -> bool| {
            let cells = || preamble.iter().map(|row| row.cell(column));
            let filled = cells().filter(|cell| !is_missing(cell) || is_label(cell));
            2 * cells().filter(|cell| kind(cell)).count() >= filled.count().max(1)
        };
        let numeric: Vec<usize> = (0..width).filter(|&at| holds(at, is_number)).collect();
        let no_numbers = "the table has no column of numbers; it must be text or a workbook";
        let key = (0..width).find(|&at| holds(at, |cell| !is_missing(cell) && !is_label(cell)));
        let key = key.context(no_numbers)?;

        // A header may leave the column of dates or row numbers unnamed.
        let is_heading = |row: &Row| {
            let is_title = row.cells.len() < width && row.filled_len() == 1;
            is_label(row.cell(key)) || (key == 0 && row.cell(0).is_empty() && width > 1) || is_title
        };
        let has_number = |row: &Row| numeric.iter().any(|&at| is_number(row.cell(at)));
        let is_data = |row: &Row| !is_heading(row) && has_number(row);
        let first_number = preamble.iter().position(is_data).context(no_numbers)?;
        let header = preamble[..first_number].iter().rposition(is_heading);
        let body = preamble.split_off(header.map_or(0, |last| last + 1));
        let (line, filled) = (rows.line_at(body[0].offset), body[0].filled_len());
        let is_total = |row: &Row| is_label(row.cell(key)) && has_number(row);
        let has_titles = preamble.len() > 1 || preamble.iter().any(is_total);
        let mut headers = preamble;
        if let Some(Row { cells, .. }) = headers.last_mut() {
            let (len, hint) = (cells.len(), "quote any numbers that hold commas");
            if rows.is_aligned() && len + 1 == width {
                *cells = [""].into_iter().chain(&*cells).collect();
            } else if !rows.is_aligned() && (2..filled).contains(&len) {
                bail!("line {line} has {filled} cells, but the header has {len}; {hint}");
            }
        }
        let most = if rows.is_aligned() { width } else { usize::MAX };
        headers.retain(|row| (filled..=most).contains(&row.cells.len()));
        Ok(Self {
            headers,
            has_titles,
            body,
            width,
            numeric,
            key,
        })
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.body.iter().map(move |row| row.cell(column))
    }

    /// A column's heading, or else its number. A row of totals or units does not name it.
    pub fn name(&self, column: usize) -> String {
        let cells = self.headers.iter().rev().map(|row| row.cell(column));
        let names = cells.filter(|cell| !cell.is_empty() && !cell.starts_with(['(', '[']));
        let heading = names.min_by_key(|cell| is_number(cell));
        heading.map_or_else(|| (column + 1).to_string(), str::to_owned)
    }

    pub fn names(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns.into_iter().map(|at| self.name(at)).collect()
    }

    /// The column with this heading, in any letter case, or with this number, counted from 1.
    pub fn column_named(&self, name: &str) -> Result<usize> {
        for spell in [str::to_owned, str::to_lowercase] {
            for header in self.headers.iter().rev() {
                let is_match = |column: &usize| spell(header.cell(*column)) == spell(name.trim());
                match (0..self.width).filter(is_match).collect::<Vec<_>>()[..] {
                    [] => {}
                    [column] => return Ok(column),
                    _ => bail!("several columns are named {name:?}; give --column a number"),
                }
            }
        }
        let names = self.names(0..self.width);
        match name.parse::<usize>() {
            Ok(number) if (1..=self.width).contains(&number) => Ok(number - 1),
            _ => bail!("there is no column {name:?}; the columns are {names:?}"),
        }
    }

    /// The decimal mark that a column shows, or else the one that the rest of the table shows.
    pub fn decimal(&self, rows: &Rows, column: usize) -> Result<Decimal> {
        let (mut shown, mut doubtful, mut has_whole) = (None, None, false);
        rows.visit(self.body[0].offset, |row| {
            let cell = row.cell(column);
            if is_number(cell) {
                shown = Decimal::shown_by(cell);
                if Decimal::Point.parse(cell) == Decimal::Comma.parse(cell) {
                    has_whole = true;
                } else if doubtful.is_none() {
                    doubtful = Some((row.offset, cell.to_owned()));
                }
            }
            Ok(shown.is_none())
        })?;
        let mut others = self.numeric.iter().flat_map(|&other| self.cells(other));
        let shown = shown.or_else(|| others.find_map(Decimal::shown_by));
        if let (None, Some((offset, cell))) = (shown, doubtful) {
            ensure!(
                !(cell.contains(',') || has_whole || rows.delimiter == b';'),
                "line {}: the mark in {cell:?} may begin a fraction or group thousands; give --decimal point or --decimal comma",
                rows.line_at(offset)
            );
        }
        Ok(shown.unwrap_or(Decimal::Point))
    }
}
