//! Cleaning every recording of a folder tree, several at once.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use garchkit_audio::{Utterance, scan_corpus};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::Args;
use super::place::{Input, Inputs, Output, PIPE};
use super::recording::Job;
use crate::console::{complain, warn};

pub fn enhance(args: &Args, job: &Job, mut inputs: Inputs) -> Result<()> {
    let (source, target) = (&args.input, &args.output);
    ensure!(
        target != PIPE && !target.is_file(),
        "{} is a folder, so OUT must be a folder too",
        source.display()
    );
    let mut files = scan_corpus(source)?;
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
    // Without --force no file is replaced, and each path takes several system calls to resolve.
    if args.force {
        inputs.extend(files.iter().map(|file| file.path.as_path()));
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
        let outcome = clean(file);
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
    let failures = pool.install(|| files.iter().par_bridge().filter(fails).count());
    progress.finish_and_clear();
    ensure!(
        failures == 0,
        "{failures} of {} files were not cleaned",
        files.len()
    );
    Ok(())
}

/// The file's path below the folder, without its extension.
fn stem(folder: &Path, file: &Utterance) -> PathBuf {
    match file.path.strip_prefix(folder) {
        // An id is text, and cannot hold such a name exactly.
        Ok(relative) if relative.to_str().is_none() => relative.with_extension(""),
        _ => PathBuf::from(&file.id),
    }
}
