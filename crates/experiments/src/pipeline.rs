//! From a computation to published results, which is the same for every kind of experiment.

use std::fs;

use anyhow::Result;

use crate::destination::Destination;
use crate::events::Listener;
use crate::experiment::Experiment;
use crate::manifest::Manifest;
use crate::outcome::Outcome;
use crate::publish::Staging;
use crate::report::Report;
use crate::results::{Run, Saved};

pub fn compute_and_publish(
    experiment: &impl Experiment,
    manifest: Manifest,
    out: Destination,
    listener: &Listener,
    compute: impl FnOnce(&Run) -> Result<()>,
) -> Result<Outcome> {
    let staging = Staging::open(out)?;
    let run = Run::new(out, staging.folder(), manifest, listener);
    compute(&run)?;
    let (spent_folder, mut manifest) = (run.spent_folder(), run.manifest());
    manifest.results = staging.files()?;
    let saved = Saved::new(staging.folder());
    let tables = draw_and_publish(experiment, manifest, &saved, staging)?;
    if let Some(folder) = spent_folder {
        fs::remove_dir_all(folder)?;
    }
    Ok(Outcome {
        tables,
        ..run.finish()
    })
}

/// Returns the main tables as text.
pub fn draw_and_publish(
    experiment: &impl Experiment,
    mut manifest: Manifest,
    saved: &Saved,
    staging: Staging,
) -> Result<String> {
    let mut report = Report::new(staging.folder());
    experiment.report(saved, &mut report)?;
    let tables = report.finish(&manifest)?;
    manifest.report = staging.files()?;
    manifest
        .report
        .retain(|name| !manifest.results.contains(name));
    staging.publish(&manifest)?;
    Ok(tables)
}
