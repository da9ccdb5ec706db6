//! The `experiments` command: a TOML file in; scores, tables, figures and a report out.

mod analysis;
mod anomaly;
mod commands;
mod destination;
mod edits;
mod experiment;
mod inputs;
mod manifest;
mod model_order;
mod phrases;
mod protocol;
mod publish;
mod report;
mod results;
mod source;
mod speech;
mod statistics;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use crate::destination::Destination;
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

#[cfg(test)]
mod manual;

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
    Merge(MergeArgs),
    Report(ReportArgs),
}

/// Run an experiment, print its tables, and write its results and report
#[derive(Args)]
#[command(after_help = "\
Examples:
  experiments run experiments/table1.toml
  experiments run experiments/table1.toml --corpus TIMIT/TEST --out results/timit-test
  experiments run experiments/overlap-sweep.toml --dry-run
  experiments run experiments/snr-sweep.toml --shard 2/8")]
struct RunArgs {
    /// The experiment's TOML file
    config: PathBuf,
    /// The folder of results [default: results/NAME for NAME.toml]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace another experiment's results, or files that no manifest lists
    #[arg(long)]
    force: bool,
    /// Use this corpus in place of the one that the file names
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Compute part I of N, counted from 1; `experiments merge` joins the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<speech::Shard>,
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

/// Join the shards in a folder into results and a report, or name those that are missing
#[derive(Args)]
#[command(after_help = "\
Example:
  experiments run experiments/table1.toml --out results/parts --shard 1/2
  experiments run experiments/table1.toml --out results/parts --shard 2/2
  experiments merge results/parts")]
struct MergeArgs {
    /// The folder that the shards were given as --out
    dir: PathBuf,
    /// Replace another experiment's results, or files that no manifest lists, and join shards from
    /// different builds of the program
    #[arg(long)]
    force: bool,
}

/// Redraw tables, figures and report.html from saved results, without recomputing
#[derive(Args)]
#[command(after_help = "\
Examples:
  experiments report results/table1
  experiments report results/table1 --config experiments/table1.toml")]
struct ReportArgs {
    /// A folder that `run` or `merge` wrote
    dir: PathBuf,
    /// Take the title, the description and a speech experiment's [report] table from this file,
    /// whose other settings must be those of the results
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Replace files that the manifest does not list
    #[arg(long)]
    force: bool,
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => run(&args),
        Command::Merge(args) => speech::merge(Destination {
            folder: &args.dir,
            force: args.force,
        }),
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
    match args.shard.filter(|_| !args.dry_run) {
        Some(shard) => commands::run_shard(&source, shard, args),
        None => for_kind!(source.header()?.kind, commands::run(&source, args)),
    }
}

fn report(args: &ReportArgs) -> Result<()> {
    let manifest = Manifest::read(&args.dir)?;
    for_kind!(manifest.experiment.kind, commands::report(manifest, args))
}
