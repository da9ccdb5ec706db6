//! `garchkit score`: objective measures of processed speech against its clean original.

mod report;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use garchkit::audio::Utterance;
use garchkit::metrics::{Alignment, Metric, Scorer};
use garchkit::score::{Folders, Outcome};
use indicatif::ProgressBar;

use self::report::Format;
use crate::console::{complain, warn};
use crate::threads::with_threads;

const EXAMPLES: &str = "\
Examples:
  garchkit score clean.wav enhanced.wav
  garchkit score clean/ enhanced/ --json
  garchkit score clean/ enhanced/ --metrics pesq_wb,stoi --csv > scores.csv";

/// Score processed speech against its clean original
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The clean recording, or a folder of them
    clean: PathBuf,
    /// The processed recording, or a folder whose paths mirror CLEAN's, with any extensions
    processed: PathBuf,
    /// The metrics, separated by commas [default: all but segsnr]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = metric_parser())]
    metrics: Option<Vec<Metric>>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print CSV, a row for each file
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Score the part that both recordings hold, even if the processed one lacks some speech
    #[arg(long)]
    trim: bool,
    /// Count a delay as distortion; by default one of up to 2 s is found, named and taken out
    #[arg(long)]
    keep_delay: bool,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn metric_parser() -> impl TypedValueParser<Value = Metric> {
    let choices = (Metric::ALL.into_iter())
        .filter(|metric| metric.is_available() && !metric.needs_coefficients())
        .map(|metric| PossibleValue::new(metric.key()).help(metric.label_with_unit()));
    PossibleValuesParser::new(choices).try_map(|name| name.parse::<Metric>())
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let alignment = Alignment {
        keep_delay: args.keep_delay,
        trim: args.trim,
    };
    let scorer = Scorer::new(args.metrics.as_deref(), alignment);
    let format = match (args.json, args.csv) {
        (true, _) => Format::Json,
        (_, true) => Format::Csv,
        _ => Format::Text,
    };
    with_threads(args.threads.map(usize::from), || {
        match (is_folder(&args.clean)?, is_folder(&args.processed)?) {
            (false, false) => score_files(&scorer, &args.clean, &args.processed, format),
            (true, true) => score_folders(&scorer, &args.clean, &args.processed, format),
            _ => bail!("give two files or two folders, not one of each"),
        }
    })
}

fn is_folder(path: &Path) -> anyhow::Result<bool> {
    Ok(path
        .metadata()
        .with_context(|| path.display().to_string())?
        .is_dir())
}

fn score_files(
    scorer: &Scorer,
    clean: &Path,
    processed: &Path,
    format: Format,
) -> anyhow::Result<()> {
    let outcome = Outcome::of_files(processed.display().to_string(), scorer, clean, processed)?;
    print_notes(&outcome);
    print_result(&report::of_file(scorer.metrics(), &outcome, format))?;
    ensure!(outcome.errors.is_empty(), "some metrics have no value");
    Ok(())
}

fn score_folders(
    scorer: &Scorer,
    clean: &Path,
    processed: &Path,
    format: Format,
) -> anyhow::Result<()> {
    let folders = Folders::open(clean, processed)?;
    let pairing = &folders.pairing;
    print_unmatched(&pairing.only_clean, processed);
    print_unmatched(&pairing.only_degraded, clean);
    ensure!(
        !pairing.pairs.is_empty(),
        "the folders hold no recordings with matching names"
    );

    let progress = ProgressBar::new(pairing.pairs.len() as u64);
    let outcomes = folders.score(scorer, || progress.inc(1));
    progress.finish_and_clear();
    outcomes[..pairing.pairs.len()].iter().for_each(print_notes);
    print_result(&report::of_folder(scorer.metrics(), &outcomes, format))?;
    let incomplete = outcomes
        .iter()
        .filter(|outcome| !outcome.errors.is_empty())
        .count();
    ensure!(
        incomplete == 0,
        "{incomplete} of {} recordings lack some or all scores",
        outcomes.len()
    );
    Ok(())
}

fn print_unmatched(files: &[Utterance], other_folder: &Path) {
    const MOST_NAMED: usize = 10;
    for file in files.iter().take(MOST_NAMED) {
        complain(format_args!(
            "{} has no counterpart in {}",
            file.path.display(),
            other_folder.display()
        ));
    }
    if files.len() > MOST_NAMED {
        complain(format_args!("nor have {} more", files.len() - MOST_NAMED));
    }
}

fn print_notes(outcome: &Outcome) {
    let named = |note| format!("{}: {note}", outcome.name);
    outcome.warnings.iter().map(named).for_each(warn);
    outcome.errors.iter().map(named).for_each(complain);
}

fn print_result(text: &str) -> anyhow::Result<()> {
    writeln!(std::io::stdout(), "{}", text.trim_end()).context("cannot write the scores")
}
