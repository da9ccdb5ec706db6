//! `garchkit enhance`.

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use garchkit::audio::Container;
use garchkit::enhance::{Folder, Job, NoiseHint, PIPE, TimeRange};
use garchkit::estimators::{Algorithm, DEFAULT_MAX_ATTENUATION_DB, Model, Options};
use indicatif::{ProgressBar, ProgressStyle};

use crate::console::{complain, note, warn};
use crate::threads::with_threads;

const EXAMPLES: &str = "\
Examples:
  garchkit enhance noisy.wav clean.wav
  garchkit enhance interviews/ cleaned/ --max-attenuation 12
  garchkit enhance memo.m4a memo.flac --noise-range 0-1.5 --plot memo.png
  ffmpeg -i talk.mp4 -f wav - | garchkit enhance - talk.wav";

/// Remove the noise from speech in a file, a folder tree or a pipe
///
/// Length, timing, sample rate, channels and bit depth are kept.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A WAV, FLAC, NIST SPHERE, MP3, Ogg Vorbis or M4A file, a folder, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A .wav or .flac file, a folder, or - for standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// The most by which any sound is turned down: less sounds more natural, and 0 changes nothing
    #[arg(long, value_name = "DB", default_value_t = DEFAULT_MAX_ATTENUATION_DB)]
    #[arg(value_parser = parse_attenuation, allow_negative_numbers = true)]
    max_attenuation: f32,
    #[arg(short, long, value_name = "ID", default_value_t)]
    #[arg(help = format!("The method: {}", Algorithm::choices()))]
    algorithm: Algorithm,
    /// Your own weights for steered, or your own recipe for a tuned algorithm
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Start from the noise in this file, which holds no speech
    #[arg(long, value_name = "FILE", group = "start")]
    noise: Option<PathBuf>,
    /// Start from the noise between two times of the input, in seconds, such as 0-1.5
    #[arg(long, value_name = "START-END", group = "start")]
    noise_range: Option<TimeRange>,
    /// Start at once, as the plug-in does, without first listening to the opening 1.5 s
    #[arg(long, group = "start")]
    live: bool,
    /// Give all channels the same gains, which suits only one source in similar noise
    #[arg(long)]
    link_channels: bool,
    /// Draw spectrograms and waveforms, before and after, in a .png, .svg or .pdf file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// The format where OUT has no extension to name it [default: WAV; in a folder, FLAC stays FLAC]
    #[arg(long, ignore_case = true, value_parser = container_parser())]
    format: Option<Container>,
    /// Replace output files that exist. An input is never replaced
    #[arg(short, long)]
    force: bool,
    /// How many files of a folder are cleaned at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

pub fn run(args: Args) -> Result<()> {
    let job = job(&args)?;
    if args.input == Path::new(PIPE) || !args.input.is_dir() {
        let warnings = job.clean_file(&args.input, &args.output, args.plot.as_deref())?;
        warnings.iter().for_each(warn);
        return Ok(());
    }
    ensure!(
        args.plot.is_none(),
        "--plot draws one recording, and {} is a folder",
        args.input.display()
    );
    let folder = Folder::open(&args.input, &args.output)?;
    folder.passed_over().into_iter().for_each(note);
    let count = folder.recordings().len();
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left")?;
    let progress = ProgressBar::new(count as u64).with_style(style);
    let report = |outcome: &Result<Vec<String>>| {
        match outcome {
            Ok(warnings) => warnings
                .iter()
                .for_each(|text| progress.suspend(|| warn(text))),
            Err(error) => progress.suspend(|| complain(error)),
        }
        progress.inc(1);
    };
    let threads = args.threads.map(|threads| threads.get().min(count));
    let outcome = with_threads(threads, || folder.clean(&job, report));
    progress.finish_and_clear();
    outcome
}

fn job(args: &Args) -> Result<Job> {
    let options = Options {
        algorithm: args.algorithm,
        max_attenuation_db: args.max_attenuation,
        model: args.model.as_deref().map(read_model).transpose()?,
        link_channels: args.link_channels,
    };
    options.check()?;
    let noise_hint = match (&args.noise, args.noise_range) {
        (Some(path), _) => {
            let (sample, warnings) = NoiseHint::from_file(path)?;
            warnings.iter().for_each(warn);
            sample
        }
        (_, Some(range)) => NoiseHint::Range(range),
        _ if args.live => NoiseHint::None,
        _ => NoiseHint::Opening,
    };
    Ok(Job {
        options,
        noise_hint,
        format: args.format,
        may_replace: args.force,
        other_inputs: args.noise.iter().chain(&args.model).cloned().collect(),
    })
}

fn read_model(path: &Path) -> Result<Model> {
    File::open(path)
        .and_then(Model::read)
        .with_context(|| path.display().to_string())
}

fn parse_attenuation(text: &str) -> Result<f32, &'static str> {
    let limit_db = text.parse().ok().filter(|&limit_db| limit_db >= 0.0);
    limit_db.ok_or("give a number of decibels, 0 or more")
}

fn container_parser() -> impl TypedValueParser<Value = Container> {
    let container = |name: String| {
        if name.eq_ignore_ascii_case("flac") {
            Container::Flac
        } else {
            Container::Wav
        }
    };
    PossibleValuesParser::new(["wav", "flac"]).map(container)
}
