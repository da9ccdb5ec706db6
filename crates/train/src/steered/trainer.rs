//! The state of a training run, and its checkpoint.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use garchkit_estimators::steered::HiddenSize;
use rayon::prelude::*;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};

use super::{batch::Batch, update::Optimiser, weights::Weights};
use crate::{
    data::{Mixer, random},
    optimiser::rate_share,
    validation::Scores,
};

/// A step is this many batches, whatever the number of threads.
const BATCHES: usize = 2;
/// Version 1 differs only in having no hidden size.
const CHECKPOINT_VERSION: &str = "2";

/// All that decides a run's result, beside the recordings.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
pub struct Settings {
    /// Units in each hidden layer: a multiple of 32, up to 256
    #[arg(long, default_value = "128", value_name = "N", value_parser = parse_hidden_size)]
    #[serde(default = "hidden_size_of_version_1")]
    pub hidden: HiddenSize,
    /// Updates of the weights
    #[arg(long, default_value_t = 26_000, value_parser = clap::value_parser!(u32).range(1..))]
    pub steps: u32,
    /// Mixtures of 2.8 s in each step, rounded up to an even number
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub mixtures: u16,
    /// The peak learning rate
    #[arg(long, default_value_t = 0.005)]
    pub learning_rate: f32,
    /// The decay of the weights, as a share of the learning rate
    #[arg(long, default_value_t = 0.05)]
    pub weight_decay: f32,
    /// Decides the first weights and every mixture
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Train the control: the same network, whose gain the GARCH recursion does not correct
    #[arg(long)]
    pub no_recursion: bool,
}

fn parse_hidden_size(text: &str) -> Result<HiddenSize> {
    Ok(text.parse::<usize>()?.try_into()?)
}

fn hidden_size_of_version_1() -> HiddenSize {
    HiddenSize::try_from(128).expect("it is within the limits")
}

/// A point of the learning curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub step: u32,
    /// The mean over the mixtures since the last point.
    pub training_loss: f32,
    pub validation: Vec<Scores>,
}

/// A checkpoint's metadata.
#[derive(Serialize, Deserialize)]
struct Record {
    settings: Settings,
    corpus_size: [usize; 2],
    step: u32,
    mean_gradient_length: f32,
    curve: Vec<Progress>,
}

pub struct Trainer {
    settings: Settings,
    corpus_size: [usize; 2],
    pub step: u32,
    pub weights: Weights,
    pub curve: Vec<Progress>,
    optimiser: Optimiser,
    batches: Vec<Batch>,
}

impl Trainer {
    pub fn new(settings: &Settings, corpus_size: [usize; 2]) -> Self {
        Self {
            settings: settings.clone(),
            corpus_size,
            step: 0,
            weights: Weights::initial(settings.hidden, &mut random(settings.seed, u64::MAX)),
            curve: Vec::new(),
            optimiser: Optimiser::new(settings.hidden),
            batches: (0..BATCHES)
                .map(|_| {
                    Batch::new(
                        settings.hidden,
                        usize::from(settings.mixtures).div_ceil(BATCHES),
                    )
                })
                .collect(),
        }
    }

    /// Takes one step, and returns the mean loss before it.
    pub fn advance(&mut self, mixer: &Mixer) -> Result<f32> {
        let settings = &self.settings;
        let losses: Vec<f32> = (self.batches.par_iter_mut().enumerate())
            .map(|(index, batch)| {
                batch.refill(
                    mixer,
                    &mut random(
                        settings.seed,
                        u64::from(self.step) * BATCHES as u64 + index as u64,
                    ),
                );
                let loss = batch.differentiate(&self.weights, !settings.no_recursion);
                batch.network.carry_states();
                loss / (BATCHES * batch.mixtures.len()) as f32
            })
            .collect();
        let (first, others) = self.batches.split_first_mut().expect("there are batches");
        for other in others {
            first
                .gradient
                .values
                .iter_mut()
                .zip(other.gradient.values.iter())
                .for_each(|(sum, term)| *sum += term);
        }
        ensure!(
            first.gradient.values.iter().all(|term| term.is_finite()),
            "training diverged at step {}; try a lower --learning-rate",
            self.step
        );
        let rate = settings.learning_rate * rate_share(self.step, settings.steps);
        self.optimiser.update(
            &mut self.weights,
            &mut first.gradient,
            rate,
            settings.weight_decay,
            self.step,
        );
        self.step += 1;
        Ok(losses.iter().sum())
    }

