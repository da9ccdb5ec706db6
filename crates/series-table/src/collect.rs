//! Gathers a column's values, without the totals and remarks around them.

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;
use garchkit_garch_model::series::{Prepared, Raw};

use crate::layout::Layout;
use crate::number::{Decimal, is_label, is_missing, is_number};
use crate::rows::{Row, Rows};
use crate::{index, source};

const SUMMARY_LABELS: [&str; 6] = ["total", "sum", "mean", "average", "summe", "gesamt"];

/// What to read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// A workbook's sheet; `None` for the only one with numbers.
    pub sheet: Option<&'a str>,
    /// A heading or a column's number; `None` for the only column of numbers.
    pub column: Option<&'a str>,
    /// The decimal mark, for a table that does not show it.
    pub decimal: Option<Decimal>,
    /// Whether the values are prices, whose log returns are wanted.
    pub prices: bool,
    /// Whether to take the rows as they stand, whatever their dates.
    pub keep_order: bool,
}

/// A column of numbers, the oldest first.
#[derive(Clone, Debug)]
pub struct Series {
    /// The column's heading, or else its number.
    pub name: String,
    /// The values, with the notes and warnings that the user should see.
    pub prepared: Prepared,
    /// The heading of the dates or row numbers, and their cells at [`Prepared::rows`].
    pub index: Option<(String, StringRecord)>,
}

/// Reads a series from the bytes of a file. An error names the line and the cause.
pub fn read(file: &[u8], request: &Request) -> Result<Series> {
    let rows = source::open(file, request.sheet, request.decimal)?;
    let layout = Layout::new(&rows)?;
    let named = request.column.map(|name| layout.column_named(name));
    let named = named.transpose()?;
    let dated = index::find(&layout, named).unwrap_or_default();
    let is_series = |at: &&usize| !dated.contains(at) && !index::counts(&layout, **at);
    let others: Vec<&usize> = layout.numeric.iter().filter(is_series).collect();
    let names = layout.names(layout.numeric.clone());
    let column = match (named, &others[..], &layout.numeric[..]) {
        (Some(column), ..) | (_, &[&column], _) | (.., &[column]) => column,
        _ => bail!("several columns hold numbers; choose one with --column: {names:?}"),
    };
    let decimal = (request.decimal).map_or_else(|| layout.decimal(&rows, column), Ok)?;
    let (mut name, heading) = (layout.name(column), layout.names(dated.clone()).join(" "));

    let (mut raw, mut offsets, mut labels) = (Raw::default(), Vec::new(), StringRecord::new());
    // Words with digits are a remark if no value follows, and else a damaged value.
    let mut remark = None;
    rows.visit(layout.body[0].offset, |row| {
        let (cell, line) = (row.cell(column), || rows.line_at(row.offset));
        check_shape(&rows, &layout, row).with_context(|| format!("line {}", line()))?;
        let value = decimal.parse(cell);
        if value.is_none() && remark.is_none() && !is_missing(cell) {
            let hint = Decimal::shown_by(cell).map_or("", |_| " with the other rows' decimal mark");
            let fault = format!("{cell:?} in column {name:?} is not a finite number{hint}");
            remark = Some(format!("line {}: {fault}", line()));
        }
        if let Some(fault) = &remark {
            let is_remark = is_label(row.cell(layout.key)) && (value.is_none() || is_summary(row));
            ensure!(
                is_remark || (value.is_none() && is_missing(cell)),
                "{fault}"
            );
        }
        if remark.is_some() || (layout.width > 1 && is_summary(row)) {
            raw.summaries.push(offsets.len());
        }
        let is_set_apart = rows.follows_empty_line(row);
        raw.breaks.extend(is_set_apart.then_some(offsets.len()));
        raw.values.push(value.unwrap_or(f64::NAN));
        offsets.push(row.offset);
        labels.extend((!dated.is_empty()).then(|| row.join(&dated)));
        Ok(true)
    })?;

    let cells: Vec<&str> = labels.iter().collect();
    if !cells.is_empty() {
        let dates = index::read(&layout, &dated, &cells);
        raw.summaries.extend(dates.summaries(&cells));
        raw.times = (!request.keep_order).then_some(dates.times);
    }
    raw.are_prices = request.prices;
    let mut prepared = raw.prepare(|row| match (rows.line_at(offsets[row]), cells.get(row)) {
        (line, None | Some(&"")) => format!("line {line}"),
        (line, Some(cell)) => format!("line {line} ({cell})"),
    })?;
    if layout.has_titles {
        let line = rows.line_at(offsets[0]);
        let note = format!("the data start on line {line}; the rows above were left out");
        prepared.notes.insert(0, note);
    }
    if request.prices {
        name = format!("log return of {name} (%)");
    }
    let index = (!dated.is_empty()).then_some((heading, labels));
    Ok(Series {
        name,
        prepared,
        index,
    })
}

fn check_shape(rows: &Rows, layout: &Layout, row: &Row) -> Result<()> {
    let (count, width) = (row.filled_len(), layout.width);
    let is_odd = count > width || (rows.is_aligned() && (2..width).contains(&count));
    if rows.has_runaway_quote(row) {
        bail!("a quotation mark is not closed");
    } else if is_odd && (!is_label(row.cell(0)) || row.cells.iter().any(is_number)) {
        bail!("it has {count} cells, but the other rows have {width}");
    }
    Ok(())
}

fn is_summary(row: &Row) -> bool {
    let mut words = row.cells.iter().map(|cell| cell.trim_matches([' ', ':']));
    words.any(|word| SUMMARY_LABELS.iter().any(|l| l.eq_ignore_ascii_case(word)))
}
