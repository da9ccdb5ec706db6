//! `garchkit detect`: finds targets in sonar images and defects on surfaces.

mod args;
mod inputs;
mod job;
mod listing;
mod outputs;

use std::fs;
use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result, ensure};
use garchkit_anomaly::Detector;
use garchkit_imagery::LabelledFolder;
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::console;
pub use args::Args;
use inputs::{Input, Masks};
use job::Job;
use listing::Listing;
use outputs::Outputs;

pub fn run(args: Args) -> Result<()> {
    let threads = args.threads.map_or(0, usize::from);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    pool.install(|| detect(&args))
}

fn detect(args: &Args) -> Result<()> {
    args.options().validate()?;
    let (inputs, unlisted_folders) = inputs::list(&args.images)?;
    let masks = Masks::open(args.mask.as_deref())?;
    let outputs = Outputs::new(args, &inputs, &masks)?;
    let mut file = outputs.start_listing()?;
    let job = Job {
        detector: prepare_detector(args)?,
        channel_pair: args.channel_pair_index(),
        masks,
        outputs,
    };

    let out: &mut dyn Write = match &mut file {
        Some(file) => file,
        None => &mut BufWriter::new(io::stdout()),
    };
    let Tally { images, failures } = search_all(&job, &inputs, args.writes_json(), out)?;
    // With nothing to show, an earlier output is worth more than an empty one.
    if let Some(file) = file.filter(|_| images > 0) {
        file.commit()?;
    }
    let total = images + failures;
    ensure!(
        failures == 0,
        "{failures} of {total} image(s) could not be searched"
    );
    ensure!(
        unlisted_folders == 0,
        "{unlisted_folders} folder(s) could not be listed"
    );
    Ok(())
}

fn prepare_detector(args: &Args) -> Result<Detector> {
    let Some(folder) = &args.examples else {
        return Ok(Detector::new(&args.options())?);
    };
    let labelled = LabelledFolder::open(folder, args.channel_pair_index(), &args.ignore_class)?;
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

/// How many images were searched, and how many could not be.
struct Tally {
    images: usize,
    failures: usize,
}

/// Lists the detections of every input, in order.
fn search_all(job: &Job, inputs: &[Input], is_json: bool, out: &mut dyn Write) -> Result<Tally> {
    let progress = ProgressBar::new(inputs.len() as u64);
    let mut listing = Listing::new(out, is_json, &job.detector.summary())?;
    let (mut images, mut failures, mut detections) = (0, 0, 0);
    for batch in batches(inputs) {
        let results: Vec<_> = batch.par_iter().map(|input| job.search(input)).collect();
        for result in results.into_iter().flatten() {
            match result {
                Ok(found) => {
                    for warning in &found.warnings {
                        progress.suspend(|| console::warn(warning));
                    }
                    images += 1;
                    detections += found.rows.len();
                    listing.add(&found)?;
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
    if images > 0 {
        console::note(format_args!(
            "{detections} detection(s) in {images} image(s)"
        ));
    }
    Ok(Tally { images, failures })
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
