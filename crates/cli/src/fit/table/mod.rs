//! One series, out of a table as people save it.

mod collect;
mod dates;
mod layout;
mod number;
mod rows;

use anyhow::{Result, bail};

use collect::Collector;
use layout::Layout;
pub use number::Decimal;
use rows::{Row, Rows};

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
    let has_decimal_commas = request.decimal.map(|decimal| decimal == Decimal::Comma);
    let rows = Rows::new(text, has_decimal_commas)?;
    let layout = Layout::new(rows)?;
    let column = match request.column {
        Some(name) => layout.column_named(name)?,
        None => layout.only_series()?,
    };
    let decimal = match request.decimal {
        Some(decimal) => decimal,
        None => find_decimal(rows, &layout, column)?,
    };
    let mut collector = Collector::new(rows, &layout, column, decimal, request);
    rows.visit(|row| {
        if layout.is_in_body(row) {
            collector.take(row)?;
        }
        Ok(true)
    })?;
    Ok(collector.finish())
}

/// The decimal mark that the column shows, or else the one that the rest of the table shows.
fn find_decimal(rows: Rows, layout: &Layout, column: usize) -> Result<Decimal> {
    let (mut shown, mut doubtful) = (None, None);
    rows.visit(|row| {
        if layout.is_in_body(row) {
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
                rows.line_of(&row),
                row.cell(column)
            )
        }
        (None, _) => Ok(Decimal::Point),
    }
}
