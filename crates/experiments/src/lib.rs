//! Runs garchkit's experiments: a TOML file in; scores, tables, figures and a report out.
//!
//! ```
//! use garchkit_experiments::{Harness, Source};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let out = scratch.path();
//! let text = "corpus = '../../data/timit'\nname_prefixes = ['si1466']\nmetrics = ['segsnr']";
//! let outcome = Harness::default().run(&Source::new("one-sentence.toml", text), out)?;
//!
//! println!("{}", outcome.tables);
//! assert!(outcome.problems.is_empty());
//! let scores = outcome.scores.expect("a speech experiment has scores");
//! assert!(scores.columns().contains(&"segsnr".to_owned()));
//! assert_eq!(scores.rows().count(), 3);
//! # Ok::<(), garchkit_experiments::Error>(())
//! ```
//!
//! A [`Harness`] does all that the `experiments` command does, on rayon's current thread pool. It prints
//! nothing: it returns an [`Outcome`], and tells its [listener](Harness::listener) of each [`Event`] on the
//! way. [`Harness::algorithms`] adds rows that are made of your own parts; `examples/own-estimator` in the
//! repository shows how.

mod analysis;
mod anomaly;
mod destination;
mod edits;
mod events;
mod experiment;
mod harness;
mod inputs;
mod kinds;
mod manifest;
#[cfg(test)]
mod manual;
mod model_order;
mod outcome;
mod own;
#[cfg(feature = "parquet")]
mod parquet;
mod phrases;
mod pipeline;
mod protocol;
mod publish;
mod report;
mod results;
mod rows;
mod source;
mod speech;
mod statistics;

pub use anyhow::{Error, Result};
pub use events::{Event, Listener};
pub use harness::Harness;
pub use outcome::Outcome;
pub use rows::{Field, Rows};
pub use source::Source;
pub use speech::Shard;
