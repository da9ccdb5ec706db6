//! The `experiments` command: a TOML file in; scores, tables, figures and a report out.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, Subcommand};
use garchkit_experiments::{Event, Harness, Outcome, Shard, Source};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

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
    shard: Option<Shard>,
    /// Check the file and print the size of the work, without doing it
    #[arg(long)]
    dry_run: bool,
    /// The number of threads [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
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
    match execute(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Command) -> Result<()> {
    garchkit_output::remove_unfinished_on_interrupt()?;
    match command {
        Command::Run(args) => run(args),
        Command::Merge(MergeArgs { dir, force }) => present(
            &watched(force, |harness| harness.merge(&dir))?,
            &published(&dir),
        ),
        Command::Report(ReportArgs { dir, config, force }) => {
            let edited = config.as_deref().map(Source::read).transpose()?;
            let outcome = watched(force, |harness| harness.report(&dir, edited.as_ref()))?;
            present(&outcome, &published(&dir))
        }
    }
}

fn run(args: RunArgs) -> Result<()> {
    if let Some(threads) = args.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get())
            .build_global()?;
    }
    let source = Source::read(&args.config)?;
    let out = (args.out).unwrap_or_else(|| Path::new("results").join(source.stem()));
    let with_corpus = |harness| Harness {
        corpus: args.corpus,
        ..harness
    };
    if args.dry_run {
        let plan = watched(args.force, |harness| {
            with_corpus(harness).plan(&source, &out)
        })?;
        return print(&format!("{plan}\n"));
    }
    let outcome = watched(args.force, |harness| match args.shard {
        Some(shard) => with_corpus(harness).run_shard(&source, &out, shard),
        None => with_corpus(harness).run(&source, &out),
    })?;
    let farewell = match args.shard {
        Some(shard) => format!(
            "Shard {shard} is done. After the last: experiments merge {}",
            out.display()
        ),
        None => published(&out),
    };
    present(&outcome, &farewell)
}

/// Does some work with a harness whose events go to standard error, above a progress bar.
fn watched<T>(force: bool, work: impl FnOnce(Harness) -> Result<T>) -> Result<T> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?;
    let bar = ProgressBar::hidden().with_style(style);
    let shown = bar.clone();
    let result = work(Harness {
        force,
        listener: Arc::new(move |event| show(event, &shown)),
        ..Harness::default()
    });
    bar.finish_and_clear();
    result
}

fn show(event: Event, bar: &ProgressBar) {
    match event {
        Event::Started(step_count) => {
            bar.reset();
            bar.set_length(step_count as u64);
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        Event::Advanced(step_count) => bar.inc(step_count as u64),
        Event::Resumed { done, total } => {
            bar.suspend(|| tell(&format!("Resuming: {done} of {total} utterances are done")));
        }
        Event::Warning(message) | Event::Problem(message) => {
            bar.suspend(|| tell(&format!("warning: {message}")));
        }
    }
}

fn published(folder: &Path) -> String {
    format!("Results and report.html are in {}", folder.display())
}

fn present(outcome: &Outcome, farewell: &str) -> Result<()> {
    print(&outcome.tables)?;
    tell(farewell);
    ensure!(
        outcome.problems.is_empty(),
        "the results are incomplete; failures named above: {}",
        outcome.problems.len()
    );
    Ok(())
}

fn print(text: &str) -> Result<()> {
    io::stdout()
        .write_all(text.as_bytes())
        .context("cannot write to standard output")
}

/// Writes a line on standard error.
fn tell(message: &str) {
    // With standard error closed, there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{message}");
}
