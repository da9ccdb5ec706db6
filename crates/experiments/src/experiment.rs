//! The contract that each kind of experiment fulfils.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::own::OwnAlgorithm;
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;

/// The settings of one kind of experiment: its TOML file, less the keys that every file has.
///
/// Implementers deny unknown fields. The settings are stored in the manifest as JSON, defaults
/// included, and read back from there to redraw a report.
pub trait Experiment: Serialize + DeserializeOwned {
    /// The work that the settings ask for. A dry run prints it.
    type Plan: Display;

    /// Applies `--corpus`. The path is absolute.
    fn set_corpus(&mut self, folder: PathBuf);

    /// Adds the calling program's algorithms.
    fn set_own_algorithms(&mut self, algorithms: &[OwnAlgorithm]) -> Result<()> {
        ensure!(
            algorithms.is_empty(),
            "only the kind `speech` takes further algorithms"
        );
        Ok(())
    }

    /// Checks the settings and finds the inputs, before any work and without writing anything.
    fn plan(&self, source: &Source) -> Result<Self::Plan>;

    /// Does the work, and saves all that [`Experiment::report`] needs.
    fn compute(&self, plan: Self::Plan, run: &Run) -> Result<()>;

    /// Draws tables, figures and audio players from the saved results alone.
    fn report(&self, saved: &Saved, report: &mut Report) -> Result<()>;

    /// Applies `report --config`: takes the settings that bear on the report alone, if the kind has
    /// any, from an edited file.
    fn adopt_presentation(&mut self, _edited: Self, _source: &Source) -> Result<()> {
        Ok(())
    }
}
