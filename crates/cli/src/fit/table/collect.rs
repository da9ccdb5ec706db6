//! Gathers a column's values row by row, and refuses gaps among them.

use anyhow::{Result, bail, ensure};

use super::layout::Layout;
use super::number::{Decimal, is_label, is_missing};
use super::rows::{Row, Rows};
use super::{Request, Series};

/// Words that mark a row below the data as a summary of them.
const SUMMARY_LABELS: [&str; 7] = [
    "total", "totals", "sum", "mean", "average", "summe", "gesamt",
];

pub struct Collector<'a> {
    rows: Rows<'a>,
    layout: &'a Layout,
    column: usize,
    index_column: Option<usize>,
    decimal: Decimal,
    are_prices: bool,
    /// The first of the rows without a value since the last that had one.
    gap: Option<Row>,
    series: Series,
}

impl<'a> Collector<'a> {
    pub fn new(
        rows: Rows<'a>,
        layout: &'a Layout,
        column: usize,
        decimal: Decimal,
        request: &Request,
    ) -> Self {
        let index_column = layout.index_beside(column);
        let kept_index = index_column.filter(|_| request.keep_index);
        let mut series = Series {
            name: layout.name(column),
            values: Vec::new(),
            index: kept_index.map(|column| (layout.name(column), Vec::new())),
            notes: Vec::new(),
        };
        if layout.preamble.len() > 1 {
            let line = rows.line_of(&layout.body[0]);
            series.notes.push(format!("the data start on line {line}"));
        }
        Self {
            rows,
            layout,
            column,
            index_column,
            decimal,
            are_prices: request.prices,
            gap: None,
            series,
        }
    }

    pub fn take(&mut self, row: &Row) -> Result<()> {
        let Some(value) = self.value_in(row)? else {
            self.gap.get_or_insert_with(|| row.clone());
            return Ok(());
        };
        let Series {
            name,
            values,
            index,
            notes,
        } = &mut self.series;
        if let Some(gap) = self.gap.take() {
            ensure!(
                values.is_empty(),
                "line {}: the value in column {name:?} is missing (the cell holds {:?}); \
                 fill it in or delete the row",
                self.rows.line_of(&gap),
                gap.cell(self.column)
            );
            let line = self.rows.line_of(row);
            notes.push(format!(
                "the series starts on line {line}; the rows above have no value"
            ));
        }
        ensure!(
            !self.are_prices || value > 0.0,
            "line {}: the price {value} is not positive; if these are returns, leave out --prices",
            self.rows.line_of(row)
        );
        values.push(value);
        if let (Some((_, cells)), Some(column)) = (index, self.index_column) {
            cells.push(row.cell(column).to_owned());
        }
        Ok(())
    }

    pub fn finish(self) -> Series {
        let mut series = self.series;
        if let Some(gap) = self.gap {
            let line = self.rows.line_of(&gap);
            series.notes.push(format!(
                "the rows from line {line} on are not part of the series"
            ));
        }
        if self.layout.runs_backwards(self.index_column) {
            series.values.reverse();
            series
                .index
                .iter_mut()
                .for_each(|(_, cells)| cells.reverse());
            let note = "the rows run from new to old, so they were read from the bottom up";
            series.notes.push(note.to_owned());
        }
        series
    }

    /// `None` for a missing value, a remark or a total.
    fn value_in(&self, row: &Row) -> Result<Option<f64>> {
        let (width, line) = (self.layout.width, || self.rows.line_of(row));
        if width > 1 && self.rows.has_runaway_quote(row) {
            bail!("line {}: a quotation mark is not closed", line());
        }
        if row.len() > width && row.filled_len() > width {
            let count = row.filled_len();
            bail!(
                "line {} has {count} cells, but the other rows have {width}",
                line()
            );
        }
        if self.is_footer(row) {
            return Ok(None);
        }
        let cell = row.cell(self.column);
        let value = self.decimal.parse(cell);
        if value.is_some() || is_missing(cell) || (row.len() == 1 && is_label(row.cell(0))) {
            return Ok(value);
        }
        let hint =
            Decimal::shown_by(cell).map_or("", |_| " with the decimal mark of the other rows");
        let name = &self.series.name;
        bail!(
            "line {}: {cell:?} in column {name:?} is not a finite number{hint}",
            line()
        )
    }

    fn is_footer(&self, row: &Row) -> bool {
        let is_summary = |cell: &str| {
            let word = cell.trim_end_matches(':');
            SUMMARY_LABELS
                .iter()
                .any(|label| label.eq_ignore_ascii_case(word))
        };
        match self.index_column.map(|column| row.cell(column)) {
            Some(index) if !index.is_empty() => is_label(index),
            _ => self.layout.width > 1 && row.cells().any(is_summary),
        }
    }
}
