//! What is the same for every recording of a run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use garchkit_audio::Container;
use garchkit_estimators::Options;

use super::{
    noise::NoiseHint,
    place::{self, Input, Output},
    recording::Recording,
};
use crate::files::Destinations;

/// How recordings are cleaned and written. The default is that of `garchkit enhance`.
#[derive(Default)]
pub struct Job {
    /// The algorithm and its limits.
    pub options: Options,
    /// How the noise is first learnt.
    pub noise_hint: NoiseHint,
    /// The format of an output that has no extension to name it.
    pub format: Option<Container>,
    /// Whether an output may replace a file. It never replaces an input.
    pub may_replace: bool,
    /// The files that the model and the noise sample came from, which count as inputs too.
    pub other_inputs: Vec<PathBuf>,
}

impl Job {
    /// Cleans one recording into a file or a folder, and returns the warnings. Either path may be
    /// [`PIPE`](super::PIPE). `plot` is a picture of it, before and after. After an error, no file has changed.
    pub fn clean_file(
        &self,
        input: &Path,
        output: &Path,
        plot: Option<&Path>,
    ) -> Result<Vec<String>> {
        let input = Input::new(input);
        let reader = input.open()?;
        let output = match input.path() {
            Some(path) if place::names_folder(output) => {
                let name = path
                    .file_stem()
                    .with_context(|| format!("{input} has no file name"))?;
                Output::in_folder(output, name.as_ref(), self.format, &reader)?
            }
            _ => Output::new(output, self.format)?,
        };
        let destinations = self.destinations(input.path());
        Recording::new(&self.options, &self.noise_hint, &input, reader, &output)
            .clean(&destinations, plot)
    }

    pub(super) fn destinations<'a>(
        &'a self,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Destinations {
        let others = self.other_inputs.iter().map(PathBuf::as_path);
        Destinations::new(inputs.into_iter().chain(others), self.may_replace)
    }
}