    fn arrays(&mut self) -> impl Iterator<Item = (String, &mut [f32])> {
        let Optimiser { means, squares, .. } = &mut self.optimiser;
        let weights = [
            ("weights", &mut self.weights),
            ("means", means),
            ("squares", squares),
        ];
        let states = self
            .batches
            .iter_mut()
            .flat_map(|batch| batch.network.initial_states());
        (weights
            .into_iter()
            .map(|(name, weights)| (name.to_owned(), &mut weights.values[..])))
        .chain(
            states
                .enumerate()
                .map(|(index, states)| (format!("states.{index}"), states)),
        )
    }

    /// A safetensors file from which the run goes on exactly as if it had not stopped.
    pub fn checkpoint(&mut self) -> Result<Vec<u8>> {
        let record = Record {
            settings: self.settings.clone(),
            corpus_size: self.corpus_size,
            step: self.step,
            mean_gradient_length: self.optimiser.mean_length,
            curve: self.curve.clone(),
        };
        let metadata = HashMap::from([
            ("version".to_owned(), CHECKPOINT_VERSION.to_owned()),
            ("record".to_owned(), serde_json::to_string(&record)?),
        ]);
        let arrays: Vec<(String, Vec<u8>)> = (self.arrays())
            .map(|(name, values)| {
                (
                    name,
                    values
                        .iter()
                        .flat_map(|value| value.to_le_bytes())
                        .collect(),
                )
            })
            .collect();
        let views = arrays.iter().map(|(name, bytes)| {
            Ok((
                name,
                TensorView::new(Dtype::F32, vec![bytes.len() / 4], bytes)?,
            ))
        });
        Ok(safetensors::serialize(
            views.collect::<Result<Vec<_>>>()?,
            Some(metadata),
        )?)
    }

    /// Takes up a checkpoint of a run with the same settings and recordings.
    pub fn resume(&mut self, checkpoint: &[u8]) -> Result<()> {
        let (_, header) =
            SafeTensors::read_metadata(checkpoint).context("it is cut short, or no checkpoint")?;
        let entry = |key: &str| {
            header
                .metadata()
                .as_ref()
                .and_then(|all| all.get(key))
                .context("it is not garchkit's")
        };
        let version = entry("version")?;
        ensure!(
            ["1", CHECKPOINT_VERSION].contains(&version.as_str()),
            "it has format version {version}, but this release reads versions 1 to {CHECKPOINT_VERSION}"
        );
        let record: Record = serde_json::from_str(entry("record")?)?;
        ensure!(
            record.settings == self.settings,
            "it was made with other settings: {:?}",
            record.settings
        );
        ensure!(
            record.corpus_size == self.corpus_size,
            "it was made from other recordings"
        );

        let tensors = SafeTensors::deserialize(checkpoint)?;
        for (name, values) in self.arrays() {
            let stored = tensors.tensor(&name)?.data().as_chunks().0;
            ensure!(
                stored.len() == values.len(),
                "its `{name}` has the wrong size"
            );
            values
                .iter_mut()
                .zip(stored)
                .for_each(|(value, bytes)| *value = f32::from_le_bytes(*bytes));
        }
        (self.step, self.curve, self.optimiser.mean_length) =
            (record.step, record.curve, record.mean_gradient_length);
        Ok(())
    }
}
