//! Cleaning every recording of a folder tree, several at once.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use garchkit_audio::{Inventory, Utterance, take_inventory};
use garchkit_output::Inputs;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::Args;
use super::place::{Input, Output, PIPE};
use super::recording::Job;
use crate::console::{complain, note, warn};

pub fn enhance(args: &Args, job: &Job, mut inputs: Inputs) -> Result<()> {
    let (source, target) = (&args.input, &args.output);
    ensure!(
        target != PIPE && !target.is_file(),
        "{} is a folder, so OUT must be a folder too",
        source.display()
    );
    let inventory = take_inventory(source)?;
    let mut files: Vec<&Utterance> = inventory.recordings.iter().collect();
    fs::create_dir_all(target).with_context(|| format!("cannot create {}", target.display()))?;
    // A second run into a folder below the input must not clean the first run's output again.
    if let Ok(below) = target.canonicalize()?.strip_prefix(source.canonicalize()?) {
        let below = source.join(below);
        files.retain(|file| !file.path.starts_with(&below));
        ensure!(
            !files.is_empty(),
            "every input lies in {}, and an input is never replaced: choose another output",
            target.display()
        );
    }
    note_passed_over(&inventory, inventory.recordings.len() - files.len());
    // Without --force no file is replaced, and each path takes several system calls to resolve.
    if args.force {
        inputs.extend(files.iter().map(|file| &file.path));
    }

    let clean = |file: &Utterance| {
        let input = Input::File(&file.path);
        let reader = input.open()?;
        let output = Output::in_folder(target, &stem(source, file), args.format, &reader)?;
        output.path().map(|path| inputs.protect(path)).transpose()?;
        job.clean(&input, reader, &output, None)
    };
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left")?;
    let progress = ProgressBar::new(files.len() as u64).with_style(style);
    let fails = |file: &&Utterance| {
        // A decoder may panic on a file that nobody foresaw. The other files are still cleaned.
        let outcome = catch_unwind(AssertUnwindSafe(|| clean(file))).unwrap_or_else(|_| {
            Err(anyhow!(
                "{}: a fault in garchkit, as printed above",
                file.path.display()
            ))
        });
        match &outcome {
            Ok(warnings) => warnings
                .iter()
                .for_each(|text| progress.suspend(|| warn(text))),
            Err(error) => progress.suspend(|| complain(error)),
        }
        progress.inc(1);
        outcome.is_err()
    };
    let threads = args
        .threads
        .or(thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.min(files.len()))
        .build()?;
    // Recordings differ widely in length, so each thread takes one at a time.
    let failures = pool.install(|| files.iter().copied().par_bridge().filter(fails).count());
    progress.finish_and_clear();
    ensure!(
        failures == 0,
        "{failures} of {} files were not cleaned",
        files.len()
    );
    Ok(())
}

fn note_passed_over(inventory: &Inventory, in_output_folder: usize) {
    let counts = [
        (inventory.not_audio, "not audio"),
        (inventory.hidden, "hidden"),
        (inventory.duplicates, "duplicate"),
        (in_output_folder, "already in the output folder"),
    ];
    let reasons: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, reason)| format!("{count} {reason}"))
        .collect();
    if !reasons.is_empty() {
        note(format_args!("files passed over: {}", reasons.join(", ")));
    }
}

/// The file's path below the folder, without its extension.
fn stem(folder: &Path, file: &Utterance) -> PathBuf {
    match file.path.strip_prefix(folder) {
        // An id is text, and cannot hold such a name exactly.
        Ok(relative) if relative.to_str().is_none() => relative.with_extension(""),
        _ => PathBuf::from(&file.id),
    }
}
