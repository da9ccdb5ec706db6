//! The `experiments` command: a TOML file in; scores, tables, figures and a report out.

#![allow(dead_code)]

mod analysis;
mod anomaly;
mod commands;
mod experiment;
mod manifest;
mod model_order;
mod publish;
mod report;
mod results;
mod source;
mod speech;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use crate::manifest::Manifest;
use crate::source::{Kind, Source};

/// Calls a function that is generic over [`experiment::Experiment`] with the type of a kind.
macro_rules! for_kind {
    ($kind:expr, $($function:ident)::+($($argument:expr),*)) => {
        match $kind {
            Kind::Speech => $($function)::+::<speech::Config>($($argument),*),
            Kind::Analysis => $($function)::+::<analysis::Config>($($argument),*),
            Kind::Anomaly => $($function)::+::<anomaly::Config>($($argument),*),
            Kind::ModelOrder => $($function)::+::<model_order::Config>($($argument),*),
        }
    };
}

/// Runs garchkit's experiments from TOML files.
#[derive(Parser)]
#[command(name = "experiments", version)]
#[command(after_help = "Example:\n  experiments run experiments/table1.toml")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(RunArgs),
    Report(ReportArgs),
}

/// Run an experiment, print its tables, and write its results and report
#[derive(Args)]
#[command(after_help = "\
Examples:
  experiments run experiments/table1.toml
  experiments run experiments/table1.toml --corpus TIMIT/TEST --out results/timit-test
  experiments run experiments/overlap-sweep.toml --dry-run")]
struct RunArgs {
    /// The experiment's TOML file
    config: PathBuf,
    /// The folder of results [default: results/NAME for NAME.toml]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use this corpus in place of the one that the file names
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Check the file and print the size of the work, without doing it
    #[arg(long)]
    dry_run: bool,
    /// The number of threads [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl RunArgs {
    fn out_folder(&self, source: &Source) -> PathBuf {
        self.out
            .clone()
            .unwrap_or_else(|| Path::new("results").join(source.stem()))
    }
}

/// Redraw tables, figures and report.html from saved results, without recomputing
#[derive(Args)]
#[command(after_help = "Example:\n  experiments report results/table1")]
struct ReportArgs {
    /// A folder that `run` or `merge` wrote
    dir: PathBuf,
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => run(&args),
        Command::Report(args) => report(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            commands::tell(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(args: &RunArgs) -> Result<()> {
    if let Some(threads) = args.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get())
            .build_global()?;
    }
    let source = Source::read(&args.config)?;
    for_kind!(source.header()?.kind, commands::run(&source, args))
}

fn report(args: &ReportArgs) -> Result<()> {
    let manifest = Manifest::read(&args.dir)?;
    for_kind!(
        manifest.experiment.kind,
        commands::report(manifest, &args.dir)
    )
}
