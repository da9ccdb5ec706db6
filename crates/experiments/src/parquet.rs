//! Writes rows as Parquet.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use polars::prelude::{Column, DataFrame, ParquetCompression, ParquetWriter};

use crate::rows::{Field, Rows};

/// Rows are held in memory one group at a time.
const ROWS_PER_GROUP: usize = 1 << 15;

pub fn write(path: &Path, table: &impl Rows) -> Result<()> {
    let (header, mut rows) = (table.columns(), table.rows());
    let mut frames = std::iter::from_fn(|| {
        let group: Vec<_> = rows.by_ref().take(ROWS_PER_GROUP).collect();
        let columns = header
            .iter()
            .enumerate()
            .map(|(index, name)| column(name, &group, index));
        (!group.is_empty()).then(|| DataFrame::new(group.len(), columns.collect()))
    });
    let first = frames.next().context("there are no rows")??;
    let mut writer = ParquetWriter::new(File::create(path)?)
        .with_compression(ParquetCompression::Snappy)
        .set_parallel(false)
        .batched(first.schema())?;
    writer.write_batch(&first)?;
    for frame in frames {
        writer.write_batch(&frame?)?;
    }
    // `finish` would add an Arrow schema that declares text as `string_view`, which pandas cannot
    // filter. Without one, readers go by Parquet's own plain strings.
    let mut file = writer.get_writer().lock().expect("no holder panics");
    file.end(Some(Vec::new()))?;
    Ok(())
}

fn column(name: &str, rows: &[Vec<Field>], index: usize) -> Column {
    let (mut texts, mut integers, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows {
        match &row[index] {
            Field::Text(text) => texts.push(Some(&**text).filter(|text| !text.is_empty())),
            Field::Integer(integer) => integers.push(*integer),
            Field::Number(number) => numbers.push(*number),
        }
    }
    match rows[0][index] {
        Field::Text(_) => Column::new(name.into(), texts),
        Field::Integer(_) => Column::new(name.into(), integers),
        Field::Number(_) => Column::new(name.into(), numbers),
    }
}
