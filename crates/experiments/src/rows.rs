//! Tables of results with typed columns, whose rows are made as they are read.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use garchkit_output::guard_csv_text;

/// One entry of a row. All the entries of a column have one type.
#[derive(Clone, Debug, PartialEq)]
pub enum Field<'a> {
    /// Text, which is empty if there is none.
    Text(Cow<'a, str>),
    /// A whole number, if there is one.
    Integer(Option<u64>),
    /// Any other number, if there is one.
    Number(Option<f64>),
}

impl<'a> Field<'a> {
    pub(crate) fn of_text(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text(text.into())
    }

    /// A number to five decimals, which is far finer than any score or fit can be trusted.
    pub(crate) fn rounded(number: Option<f64>) -> Self {
        // Adding zero turns −0 into 0.
        Self::Number(number.map(|x| (x * 1e5).round() / 1e5 + 0.0))
    }

    pub(crate) fn to_csv(&self) -> String {
        match self {
            // A sweep of `"fitted"` and −35 is text, and a number runs as no formula.
            Self::Text(text) if text.parse().is_ok_and(f64::is_finite) => text.to_string(),
            Self::Text(text) => guard_csv_text(text).into_owned(),
            Self::Integer(value) => value.map(|value| value.to_string()).unwrap_or_default(),
            Self::Number(value) => value.map(|value| value.to_string()).unwrap_or_default(),
        }
    }
}

/// A table of results.
pub trait Rows: Send + Sync {
    /// The names of its columns.
    fn columns(&self) -> Vec<String>;

    /// Its rows, each with an entry for each column.
    fn rows(&self) -> Box<dyn Iterator<Item = Vec<Field<'_>>> + '_>;
}

pub(crate) fn write_csv(path: &Path, table: &impl Rows) -> Result<()> {
    let mut writer = csv::Writer::from_path(path)?;
    writer.write_record(table.columns())?;
    for row in table.rows() {
        writer.write_record(row.iter().map(Field::to_csv))?;
    }
    Ok(writer.flush()?)
}
