//! The `speech` kind of experiment.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::experiment::Experiment;
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    #[serde(default)]
    corpus: PathBuf,
}

impl Experiment for Config {
    type Plan = String;

    fn set_corpus(&mut self, folder: PathBuf) {
        self.corpus = folder;
    }

    fn plan(&self, source: &Source) -> Result<String> {
        Err(source.invalid("kind", "not built yet"))
    }

    fn compute(&self, _plan: String, _run: &Run) -> Result<()> {
        bail!("not built yet")
    }

    fn report(&self, _saved: &Saved, _report: &mut Report) -> Result<()> {
        bail!("not built yet")
    }
}
