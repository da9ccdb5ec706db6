//! The library's entry: plan, run, merge and redraw.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use garchkit_estimators::Composition;

use crate::destination::Destination;
use crate::edits::check_same_computation;
use crate::events::Listener;
use crate::experiment::Experiment;
use crate::kinds::for_kind;
use crate::manifest::Manifest;
use crate::outcome::Outcome;
use crate::own::OwnAlgorithm;
use crate::pipeline::{compute_and_publish, draw_and_publish};
use crate::publish::Staging;
use crate::results::Saved;
use crate::source::{Kind, Source};
use crate::speech::{self, Shard};

/// All that bears on an experiment besides its file. Build one with `..Harness::default()`.
#[derive(Clone)]
pub struct Harness {
    /// A corpus in place of the one that the file names.
    pub corpus: Option<PathBuf>,
    /// Further rows of a speech experiment, made of any parts. Each is told what the protocol tells the
    /// built-in ones, and needs an id that none of those has.
    pub algorithms: Vec<Composition>,
    /// Whether to replace another experiment's results, or files that no manifest lists, and to merge
    /// shards of different builds.
    pub force: bool,
    /// Hears of progress, warnings and problems as they happen.
    pub listener: Listener,
}

impl Default for Harness {
    fn default() -> Self {
        Self {
            corpus: None,
            algorithms: Vec::new(),
            force: false,
            listener: Arc::new(|_| {}),
        }
    }
}

impl Harness {
    /// Checks all that [`run`](Self::run) would, and describes the size of the work. It writes nothing.
    pub fn plan(&self, source: &Source, out: impl AsRef<Path>) -> Result<String> {
        let out = self.destination(out.as_ref());
        for_kind!(source.header()?.kind, Self::plan_kind(self, source, out))
    }

    /// Computes an experiment, and writes its results and report in the folder `out`.
    ///
    /// # Errors
    /// If the file is refused or nothing could be scored. Earlier results then stay whole. Lesser
    /// failures are [`Outcome::problems`].
    pub fn run(&self, source: &Source, out: impl AsRef<Path>) -> Result<Outcome> {
        let out = self.destination(out.as_ref());
        for_kind!(source.header()?.kind, Self::run_kind(self, source, out))
    }

    /// Computes one part of a speech experiment, for [`merge`](Self::merge) to join.
    pub fn run_shard(
        &self,
        source: &Source,
        out: impl AsRef<Path>,
        shard: Shard,
    ) -> Result<Outcome> {
        if source.header()?.kind != Kind::Speech {
            return Err(source.invalid("kind", "only the kind `speech` runs in shards"));
        }
        let out = self.destination(out.as_ref());
        let (config, plan) = self.prepare::<speech::Config>(source)?;
        create_folder(out)?;
        let manifest = self.admit(&config, source, out)?;
        speech::run_shard(&config, &plan, shard, manifest, out, &self.listener)
    }

    /// Joins the shards in `out` into results and a report. It needs the [`algorithms`](Self::algorithms)
    /// that they had.
    pub fn merge(&self, out: impl AsRef<Path>) -> Result<Outcome> {
        speech::merge(
            self.destination(out.as_ref()),
            &self.own_algorithms(),
            &self.listener,
        )
    }

    /// Redraws the tables, figures and report of the results in `out`, without recomputing. An `edited`
    /// file gives the title, the description and `[report]`; its other settings must be those of the results.
    pub fn report(&self, out: impl AsRef<Path>, edited: Option<&Source>) -> Result<Outcome> {
        let out = self.destination(out.as_ref());
        let manifest = Manifest::read(out.folder)?;
        for_kind!(manifest.experiment.kind, redraw(manifest, edited, out))
    }

    fn destination<'a>(&self, folder: &'a Path) -> Destination<'a> {
        Destination {
            folder,
            force: self.force,
        }
    }

    fn own_algorithms(&self) -> Vec<OwnAlgorithm> {
        self.algorithms.iter().copied().map(Into::into).collect()
    }

    fn plan_kind<E: Experiment>(&self, source: &Source, out: Destination) -> Result<String> {
        let (experiment, plan) = self.prepare::<E>(source)?;
        self.admit(&experiment, source, out)?;
        Ok(plan.to_string())
    }

    fn run_kind<E: Experiment>(&self, source: &Source, out: Destination) -> Result<Outcome> {
        let (experiment, plan) = self.prepare::<E>(source)?;
        create_folder(out)?;
        let manifest = self.admit(&experiment, source, out)?;
        compute_and_publish(&experiment, manifest, out, &self.listener, |run| {
            experiment.compute(plan, run)
        })
    }

    fn prepare<E: Experiment>(&self, source: &Source) -> Result<(E, E::Plan)> {
        let mut experiment: E = source.settings()?;
        if let Some(corpus) = &self.corpus {
            experiment.set_corpus(path::absolute(corpus)?);
        }
        experiment.set_own_algorithms(&self.own_algorithms())?;
        let plan = experiment.plan(source)?;
        Ok((experiment, plan))
    }

    /// The manifest of a run that may write in `out`.
    fn admit(
        &self,
        experiment: &impl Experiment,
        source: &Source,
        out: Destination,
    ) -> Result<Manifest> {
        let manifest = Manifest {
            own_algorithms: self.own_algorithms(),
            ..Manifest::new(source.header()?, out.way_to(source.path()), experiment)?
        };
        out.check_results(&manifest)?;
        Ok(manifest)
    }
}

fn create_folder(out: Destination) -> Result<()> {
    fs::create_dir_all(out.folder)
        .with_context(|| format!("cannot create {}", out.folder.display()))
}

fn redraw<E: Experiment>(
    mut manifest: Manifest,
    edited: Option<&Source>,
    out: Destination,
) -> Result<Outcome> {
    let mut experiment: E = serde_json::from_value(manifest.config.clone())
        .context("cannot read the settings in the manifest")?;
    experiment.set_own_algorithms(&manifest.own_algorithms)?;
    if let Some(source) = edited {
        let header = source.header()?;
        if header.kind != manifest.experiment.kind {
            return Err(source.invalid("kind", "the results are of another kind"));
        }
        let edited: E = source.settings()?;
        check_same_computation(&experiment, &edited, source)?;
        experiment.adopt_presentation(edited, source)?;
        manifest.experiment = header;
        manifest.config = serde_json::to_value(&experiment)?;
    }
    let (saved, staging) = (Saved::new(out.folder), Staging::open(out)?);
    Ok(Outcome {
        tables: draw_and_publish(&experiment, manifest, &saved, staging)?,
        ..Outcome::default()
    })
}
