//! The steps of `run` and `report`, which are the same for every kind of experiment.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path};

use anyhow::{Context, Result, ensure};

use crate::experiment::Experiment;
use crate::manifest::Manifest;
use crate::publish::Staging;
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::{Kind, Source};
use crate::speech::{self, Shard};
use crate::{ReportArgs, RunArgs};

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

pub fn run_shard(source: &Source, shard: Shard, args: &RunArgs) -> Result<()> {
    let header = source.header()?;
    if header.kind != Kind::Speech {
        return Err(source.invalid("kind", "only the kind `speech` runs in shards"));
    }
    let (config, plan) = plan::<speech::Config>(source, args)?;
    let manifest = Manifest::new(header, &config)?;
    speech::run_shard(&config, &plan, shard, manifest, &args.out_folder(source))
}

fn plan<E: Experiment>(source: &Source, args: &RunArgs) -> Result<(E, E::Plan)> {
    let mut experiment: E = source.settings()?;
    if let Some(corpus) = &args.corpus {
        experiment.set_corpus(path::absolute(corpus)?);
    }
    let plan = experiment.plan(source)?;
    Ok((experiment, plan))
}

pub fn compute_and_publish(
    experiment: &impl Experiment,
    manifest: Manifest,
    out: &Path,
    compute: impl FnOnce(&Run) -> Result<()>,
) -> Result<()> {
    let staging = Staging::open(out)?;
    let run = Run::new(out, staging.folder(), manifest);
    compute(&run)?;
    let spent_folder = run.spent_folder();
    let mut manifest = run.finish();
    manifest.results = staging.files()?;
    let saved = Saved::new(staging.folder());
    draw_and_publish(experiment, &mut manifest, &saved, staging, out)?;
    if let Some(folder) = spent_folder {
        fs::remove_dir_all(folder)?;
    }
    fail_on_problems(&manifest.problems)
}

pub fn report<E: Experiment>(mut manifest: Manifest, args: &ReportArgs) -> Result<()> {
    let out = &args.dir;
    let mut experiment: E = serde_json::from_value(manifest.config.clone())
        .context("cannot read the settings in the manifest")?;
    if let Some(path) = &args.config {
        let source = Source::read(path)?;
        let header = source.header()?;
        if header.kind != manifest.experiment.kind {
            return Err(source.invalid("kind", "the results are of another kind"));
        }
        experiment.adopt_presentation(source.settings()?, &source)?;
        manifest.experiment = header;
        manifest.config = serde_json::to_value(&experiment)?;
    }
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
