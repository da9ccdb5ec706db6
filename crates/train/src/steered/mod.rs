//! Trains the `steered` model.

mod affine;
mod batch;
mod curve;
mod gru;
mod matrix;
mod recursion;
#[cfg(test)]
mod tests;
mod trainer;
mod unrolled;
mod update;
mod weights;

use std::{fs, io::Write, path::PathBuf};

use anyhow::{Context, Result};
use garchkit_estimators::{Algorithm, Model, Options};

use crate::{
    data::{Folders, Mixer},
    validation::Validation,
};
use trainer::{Progress, Settings, Trainer};

/// Train a model for `garchkit enhance --model`. The same command resumes a run that was stopped
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    folders: Folders,
    /// The folder for the model, the checkpoint and the learning curve
    #[arg(long, default_value = "trained")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
    /// Steps from one validation and checkpoint to the next
    #[arg(long, default_value_t = 2_000, value_parser = clap::value_parser!(u32).range(1..))]
    validate_every: u32,
}

pub fn run(args: &Args) -> Result<()> {
    let split = args.folders.load()?;
    let (mixer, validation) = (
        Mixer::new(&split.training),
        Validation::new(&split.held_out)?,
    );
    let mut trainer = Trainer::new(&args.settings, split.training.size());
    fs::create_dir_all(&args.out)
        .with_context(|| format!("cannot create {}", args.out.display()))?;
    let (checkpoint, model_path) = (
        args.out.join("checkpoint.safetensors"),
        args.out.join("steered.gkm"),
    );
    if checkpoint.exists() {
        let context = || {
            format!(
                "cannot resume from {} (another --out starts afresh)",
                checkpoint.display()
            )
        };
        trainer
            .resume(&fs::read(&checkpoint).with_context(context)?)
            .with_context(context)?;
        eprintln!("resuming at step {}", trainer.step);
    }

    let progress = crate::progress_bar(args.settings.steps).with_position(trainer.step.into());
    while trainer.step < args.settings.steps {
        let steps = args.validate_every.min(args.settings.steps - trainer.step);
        let mut training_loss = 0.0;
        for _ in 0..steps {
            training_loss += trainer.advance(&mixer)? / steps as f32;
            progress.inc(1);
        }
        let model = trainer.weights.quantise();
        garchkit_output::write(&model_path, model.to_bytes())?;
        let options = Options {
            algorithm: Algorithm::STEERED,
            model: Some(Model::Network(model)),
            ..Options::default()
        };
        let point = Progress {
            step: trainer.step,
            training_loss,
            validation: validation.score(&options)?,
        };
        progress.suspend(|| eprintln!("{}", curve::summary(&point)));
        trainer.curve.push(point);
        curve::save(&trainer.curve, &args.out)?;
        garchkit_output::write(&checkpoint, trainer.checkpoint()?)?;
    }
    progress.finish_and_clear();
    Ok(writeln!(std::io::stdout(), "{}", model_path.display())?)
}
