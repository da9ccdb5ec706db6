//! Where a table's data begin, and what its columns hold.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail};

use super::dates;
use super::number::{is_figure, is_label, is_missing, is_number};
use super::rows::{Row, Rows};

/// What the first rows of a table show.
pub struct Layout {
    /// Titles and headers.
    pub preamble: Vec<Row>,
    /// The first rows of data.
    pub body: Vec<Row>,
    /// The number of cells in a row of data.
    pub width: usize,
    numeric: Vec<usize>,
    /// The columns of numbers, dates or times.
    figures: Vec<usize>,
}

impl Layout {
    pub fn new(rows: Rows) -> Result<Self> {
        let mut sample = rows.sample()?;
        let mut lengths: Vec<usize> = sample.iter().map(Row::len).collect();
        lengths.sort_unstable();
        let width = *lengths
            .get(lengths.len() / 2)
            .context("the table is empty")?;
        let columns_of = |kind: fn(&str) -> bool| -> Vec<usize> {
            let holds = |column: &usize| {
                let cells = || {
                    sample
                        .iter()
                        .map(|row| row.cell(*column))
                        .filter(|cell| !is_missing(cell))
                };
                let count = cells().filter(|cell| kind(cell)).count();
                count > 0 && 2 * count >= cells().count()
            };
            (0..width).filter(holds).collect()
        };
        let (numeric, figures) = (columns_of(is_number), columns_of(is_figure));
        let no_numbers = "the table has no column of numbers; it must be text, such as CSV";
        let &key = figures.first().context(no_numbers)?;

        // A header may leave the column of dates or row numbers unnamed.
        let is_heading = |row: &Row| {
            let unnamed_key = key == 0 && row.cell(0).is_empty() && width > 1;
            is_label(row.cell(key)) || unnamed_key || (row.len() < width && row.filled_len() == 1)
        };
        let has_number = |row: &Row| numeric.iter().any(|&column| is_number(row.cell(column)));
        let first_number = sample
            .iter()
            .position(|row| !is_heading(row) && has_number(row))
            .context(no_numbers)?;
        let start = sample[..first_number]
            .iter()
            .rposition(is_heading)
            .map_or(0, |last| last + 1);
        let body = sample.split_off(start);
        if let Some(header) = sample
            .last()
            .filter(|row| (2..body[0].filled_len()).contains(&row.len()))
        {
            bail!(
                "line {} has {} cells, but the header has {}; quote any numbers that hold commas",
                rows.line_of(&body[0]),
                body[0].filled_len(),
                header.len()
            );
        }
        Ok(Self {
            preamble: sample,
            body,
            width,
            numeric,
            figures,
        })
    }

    /// Whether a row lies below the titles and headers.
    pub fn is_in_body(&self, row: &Row) -> bool {
        row.byte_offset() >= self.body[0].byte_offset()
    }

    /// The rows that may name the columns, the nearest to the data first.
    fn headers(&self) -> impl Iterator<Item = &Row> {
        self.preamble
            .iter()
            .rev()
            .filter(|row| row.len() >= self.body[0].filled_len())
    }

    /// A column's heading, or else its number.
    pub fn name(&self, column: usize) -> String {
        let is_name = |cell: &&str| !is_missing(cell) && !cell.starts_with(['(', '[']);
        let heading = self.headers().map(|row| row.cell(column)).find(is_name);
        heading.map_or_else(|| (column + 1).to_string(), str::to_owned)
    }

    fn list(&self, columns: impl Iterator<Item = usize>) -> String {
        columns
            .map(|column| format!("{:?}", self.name(column)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// The column with this heading, in any letter case, or with this number, counted from 1.
    pub fn column_named(&self, name: &str) -> Result<usize> {
        let spellings: [fn(&str) -> String; 2] = [str::to_owned, str::to_lowercase];
        for spell in spellings {
            for header in self.headers() {
                let is_match = |column: &usize| spell(header.cell(*column)) == spell(name.trim());
                match (0..header.len()).filter(is_match).collect::<Vec<_>>()[..] {
                    [] => {}
                    [column] => return Ok(column),
                    [first, second, ..] => {
                        bail!(
                            "columns {} and {} are both named {name:?}; give --column a number",
                            first + 1,
                            second + 1
                        )
                    }
                }
            }
        }
        match name.parse::<usize>() {
            Ok(number) if (1..=self.width).contains(&number) => Ok(number - 1),
            _ => bail!(
                "there is no column {name:?}; the columns are {}",
                self.list(0..self.width)
            ),
        }
    }

    /// The only column of numbers, not counting row numbers and dates written as whole numbers.
    pub fn only_series(&self) -> Result<usize> {
        let series: Vec<usize> = self
            .numeric
            .iter()
            .copied()
            .filter(|&column| !self.counts_rows(column))
            .collect();
        match (&series[..], &self.numeric[..]) {
            (&[column], _) | (_, &[column]) => Ok(column),
            _ => bail!(
                "several columns hold numbers; choose one with --column: {}",
                self.list(self.numeric.iter().copied())
            ),
        }
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.body.iter().map(move |row| row.cell(column))
    }

    /// Whether a column holds whole numbers, each of which compares so with the next.
    fn counts(&self, column: usize, order: Ordering) -> bool {
        let numbers = self.cells(column).filter(|cell| is_number(cell));
        let counts: Option<Vec<i64>> = numbers
            .map(|cell| cell.trim_end_matches(".0").parse().ok())
            .collect();
        counts.is_some_and(|counts| {
            2 * counts.len() > self.body.len() && counts.is_sorted_by(|a, b| a.cmp(b) == order)
        })
    }

    fn counts_rows(&self, column: usize) -> bool {
        self.counts(column, Ordering::Less) || self.counts(column, Ordering::Greater)
    }

    /// The column of dates or row numbers that goes with a series.
    pub fn index_beside(&self, series: usize) -> Option<usize> {
        let others = || (0..self.width).filter(|&column| column != series);
        let is_dated =
            |column: &usize| self.figures.contains(column) && !self.numeric.contains(column);
        others().find(is_dated).or_else(|| {
            others().find(|column| self.numeric.contains(column) && self.counts_rows(*column))
        })
    }

    /// Whether the table lists its newest row first, by its dates or by an `index` of whole numbers.
    pub fn runs_backwards(&self, index: Option<usize>) -> bool {
        let falls =
            |column| self.numeric.contains(&column) && self.counts(column, Ordering::Greater);
        index.is_some_and(falls)
            || (0..self.width).any(|column| dates::run_backwards(self.cells(column)))
    }
}
