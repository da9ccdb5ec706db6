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
    let outcome = match Command::parse() {
        Command::Steered(args) => steered::run(&args),
        Command::Blind(args) => blind::run(&args),
        Command::Mixtures { folders, out } => folders
            .load()
            .and_then(|split| validation::Validation::new(&split.held_out)?.save(&out)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn progress_bar(steps: u32) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{wide_bar} {pos}/{len} steps, {eta} left");
    indicatif::ProgressBar::new(steps.into()).with_style(style.expect("the template is valid"))
}
