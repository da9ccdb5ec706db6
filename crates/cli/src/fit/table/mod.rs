//! One series, out of a table as people save it.

mod dates;
mod layout;
mod number;
mod rows;

use anyhow::{Result, bail};

use layout::Layout;
pub use number::Decimal;
use number::{is_label, is_missing};
use rows::{Row, Rows};

/// Words that mark a row below the data as a summary of them.
const SUMMARY_LABELS: [&str; 7] = [
    "total", "totals", "sum", "mean", "average", "summe", "gesamt",
];

/// What to read.
pub struct Request<'a> {
    /// A heading or a column's number; `None` for the only column of numbers.
    pub column: Option<&'a str>,
    pub decimal: Option<Decimal>,
    /// Whether the values are prices, which must be positive.
    pub prices: bool,
    /// Whether to keep the dates or row numbers.
    pub keep_index: bool,
}

/// A column of numbers, the oldest first.
pub struct Series {
    pub name: String,
    pub values: Vec<f64>,
    /// The heading and cells of the dates or row numbers, if there are any and they were asked for.
    pub index: Option<(String, Vec<String>)>,
    /// What the reader did that the user should know of.
    pub notes: Vec<String>,
}

pub fn read(text: &str, request: &Request) -> Result<Series> {
    let rows = Rows::new(
        text,
        request.decimal.map(|decimal| decimal == Decimal::Comma),
    )?;
    let layout = Layout::new(rows)?;
    let column = request
        .column
        .map_or_else(|| layout.only_series(), |name| layout.column_named(name))?;
    let decimal = request
        .decimal
        .map_or_else(|| find_decimal(rows, &layout, column), Ok)?;
    let index_column = layout.index_beside(column);
    let name = layout.name(column);
    let is_footer = |row: &Row| {
        let is_summary = |cell: &str| {
            SUMMARY_LABELS
                .iter()
                .any(|label| label.eq_ignore_ascii_case(cell.trim_end_matches(':')))
        };
        match index_column {
            Some(index) => {
                is_label(row.cell(index))
                    || (row.cell(index).is_empty() && row.cells().any(is_summary))
            }
            None if layout.width == 1 => false,
            None => row.cells().any(is_summary),
        }
    };

    let (mut values, mut index, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    // The first of the rows without a value since the last that had one.
    let mut gap: Option<Row> = None;
    let first_offset = layout.body[0].byte_offset();
    rows.visit(|row| {
        if row.byte_offset() < first_offset {
            return Ok(true);
        }
        let line = |row: &Row| rows.line_at(row.byte_offset());
        let cell = row.cell(column);
        if layout.width > 1 && rows.has_runaway_quote(row) {
            bail!("line {}: a quotation mark is not closed", line(row));
        }
        if row.len() > layout.width && row.filled_len() > layout.width {
            bail!("line {} has {} cells, but the other rows have {}", line(row), row.filled_len(), layout.width);
        }
        let Some(value) = decimal.parse(cell).filter(|_| !is_footer(row)) else {
            let is_remark = is_footer(row) || (row.len() == 1 && is_label(row.cell(0)));
            if !is_missing(cell) && !is_remark {
                bail!("line {}: {cell:.40?} in column {name:?} is not a finite number{}", line(row), mark_hint(cell));
            }
            gap.get_or_insert_with(|| row.clone());
            return Ok(true);
        };
        if let Some(gap) = gap.take() {
            if !values.is_empty() {
                bail!("line {}: the value in column {name:?} is missing (the cell holds {:?}); fill it in or delete the row", line(&gap), gap.cell(column));
            }
            notes.push(format!("the series starts on line {}; the rows above have no value", line(row)));
        }
        if request.prices && value <= 0.0 {
            bail!("line {}: the price {cell} is not positive; if these are returns, leave out --prices", line(row));
        }
        values.push(value);
        index.extend(index_column.filter(|_| request.keep_index).map(|index| row.cell(index).to_owned()));
        Ok(true)
    })?;
    if let Some(gap) = gap {
        notes.push(format!(
            "the rows from line {} on are not part of the series",
            rows.line_at(gap.byte_offset())
        ));
    }
    if layout.runs_backwards() {
        values.reverse();
        index.reverse();
        notes.push(
            "the dates run from new to old, so the rows were read from the bottom up".to_owned(),
        );
    }
    let index = index_column
        .filter(|_| request.keep_index)
        .map(|column| (layout.name(column), index));
    Ok(Series {
        name,
        values,
        index,
        notes,
    })
}

fn mark_hint(cell: &str) -> &'static str {
    match Decimal::shown_by(cell) {
        Some(_) => " with the decimal mark of the other rows",
        None => "",
    }
}

/// The decimal mark that the column shows, or else the one that the rest of the table shows.
fn find_decimal(rows: Rows, layout: &Layout, column: usize) -> Result<Decimal> {
    let (mut shown, mut doubtful) = (None, None);
    rows.visit(|row| {
        if row.byte_offset() >= layout.body[0].byte_offset() {
            let cell = row.cell(column);
            shown = Decimal::shown_by(cell);
            if doubtful.is_none() && Decimal::Point.parse(cell) != Decimal::Comma.parse(cell) {
                doubtful = Some(row.clone());
            }
        }
        Ok(shown.is_none())
    })?;
    let shown = shown.or_else(|| {
        layout
            .body
            .iter()
            .flat_map(Row::cells)
            .find_map(Decimal::shown_by)
    });
    match (shown, doubtful) {
        (Some(decimal), _) => Ok(decimal),
        (None, Some(row)) if row.cell(column).contains(',') || rows.suggests_decimal_commas() => {
            bail!(
                "line {}: the mark in {:?} may begin a fraction or group thousands; give --decimal point or --decimal comma",
                rows.line_at(row.byte_offset()),
                row.cell(column)
            )
        }
        (None, _) => Ok(Decimal::Point),
    }
}
