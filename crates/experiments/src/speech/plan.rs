//! Everything that a speech experiment needs, found and checked before any work.

use std::collections::BTreeMap;
use std::path::{self, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result};
use garchkit_audio::Noise;
use garchkit_estimators::Model;
use rayon::prelude::*;

use super::config::Config;
use super::corpus::{Corpus, NoisyVersion};
use super::design::Design;
use super::grid::text;
use crate::manifest::hash_file;
use crate::source::Source;

pub struct Plan {
    pub design: Design,
    pub corpus: Corpus,
    /// One for each value of the setting `noise`.
    pub noises: Vec<Noise>,
    /// The weights for `steered`, in place of its own.
    pub steered_model: Option<Model>,
    /// The TOML file's folder, in which external commands run.
    pub folder: PathBuf,
}

impl Plan {
    pub fn new(config: &Config, source: &Source) -> Result<Self> {
        config.validate(source)?;
        let noises = config
            .protocol
            .noise
            .values()
            .iter()
            .map(|name| name.load(source));
        let read_model = |path: &PathBuf| -> Result<Model> {
            let path = source.resolve(path);
            let file =
                fs::File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
            Ok(Model::read(file)?)
        };
        let model = config.steered_model.as_ref().map(read_model).transpose();
        let steered_model = model.map_err(|cause| source.invalid("steered_model", cause))?;
        Ok(Self {
            design: Design::new(config),
            corpus: Corpus::find(config, source)?,
            noises: noises.collect::<Result<_>>()?,
            steered_model,
            folder: path::absolute(source.resolve(".")).context("cannot find the file's folder")?,
        })
    }

    pub fn noise(&self, condition: usize) -> &Noise {
        let grid = &self.design.grid;
        &self.noises[grid.position(condition, grid.find("noise").expect("a setting"))]
    }

    /// The hash of every file that bears on the scores, but for the noise recordings.
    pub fn hash_inputs(&self, config: &Config) -> BTreeMap<String, String> {
        let mut files = Vec::new();
        for item in &self.corpus.items {
            files.push((format!("speech/{}", item.clean.id), item.clean.path.clone()));
            if let NoisyVersion::File(path) = &item.noisy {
                files.push((format!("noisy/{}", item.clean.id), path.clone()));
            }
        }
        for external in &config.external {
            let named = external.files(&self.folder);
            files.extend(named.map(|(name, path)| (format!("external/{name}"), path)));
        }
        if let Some(path) = &config.steered_model {
            files.push(("steered_model".to_owned(), self.folder.join(path)));
        }
        // Reading such a file for its audio will name the cause.
        let hash = |path: &PathBuf| hash_file(path).unwrap_or_else(|_| "unreadable".to_owned());
        files
            .into_par_iter()
            .map(|(name, path)| (name, hash(&path)))
            .collect()
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Design {
            grid,
            methods,
            tasks,
            ..
        } = &self.design;
        for axis in grid.swept().into_iter().map(|axis| &grid.axes()[axis]) {
            let values: Vec<String> = axis.values.iter().map(text).collect();
            writeln!(formatter, "{}: {}", axis.key, values.join(", "))?;
        }
        let (utterances, conditions) = (self.corpus.items.len(), grid.condition_count());
        write!(
            formatter,
            "utterances × conditions × algorithms: {utterances} × {conditions} × {} = {} rows, \
             from {} runs",
            methods.len(),
            utterances * conditions * methods.len(),
            utterances * tasks.len(),
        )
    }
}
