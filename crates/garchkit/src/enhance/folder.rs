//! Cleaning every recording of a folder tree, several at once.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use garchkit_audio::{Inventory, Utterance, take_inventory};
use rayon::prelude::*;

use super::{
    job::Job,
    place::{Input, Output, PIPE},
    recording::Recording,
};
use crate::files::{contain_panic, create_folder};

/// A folder tree of recordings, and the folder that will mirror it.
pub struct Folder<'a> {
    source: &'a Path,
    target: &'a Path,
    inventory: Inventory,
    in_target: usize,
}

impl<'a> Folder<'a> {
    /// Lists the recordings in and below `source`, and creates `target`.
    pub fn open(source: &'a Path, target: &'a Path) -> Result<Self> {
        ensure!(
            target != PIPE && !target.is_file(),
            "{} is a folder, so OUT must be a folder too",
            source.display()
        );
        let mut inventory = take_inventory(source)?;
        let listed = inventory.recordings.len();
        create_folder(target)?;
        // A second run into a folder below the input must not clean the first run's output again.
        if let Ok(below) = target.canonicalize()?.strip_prefix(source.canonicalize()?) {
            let below = source.join(below);
            inventory
                .recordings
                .retain(|file| !file.path.starts_with(&below));
            ensure!(
                !inventory.recordings.is_empty(),
                "every input lies in {}, and an input is never replaced: choose another output",
                target.display()
            );
        }
        Ok(Self {
            source,
            target,
            in_target: listed - inventory.recordings.len(),
            inventory,
        })
    }

    /// The recordings that will be cleaned.
    pub fn recordings(&self) -> &[Utterance] {
        &self.inventory.recordings
    }

    /// A line that counts the other files, if there are any.
    pub fn passed_over(&self) -> Option<String> {
        let counts = [
            (self.inventory.not_audio, "not audio"),
            (self.inventory.hidden, "hidden"),
            (self.inventory.duplicates, "duplicate"),
            (self.in_target, "already in the output folder"),
        ];
        let reasons: Vec<String> = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, reason)| format!("{count} {reason}"))
            .collect();
        (!reasons.is_empty()).then(|| format!("files passed over: {}", reasons.join(", ")))
    }

    /// Cleans the recordings on rayon's threads. `report` gets the warnings or the error of each as
    /// it ends. If any fails, the rest go on, and the result is an error that counts them.
    pub fn clean(&self, job: &Job, report: impl Fn(&Result<Vec<String>>) + Sync) -> Result<()> {
        let files = self.recordings();
        // Each path takes several system calls to resolve, which is needless if no file is replaced.
        let at_risk = if job.may_replace { files } else { &[] };
        let destinations = job.destinations(at_risk.iter().map(|file| &*file.path));
        let clean = |file: &Utterance| {
            let input = Input::File(&file.path);
            let reader = input.open()?;
            let output = Output::in_folder(self.target, &self.stem(file), job.format, &reader)?;
            Recording::new(&job.options, &job.noise_hint, &input, reader, &output)
                .clean(&destinations, None)
        };
        let fails = |file: &&Utterance| {
            let outcome = contain_panic(&file.path, || clean(file)).flatten();
            report(&outcome);
            outcome.is_err()
        };
        // Recordings differ widely in length, so each thread takes one at a time.
        let failures = files.iter().par_bridge().filter(fails).count();
        ensure!(
            failures == 0,
            "{failures} of {} files were not cleaned",
            files.len()
        );
        Ok(())
    }

    /// The file's path below the folder, without its extension.
    fn stem(&self, file: &Utterance) -> PathBuf {
        match file.path.strip_prefix(self.source) {
            // An id is text, and cannot hold such a name exactly.
            Ok(relative) if relative.to_str().is_none() => relative.with_extension(""),
            _ => PathBuf::from(&file.id),
        }
    }
}
