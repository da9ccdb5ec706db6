//! Safe file writing, and tables that keep text as text.
//!
//! ```
//! use garchkit_output::{Cell, Column, Table};
//!
//! let mut table = Table::new([Column::new("File"), Column::new("PESQ").group("GARCH")])
//!     .caption("Scores at 5 dB");
//! table.push_row([Cell::text("=a|b.wav"), Cell::number(3.104, 2).bold(true)]);
//! assert_eq!(table.to_csv(), "File,GARCH PESQ\n'=a|b.wav,3.10\n");
//!
//! let folder = tempfile::tempdir()?;
//! garchkit_output::write(folder.path().join("scores.md"), table.to_markdown())?;
//! # Ok::<(), std::io::Error>(())
//! ```

mod escape;
mod inputs;
mod staged;
mod table;
mod unfinished;

pub use escape::{escape_html, escape_markdown, guard_csv_text, unguard_csv_text};
pub use inputs::Inputs;
pub use staged::{IfExists, StagedFile, write};
pub use table::{Cell, Column, Table};
pub use unfinished::remove_unfinished_on_interrupt;
