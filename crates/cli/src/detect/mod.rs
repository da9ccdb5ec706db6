//! `garchkit detect`: finds targets in sonar images and defects on surfaces.

mod args;
mod listing;

use std::io::{self, BufWriter, Write};

use anyhow::{Result, ensure};
use garchkit::Notice;
use garchkit::detect::{Plan, Search};
use indicatif::ProgressBar;

use crate::{console, threads::with_threads};
pub use args::Args;
use listing::Listing;

pub fn run(args: Args) -> Result<()> {
    with_threads(args.threads.map(usize::from), || detect(&args))
}

fn detect(args: &Args) -> Result<()> {
    let (request, mut notices) = (args.request(), Vec::new());
    let prepared = Plan::new(&request, &mut notices).and_then(|plan| {
        let file = args
            .out_file()
            .map(|path| plan.stage_listing(path))
            .transpose()?;
        Ok((plan.prepare(&mut notices)?, file))
    });
    notices.iter().for_each(console::tell);
    let (search, mut file) = prepared?;
    let unlisted_folders = notices
        .iter()
        .filter(|notice| matches!(notice, Notice::Failure(_)))
        .count();

    let out: &mut dyn Write = match &mut file {
        Some(file) => file,
        None => &mut BufWriter::new(io::stdout()),
    };
    let Tally { images, failures } = search_all(&search, args.writes_json(), out)?;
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

/// How many images were searched, and how many could not be.
struct Tally {
    images: usize,
    failures: usize,
}

/// Lists the detections of every input, in order.
fn search_all(search: &Search, is_json: bool, out: &mut dyn Write) -> Result<Tally> {
    let progress = ProgressBar::new(search.file_count() as u64);
    let mut listing = Listing::new(out, is_json, &search.summary())?;
    let (mut images, mut failures, mut detections) = (0, 0, 0);
    for pages in search.files() {
        for result in pages {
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
        progress.inc(1);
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
