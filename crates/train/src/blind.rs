//! Tunes the blind recipe by an evolution strategy.
//!
//! The recipe has 96 numbers, few enough to estimate the gradient from pairs of opposite random
//! changes. So the enhancer's own code is what runs, and it needs no derivative.

use std::{fmt::Write, path::PathBuf};

use anyhow::Result;
use garchkit_estimators::{
    Classical, VarianceEstimator,
    training::{Chain, Frame, NETWORK_BINS, Recipe},
};
use garchkit_simd::{Aligned, blocks, dispatch, level, load, padded, prelude::*, splat};
use rand::prelude::*;
use rayon::prelude::*;

use crate::{
    data::{Folders, Mixer, Mixture, ROW, Random, random},
    loss::{Loss, SCORED_FRAMES},
    optimiser::{adam, rate_share},
};

/// Hand-set values for each row of the recipe, from which tuning starts.
const START: [f32; 16] = [
    0.2, -1.2, 0.6, -2.0, -2.0, -3.4, 2.2, 2.2, -1.7, 0.3, 0.7, 0.8, 0.0, 0.0, 0.0, 0.0,
];
const PAIRS_PER_STEP: u64 = 16;
const PERTURBATION: f32 = 0.03;
const PEAK_RATE: f32 = 0.012;
/// The loss hardly minds speech that is turned down as a whole, and so simple a gain rule would
/// trade several dB of it for less noise. The plain squared error holds it up.
const ERROR_WEIGHT_PER_DB: f32 = 0.004;

/// Tune the coefficients of the classical algorithms' blind form, and write them as Rust source
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    folders: Folders,
    /// The file to write: crates/estimators/src/blind/tuned.rs takes effect at the next build
    #[arg(long)]
    out: PathBuf,
    /// Steps for each variance estimator
    #[arg(long, default_value_t = 2_500)]
    steps: u32,
    /// Decides the mixtures and the changes that are tried
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let split = args.folders.load()?;
    let mixer = Mixer::new(&split.training);
    let mut source =
        "//! The tuned recipes. `just tune` writes this file.\n\nuse super::Recipe;\n".to_owned();
    for (name, algorithm) in [
        ("GARCH", Classical::GARCH_LSA),
        ("DECISION_DIRECTED", Classical::DD_LSA),
    ] {
        let recipe = tune(algorithm, &mixer, args.steps, args.seed);
        writeln!(
            source,
            "\n#[rustfmt::skip]\n#[allow(clippy::approx_constant)]\npub static {name}: Recipe = Recipe(["
        )?;
        for (knots, meaning) in recipe.0.iter().zip(Recipe::ROWS) {
            writeln!(source, "    {knots:6.3?}, // {meaning}")?;
        }
        writeln!(source, "]);")?;
    }
    Ok(garchkit_output::write(&args.out, source)?)
}

fn tune(algorithm: Classical, mixer: &Mixer, steps: u32, seed: u64) -> Recipe {
    let mut recipe = Recipe(START.map(|value| [value; _]));
    let len = recipe.0.as_flattened().len();
    let (mut means, mut squares) = (vec![0.0; len], vec![0.0; len]);
    let mut workspaces: Vec<_> = (0..PAIRS_PER_STEP)
        .map(|_| (Mixture::new(), Loss::new()))
        .collect();
    for step in crate::progress_bar(steps).wrap_iter(0..steps) {
        let estimates: Vec<Vec<f32>> = (workspaces.par_iter_mut().enumerate())
            .map(|(pair, (mixture, loss))| {
                let mut random = random(seed, u64::from(step) * PAIRS_PER_STEP + pair as u64);
                mixer.mix(&mut random, mixture);
                let directions = random_directions(algorithm, &mut random);
                let [up, down] = [PERTURBATION, -PERTURBATION].map(|by| {
                    let mut changed = recipe.clone();
                    let values = changed.0.as_flattened_mut().iter_mut();
                    values
                        .zip(&directions)
                        .for_each(|(value, direction)| *value += by * direction);
                    let gains = gains(Chain::blind(algorithm, mixer.grid(), &changed), mixture);
                    loss.evaluate(mixture, &gains) + ERROR_WEIGHT_PER_DB * error_db(mixture, &gains)
                });
                directions
                    .iter()
                    .map(|direction| (up - down) * direction)
                    .collect()
            })
            .collect();
        let gradient: Vec<f32> = (0..len)
            .map(|index| estimates.iter().map(|slopes| slopes[index]).sum())
            .collect();
        let rate = PEAK_RATE * rate_share(step, steps);
        adam(
            recipe.0.as_flattened_mut(),
            &gradient,
            [&mut means, &mut squares],
            rate,
            step,
        );
    }
    recipe
}

/// ±1 for each number of the recipe that `algorithm` uses, and 0 for the others.
fn random_directions(algorithm: Classical, random: &mut Random) -> Vec<f32> {
    let mut directions = Recipe(std::array::from_fn(|_| {
        std::array::from_fn(|_| if random.random() { 1.0 } else { -1.0 })
    }));
    if algorithm.variance() != VarianceEstimator::Garch {
        directions.0[Recipe::GARCH_ROWS]
            .as_flattened_mut()
            .fill(0.0);
    }
    directions.0.as_flattened().to_vec()
}

/// The power of X̂ − X against that of the speech, down to −25 dB.
fn error_db(mixture: &Mixture, gains: &[f32]) -> f32 {
    let sum = dispatch!(level(), simd => {
        let mut sum = splat(simd, 0.0);
        for at in blocks(gains.len()) {
            let enhanced = load(simd, gains, at) * load(simd, &mixture.noisy_power, at).sqrt();
            let clean = load(simd, &mixture.clean_power, at).sqrt();
            sum += (enhanced - clean) * (enhanced - clean) + enhanced * clean * load(simd, &mixture.phase_error, at) * 2.0;
        }
        sum.reduce_sum()
    });
    10.0 * (sum / (SCORED_FRAMES * NETWORK_BINS) as f32 + 0.003).log10()
}

fn gains(mut chain: Chain, mixture: &Mixture) -> Aligned<f32> {
    let (mut gains, mut frame) = (padded(SCORED_FRAMES * ROW), Frame::new(NETWORK_BINS, false));
    let inputs = mixture
        .noisy_power
        .chunks(ROW)
        .zip(mixture.noise_variance.chunks(ROW));
    for (gains, (power, noise)) in gains.chunks_mut(ROW).zip(inputs) {
        frame.power.copy_from_slice(power);
        chain.process(&frame, noise);
        gains.copy_from_slice(chain.shared_gain(&frame));
    }
    gains
}
