//! Trains the `steered` model, and tunes the recipes of the other blind algorithms.

mod blind;
mod data;
mod loss;
mod optimiser;
mod steered;
mod validation;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;

const EXAMPLES: &str = "\
Examples:
  train steered speech/ noise/ --out my-model
  garchkit enhance noisy.wav clean.wav --model my-model/steered.gkm";

/// Trains garchkit's enhancers on mixtures of your speech and noise.
#[derive(Parser)]
#[command(name = "train", version, after_help = EXAMPLES)]
enum Command {
    Steered(steered::Args),
    Blind(blind::Args),
    /// Write the validation mixtures, to try other denoisers on
    Mixtures {
        #[command(flatten)]
        folders: data::Folders,
        /// Where to write CONDITION/clean and CONDITION/noisy
        #[arg(long)]
        out: PathBuf,
    },
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    garchkit_output::remove_unfinished_on_interrupt()?;
    match command {
        Command::Steered(args) => steered::run(&args),
        Command::Blind(args) => blind::run(&args),
        Command::Mixtures { folders, out } => {
            validation::Validation::new(&folders.load()?.held_out)?.save(&out)
        }
    }
}

fn progress_bar(steps: u32) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{wide_bar} {pos}/{len} steps, {eta} left");
    indicatif::ProgressBar::new(steps.into()).with_style(style.expect("the template is valid"))
}
