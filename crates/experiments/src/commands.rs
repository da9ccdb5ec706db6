//! The steps of `run` and `report`, which are the same for every kind of experiment.

use std::io::{self, Write};
use std::path::{self, Path};

use anyhow::{Context, Result, ensure};

use crate::RunArgs;
use crate::experiment::Experiment;
use crate::manifest::Manifest;
use crate::publish::Staging;
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;

pub fn run<E: Experiment>(source: &Source, args: &RunArgs) -> Result<()> {
    let (experiment, plan) = plan::<E>(source, args)?;
    if args.dry_run {
        return print(&format!("{plan}\n"));
    }
    let manifest = Manifest::new(source.header()?, &experiment)?;
    compute_and_publish(&experiment, manifest, &args.out_folder(source), |run| {
        experiment.compute(plan, run)
    })
}

pub fn plan<E: Experiment>(source: &Source, args: &RunArgs) -> Result<(E, E::Plan)> {
    let mut experiment: E = source.settings()?;
    if let Some(corpus) = &args.corpus {
        experiment.set_corpus(path::absolute(corpus)?);
    }
    let plan = experiment.plan(source)?;
    Ok((experiment, plan))
}

pub fn compute_and_publish(
    experiment: &impl Experiment,
    mut manifest: Manifest,
    out: &Path,
    compute: impl FnOnce(&Run) -> Result<()>,
) -> Result<()> {
    let staging = Staging::open(out)?;
    let run = Run::new(staging.folder());
    compute(&run)?;
    run.finish(&mut manifest);
    manifest.results = staging.files()?;
    let saved = Saved::new(staging.folder());
    draw_and_publish(experiment, &mut manifest, &saved, staging, out)?;
    fail_on_problems(&manifest.problems)
}

pub fn report<E: Experiment>(mut manifest: Manifest, out: &Path) -> Result<()> {
    let experiment: E = serde_json::from_value(manifest.config.clone())
        .context("cannot read the settings in the manifest")?;
    draw_and_publish(
        &experiment,
        &mut manifest,
        &Saved::new(out),
        Staging::open(out)?,
        out,
    )
}

fn draw_and_publish(
    experiment: &impl Experiment,
    manifest: &mut Manifest,
    saved: &Saved,
    staging: Staging,
    out: &Path,
) -> Result<()> {
    let mut report = Report::new(staging.folder());
    experiment.report(saved, &mut report)?;
    let terminal_text = report.finish(manifest)?;
    manifest.report = staging.files()?;
    manifest
        .report
        .retain(|name| !manifest.results.contains(name));
    staging.publish(manifest)?;
    print(&terminal_text)?;
    tell(&format!("Results and report.html are in {}", out.display()));
    Ok(())
}

pub fn fail_on_problems(problems: &[String]) -> Result<()> {
    ensure!(
        problems.is_empty(),
        "the results are incomplete; failures named above: {}",
        problems.len()
    );
    Ok(())
}

pub fn print(text: &str) -> Result<()> {
    io::stdout()
        .write_all(text.as_bytes())
        .context("cannot write to standard output")
}

/// Writes a line on standard error.
pub fn tell(message: &str) {
    // With standard error closed, there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{message}");
}
