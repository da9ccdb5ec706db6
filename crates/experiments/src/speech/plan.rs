//! Everything that a speech experiment needs, found and checked before any work.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
use garchkit_estimators::{Model, Options, enhance};
use rayon::prelude::*;

use super::config::Config;
use super::corpus::{Corpus, NoisyVersion};
use super::design::Design;
use super::grid::text;
use super::method::Method;
use crate::manifest::hash_file;
use crate::protocol::NoiseSource;
use crate::source::Source;

pub struct Plan {
    pub design: Design,
    pub corpus: Corpus,
    /// One for each value of the setting `noise`.
    pub noises: Vec<NoiseSource>,
    /// By a blind algorithm's id, the model in place of its own.
    pub models: BTreeMap<String, Model>,
    /// The TOML file's folder, in which external commands run.
    pub folder: PathBuf,
}

impl Plan {
    pub fn new(config: &Config, source: &Source) -> Result<Self> {
        config.validate(source)?;
        let mut models = BTreeMap::new();
        for (key, id, path) in config.model_files() {
            let model = read_model(config, id, &source.resolve(path))
                .map_err(|cause| source.invalid(&key, cause))?;
            if models.insert(id.to_owned(), model).is_some() {
                return Err(source.invalid(&key, "`steered_model` names its file already"));
            }
        }
        let corpus = Corpus::find(config, source)?;
        let noises = (config.protocol.noise.values().iter())
            .map(|name| name.load(corpus.items.iter().map(|item| &item.clean), source));
        Ok(Self {
            design: Design::new(config),
            noises: noises.collect::<Result<_>>()?,
            corpus,
            models,
            folder: path::absolute(source.resolve(".")).context("cannot find the file's folder")?,
        })
    }

    pub fn noise(&self, condition: usize) -> &NoiseSource {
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
        files.extend((config.model_files()).map(|(key, _, path)| (key, self.folder.join(path))));
        // Reading such a file for its audio will name the cause.
        let hash = |path: &PathBuf| hash_file(path).unwrap_or_else(|_| "unreadable".to_owned());
        files
            .into_par_iter()
            .map(|(name, path)| (name, hash(&path)))
            .collect()
    }
}

/// A model file, if it suits the algorithm with this id.
fn read_model(config: &Config, id: &str, path: &Path) -> Result<Model> {
    let method = (config.algorithms.iter().find(|method| method.id() == id))
        .with_context(|| format!("`{id}` is not among the algorithms"))?;
    let &Method::Streaming(algorithm) = method else {
        bail!("only a named or a blind- algorithm takes a model file");
    };
    let file = fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let model = Model::read(file)?;
    let options = Options {
        algorithm,
        model: Some(model.clone()),
        ..Options::default()
    };
    enhance(&[0.0], 16_000, 1, &options)?;
    Ok(model)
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
