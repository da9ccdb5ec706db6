//! The steps of `run` and `report`, which are the same for every kind of experiment.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path};

use anyhow::{Context, Result, ensure};

use crate::destination::Destination;
use crate::edits::check_same_computation;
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
    let (folder, force) = (&args.out_folder(source), args.force);
    let out = Destination { folder, force };
    let manifest = admit(&experiment, source, out, args.dry_run)?;
    if args.dry_run {
        return print(&format!("{plan}\n"));
    }
    compute_and_publish(&experiment, manifest, out, |run| {
        experiment.compute(plan, run)
    })
}

pub fn run_shard(source: &Source, shard: Shard, args: &RunArgs) -> Result<()> {
    if source.header()?.kind != Kind::Speech {
        return Err(source.invalid("kind", "only the kind `speech` runs in shards"));
    }
    let (config, plan) = plan::<speech::Config>(source, args)?;
    let (folder, force) = (&args.out_folder(source), args.force);
    let out = Destination { folder, force };
    let manifest = admit(&config, source, out, args.dry_run)?;
    speech::run_shard(&config, &plan, shard, manifest, out)
}

/// The manifest of a run that may write in `out`, which is created unless this is a dry run.
fn admit(
    experiment: &impl Experiment,
    source: &Source,
    out: Destination,
    is_dry_run: bool,
) -> Result<Manifest> {
    if !is_dry_run {
        fs::create_dir_all(out.folder)
            .with_context(|| format!("cannot create {}", out.folder.display()))?;
    }
    let manifest = Manifest::new(source.header()?, out.way_to(source.path()), experiment)?;
    out.check_results(&manifest)?;
    Ok(manifest)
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
    out: Destination,
    compute: impl FnOnce(&Run) -> Result<()>,
) -> Result<()> {
    let staging = Staging::open(out)?;
    let run = Run::new(out, staging.folder(), manifest);
    compute(&run)?;
    let spent_folder = run.spent_folder();
    let mut manifest = run.finish();
    manifest.results = staging.files()?;
    let saved = Saved::new(staging.folder());
    draw_and_publish(experiment, &mut manifest, &saved, staging, out.folder)?;
    if let Some(folder) = spent_folder {
        fs::remove_dir_all(folder)?;
    }
    fail_on_problems(&manifest.problems)
}

pub fn report<E: Experiment>(mut manifest: Manifest, args: &ReportArgs) -> Result<()> {
    let (folder, force) = (&*args.dir, args.force);
    let mut experiment: E = serde_json::from_value(manifest.config.clone())
        .context("cannot read the settings in the manifest")?;
    if let Some(path) = &args.config {
        let source = Source::read(path)?;
        let header = source.header()?;
        if header.kind != manifest.experiment.kind {
            return Err(source.invalid("kind", "the results are of another kind"));
        }
        let edited: E = source.settings()?;
        check_same_computation(&experiment, &edited, &source)?;
        experiment.adopt_presentation(edited, &source)?;
        manifest.experiment = header;
        manifest.config = serde_json::to_value(&experiment)?;
    }
    draw_and_publish(
        &experiment,
        &mut manifest,
        &Saved::new(folder),
        Staging::open(Destination { folder, force })?,
        folder,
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
