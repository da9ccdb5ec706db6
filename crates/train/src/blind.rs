//! Tunes the blind recipe by an evolution strategy.
//!
//! The recipe has 96 numbers, few enough to estimate the gradient from pairs of opposite random
//! changes. So the enhancer's own code is what runs, and it needs no derivative.

use std::{fmt::Write, path::PathBuf};

use anyhow::Result;
use garchkit_estimators::{
    Classical,
    training::{Chain, Frame, NETWORK_BINS, Recipe},
};
use garchkit_simd::padded;
use rand::prelude::*;
use rayon::prelude::*;

use crate::{
    data::{Folders, Mixer, Mixture, ROW, random},
    loss::{Loss, SCORED_FRAMES},
    optimiser::{adam, rate_share},
};

/// Hand-set values for each row of the recipe, from which tuning starts.
const START: [f32; 16] = [
    0.2, -1.2, 0.6, -2.0, -2.0, -3.4, 2.2, 2.2, -1.7, 0.3, 0.7, 0.8, 0.0, 0.0, 0.0, 0.0,
];
const PAIRS_PER_STEP: u64 = 16;
const PERTURBATION: f32 = 0.03;
const PEAK_RATE: f32 = 0.02;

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
    let progress = crate::progress_bar(steps);
    for step in progress.wrap_iter(0..steps) {
        let estimates: Vec<Vec<f32>> = (workspaces.par_iter_mut().enumerate())
            .map(|(pair, (mixture, loss))| {
                let mut random = random(seed, u64::from(step) * PAIRS_PER_STEP + pair as u64);
                mixer.mix(&mut random, mixture);
                let change: Vec<f32> = (0..len)
                    .map(|_| {
                        if random.random() {
                            PERTURBATION
                        } else {
                            -PERTURBATION
                        }
                    })
                    .collect();
                let [up, down] = [1.0, -1.0].map(|sign| {
                    let mut changed = recipe.clone();
                    changed
                        .0
                        .as_flattened_mut()
                        .iter_mut()
                        .zip(&change)
                        .for_each(|(value, by)| *value += sign * by);
                    loss.evaluate(
                        mixture,
                        &gains(Chain::blind(algorithm, mixer.grid(), &changed), mixture),
                    )
                });
                change.iter().map(|by| (up - down) / (2.0 * by)).collect()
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

fn gains(mut chain: Chain, mixture: &Mixture) -> garchkit_simd::Aligned<f32> {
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
