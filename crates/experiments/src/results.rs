//! How an experiment saves its results, and how its report reads them back.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::destination::Destination;
use crate::events::{Event, Listener, Progress};
use crate::manifest::{Manifest, hash_file};
use crate::outcome::Outcome;
use crate::rows::Rows;

/// A computation under way. Its files are published only if it and its report succeed.
pub struct Run {
    out: PathBuf,
    force: bool,
    staging: PathBuf,
    listener: Listener,
    manifest: Mutex<Manifest>,
    problems: Mutex<BTreeSet<String>>,
    warnings: Mutex<BTreeSet<String>>,
    scores: OnceLock<Box<dyn Rows>>,
    spent_folder: OnceLock<PathBuf>,
}

impl Run {
    pub fn new(out: Destination, staging: &Path, manifest: Manifest, listener: &Listener) -> Self {
        Self {
            out: out.folder.to_owned(),
            force: out.force,
            staging: staging.to_owned(),
            listener: listener.clone(),
            manifest: Mutex::new(manifest),
            problems: Mutex::default(),
            warnings: Mutex::default(),
            scores: OnceLock::new(),
            spent_folder: OnceLock::new(),
        }
    }

    /// The folder in which the results will be published.
    pub fn out(&self) -> &Path {
        &self.out
    }

    pub fn destination(&self) -> Destination<'_> {
        Destination {
            folder: &self.out,
            force: self.force,
        }
    }

    /// Refuses a folder of results whose audio the next run would take for speech of `corpus`.
    pub fn check_is_outside(&self, corpus: &Path) -> Result<()> {
        ensure!(
            !self.out.canonicalize()?.starts_with(corpus.canonicalize()?),
            "{} lies inside the corpus, which its audio would join; give --out a folder elsewhere",
            self.out.display()
        );
        Ok(())
    }

    /// Where to write the result `name`, which may hold `/`. Its folder is created.
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        path_in_created_folder(&self.staging, Path::new(name))
    }

    pub fn save_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let mut json = serde_json::to_vec(value)?;
        json.push(b'\n');
        fs::write(self.path(name)?, json).with_context(|| format!("cannot write {name}"))
    }

    /// Hands the scores to the caller, once the run has succeeded.
    pub fn return_scores(&self, scores: impl Rows + 'static) {
        self.scores.get_or_init(|| Box::new(scores));
    }

    pub fn tell(&self, event: Event) {
        (self.listener)(event);
    }

    /// Starts counting steps over again.
    pub fn progress(&self, step_count: usize) -> Progress {
        Progress::start(&self.listener, step_count)
    }

    /// Puts a file's hash in the manifest, under a name that does not depend on the machine.
    pub fn record_input(&self, name: impl Into<String>, path: &Path) -> Result<()> {
        let hash = hash_file(path).with_context(|| format!("cannot read {}", path.display()))?;
        self.record_hashes([(name.into(), hash)]);
        Ok(())
    }

    pub fn record_hashes(&self, hashes: impl IntoIterator<Item = (String, String)>) {
        lock(&self.manifest).inputs.extend(hashes);
    }

    /// Names something that is amiss, but leaves the results whole.
    pub fn warn(&self, message: impl Display) {
        let message = format!("{message:#}");
        if lock(&self.warnings).insert(message.clone()) {
            self.tell(Event::Warning(&message));
        }
    }

    /// Warns of something, and keeps it for the report.
    pub fn note(&self, message: String) {
        self.warn(&message);
        lock(&self.manifest).notes.push(message);
    }

    /// Names a failure that the rest of the run survives.
    pub fn problem(&self, message: impl Display) {
        let message = format!("{message:#}");
        if lock(&self.problems).insert(message.clone()) {
            self.tell(Event::Problem(&message));
        }
    }

    /// Marks the folder of unfinished work that the published results will make needless.
    pub fn remove_once_published(&self, folder: PathBuf) {
        self.spent_folder.get_or_init(|| folder);
    }

    pub fn spent_folder(&self) -> Option<PathBuf> {
        self.spent_folder.get().cloned()
    }

    /// The manifest, with the hashes and problems so far.
    pub fn manifest(&self) -> Manifest {
        let problems = lock(&self.problems).iter().cloned().collect();
        Manifest {
            problems,
            ..lock(&self.manifest).clone()
        }
    }

    /// All but the tables.
    pub fn finish(self) -> Outcome {
        let listed = |messages: &Mutex<BTreeSet<String>>| lock(messages).iter().cloned().collect();
        Outcome {
            tables: String::new(),
            warnings: listed(&self.warnings),
            problems: listed(&self.problems),
            scores: self.scores.into_inner(),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

/// The results that a computation saved.
pub struct Saved {
    folder: PathBuf,
}

impl Saved {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn load_json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let path = self.path(name);
        let parse = || -> Result<T> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
        parse().with_context(|| format!("cannot read {}", path.display()))
    }
}

/// Joins `name` to `root`, and creates the folder that will hold it.
pub fn path_in_created_folder(root: &Path, name: &Path) -> Result<PathBuf> {
    let path = root.join(name);
    let folder = path.parent().unwrap_or(root);
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(path)
}
