//! `garchkit enhance`.

mod before_after;
mod folder;
mod noise;
mod place;
mod recording;

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use garchkit_audio::Container;
use garchkit_estimators::{Algorithm, DEFAULT_MAX_ATTENUATION_DB, Model, Options};
use garchkit_output::{IfExists, Inputs};

use crate::console::warn;
use noise::{NoiseHint, TimeRange};
use place::{Input, Output};
use recording::Job;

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
    /// Draw spectrograms and waveforms, before and after, in a .png or .svg file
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
    let job = Job {
        options: Options {
            algorithm: args.algorithm,
            max_attenuation_db: args.max_attenuation,
            model: args.model.as_deref().map(read_model).transpose()?,
            link_channels: args.link_channels,
        },
        noise_hint: match (&args.noise, args.noise_range) {
            (Some(path), _) => NoiseHint::from_file(path)?,
            (_, Some(range)) => NoiseHint::Range(range),
            _ if args.live => NoiseHint::None,
            _ => NoiseHint::Opening,
        },
        if_exists: if args.force {
            IfExists::Replace
        } else {
            IfExists::Refuse
        },
    };
    job.options.check()?;
    let mut inputs = Inputs::default();
    inputs.extend(args.noise.iter().chain(&args.model));

    let input = Input::new(&args.input);
    if input.path().is_some_and(Path::is_dir) {
        ensure!(
            args.plot.is_none(),
            "--plot draws one recording, and {input} is a folder"
        );
        return folder::enhance(&args, &job, inputs);
    }
    let reader = input.open()?;
    inputs.extend(input.path());
    let output = match input.path() {
        Some(path) if place::names_folder(&args.output) => {
            let name = path
                .file_stem()
                .with_context(|| format!("{input} has no file name"))?;
            Output::in_folder(&args.output, name.as_ref(), args.format, &reader)?
        }
        _ => Output::new(&args.output, args.format)?,
    };
    output
        .path()
        .into_iter()
        .chain(args.plot.as_deref())
        .try_for_each(|path| inputs.protect(path))?;
    job.clean(&input, reader, &output, args.plot.as_deref())?
        .iter()
        .for_each(warn);
    Ok(())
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
