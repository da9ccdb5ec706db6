//! The `garchkit` command.

mod console;
mod detect;
mod enhance;
mod fit;
mod score;
mod threads;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  garchkit enhance noisy.wav clean.wav
  garchkit score reference.wav clean.wav
  garchkit fit returns.csv
  garchkit detect tiles/ --out detections.csv";

/// GARCH methods for speech, series and images.
#[derive(Parser)]
#[command(name = "garchkit", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Enhance(enhance::Args),
    Score(score::Args),
    Fit(fit::Args),
    Detect(detect::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(garchkit completions bash)")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    match run(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    garchkit::output::remove_unfinished_on_interrupt()?;
    match command {
        Command::Enhance(args) => enhance::run(args),
        Command::Score(args) => score::run(args),
        Command::Fit(args) => fit::run(args),
        Command::Detect(args) => detect::run(args),
        Command::Completions { shell } => print_completions(shell),
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    use std::io::Write;

    // clap_complete panics on a failed write, so it writes to memory first.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "garchkit", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
