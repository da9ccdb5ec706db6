//! `garchkit detect`: finds targets in sonar images and defects on surfaces.

mod args;
mod job;
mod listing;

use std::fs;
use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result, bail, ensure};
use garchkit_anomaly::Detector;
use garchkit_imagery::{LabelledFolder, has_input_extension};
use garchkit_output::{IfExists, StagedFile};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::console;
pub use args::Args;
use job::{Input, Job};
use listing::Listing;

pub fn run(args: Args) -> Result<()> {
    let threads = args.threads.map_or(0, usize::from);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    pool.install(|| detect(&args))
}

fn detect(args: &Args) -> Result<()> {
    args.options().validate()?;
    let inputs = job::list_inputs(&args.images)?;
    let mut file = None;
    if let Some(path) = args.out_file() {
        ensure!(
            !has_input_extension(path),
            "--out takes a .csv or .json file, not the image {}",
            path.display()
        );
        file = Some(StagedFile::create(path, IfExists::Replace)?);
    }
    let job = Job::new(args, prepare_detector(args)?)?;

    let failures = match &mut file {
        Some(file) => search_all(&job, &inputs, args.writes_json(), file)?,
        None => search_all(
            &job,
            &inputs,
            args.writes_json(),
            &mut BufWriter::new(io::stdout()),
        )?,
    };
    // With nothing to show, an earlier output is worth more than an empty one.
    if let Some(file) = file.filter(|_| failures < inputs.len()) {
        file.commit()?;
    }
    if failures > 0 {
        bail!(
            "{failures} of {} file(s) could not be searched",
            inputs.len()
        );
    }
    Ok(())
}

fn prepare_detector(args: &Args) -> Result<Detector> {
    let Some(folder) = &args.examples else {
        return Ok(Detector::new(&args.options())?);
    };
    let labelled = LabelledFolder::open(folder, args.channel_pair_index())?;
    for warning in &labelled.warnings {
        console::warn(warning);
    }
    let detector = Detector::learn(&labelled.examples, &args.options())
        .with_context(|| folder.display().to_string())?;
    let summary = detector.summary();
    console::note(format_args!(
        "learned from {} image(s): targets of {:.0} pixels, {} intensity, {} score",
        labelled.examples.len(),
        summary.target_size_px,
        summary.intensity,
        summary.statistic
    ));
    Ok(detector)
}

/// Lists the detections of every input, in order, and returns how many inputs failed.
fn search_all(job: &Job, inputs: &[Input], is_json: bool, out: &mut dyn Write) -> Result<usize> {
    let progress = ProgressBar::new(inputs.len() as u64);
    let mut listing = Listing::new(out, is_json, &job.summary())?;
    let (mut failures, mut detections) = (0, 0);
    for batch in batches(inputs) {
        let results: Vec<_> = batch.par_iter().map(|input| job.search(input)).collect();
        for (input, result) in batch.iter().zip(results) {
            match result {
                Ok(found) => {
                    for warning in &found.warnings {
                        let path = input.path.display();
                        progress.suspend(|| console::warn(format_args!("{path}: {warning}")));
                    }
                    detections += found.rows.len();
                    listing.add(&input.name, &found)?;
                }
                Err(error) => {
                    progress.suspend(|| console::complain(error));
                    failures += 1;
                }
            }
        }
        progress.inc(batch.len() as u64);
    }
    listing.finish()?;
    progress.finish_and_clear();
    if failures < inputs.len() {
        let images = inputs.len() - failures;
        console::note(format_args!(
            "{detections} detection(s) in {images} image(s)"
        ));
    }
    Ok(failures)
}

/// Small files share the threads. A large one has them to itself, and so does its memory.
fn batches(mut inputs: &[Input]) -> impl Iterator<Item = &[Input]> {
    const MAX_FILES: usize = 64;
    const MAX_BYTES: u64 = 16 << 20;
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fits = |input: &&Input| {
            bytes += fs::metadata(&input.path).map_or(0, |metadata| metadata.len());
            bytes <= MAX_BYTES
        };
        let count = inputs.iter().take(MAX_FILES).take_while(fits).count();
        inputs.split_off(..count.max(1))
    })
}
