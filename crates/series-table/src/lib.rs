//! One series, in the order of time, out of a text table or a workbook as people save it.
//!
//! ```
//! let table = "Datum;Rendite\n1. März 2021;0,25\n26. Feb 2021;-1,5\nSumme;-1,25\n";
//! let series = garchkit_series_table::read(table.as_bytes(), &Default::default())?;
//! assert_eq!(series.prepared.values, [-1.5, 0.25]);
//! # anyhow::Ok(())
//! ```

mod collect;
mod dates;
mod index;
mod layout;
mod number;
mod rows;
mod source;

pub use collect::{Request, Series, read};
pub use dates::Dates;
pub use number::Decimal;
