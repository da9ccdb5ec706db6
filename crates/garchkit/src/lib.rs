//! GARCH methods for speech, series and images: all that the `garchkit` command does, as one dependency.
//!
//! ```
//! use garchkit::{enhance::Job, metrics::{Alignment, Metric, Scorer}, score::Outcome};
//!
//! let sentence = std::path::Path::new("../../data/timit/dr1-fvmh0/si1466.sph");
//! let folder = tempfile::tempdir()?;
//! let cleaned = folder.path().join("cleaned.flac");
//! let warnings = Job::default().clean_file(sentence, &cleaned, None)?;
//! assert!(warnings.is_empty());
//!
//! let scorer = Scorer::new(Some(&[Metric::Stoi]), Alignment::default());
//! let outcome = Outcome::of_files("si1466".into(), &scorer, sentence, &cleaned)?;
//! assert!(outcome.score(Metric::Stoi) > Some(0.99));
//! # Ok::<(), anyhow::Error>(())
//! ```
//!
//! | For | On files | On arrays |
//! |---|---|---|
//! | cleaning speech | [`enhance`] | [`estimators`] |
//! | scoring it | [`score`] | [`metrics`] |
//! | fitting a series | [`series_table`] | [`garch_model`] |
//! | searching images | [`detect`] | [`anomaly`] |
//!
//! The feature `experiments` adds the library behind the `experiments` command, and `parquet` lets that
//! write `scores.parquet`.
//!
//! Nothing here prints. Warnings are returned as values.

pub mod detect;
pub mod enhance;
mod files;
mod notice;
pub mod score;

pub use files::Destinations;
pub use garchkit_anomaly as anomaly;
pub use garchkit_audio as audio;
pub use garchkit_estimators as estimators;
#[cfg(feature = "experiments")]
pub use garchkit_experiments as experiments;
pub use garchkit_garch_model as garch_model;
pub use garchkit_imagery as imagery;
pub use garchkit_metrics as metrics;
pub use garchkit_output as output;
pub use garchkit_plot as plot;
pub use garchkit_series_table as series_table;
pub use garchkit_simd as simd;
pub use garchkit_stft as stft;
pub use notice::Notice;
