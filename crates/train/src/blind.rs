//! Tunes the recipe of a blind algorithm by gradient descent.
//!
//! The enhancer's own code is what runs, and it needs no derivative. The loss has one, by each gain.
//! So a coefficient is changed a little at all frequencies, and the change of each gain says how the
//! loss moves. A knot bears on the bins near it, so one such run gives the slope at every knot.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, bail};
use garchkit_estimators::{
    Algorithm, Model, OPENING_SECONDS, Options, Recipe,
    bands::BandMatrix,
    named::Request,
    recipe::{Coefficient, KNOTS, MAX_MAGNITUDE, knot_bands},
    steered::NETWORK_BINS,
};
use garchkit_output::{IfExists, StagedFile};
use garchkit_simd::{Aligned, dispatch, level, padded};
use rand::prelude::*;
use rayon::prelude::*;

use crate::{
    data::{Folders, Mixer, Mixture, RATE_HZ, ROW, random},
    loss::{Loss, SCORED_FRAMES, add_squared_error},
    optimiser::{adam, rate_share},
    validation::Validation,
};

const MIXTURES_PER_STEP: u64 = 4;
const PERTURBATION: f32 = 0.01;
/// The loss hardly minds speech that is turned down as a whole, and so simple a gain rule would
/// trade several dB of it for less noise. The plain squared error holds it up.
const ERROR_WEIGHT_PER_DB: f32 = 0.004;

/// Tune the coefficients of a blind algorithm, for `garchkit enhance --model`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    folders: Folders,
    /// The algorithm to tune
    #[arg(short, long, value_name = "ID", default_value = "ms-garch")]
    algorithm: Algorithm,
    /// The JSON file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Go on from this recipe, and not from the hand-set values
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Steps, of four mixtures each
    #[arg(long, default_value_t = 3_000)]
    steps: u32,
    /// The peak learning rate
    #[arg(long, default_value_t = 0.02)]
    rate: f32,
    /// Decides the mixtures
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let Some(parts) = args.algorithm.parts() else {
        bail!("`{}` has no recipe to tune", args.algorithm);
    };
    let start = match &args.from {
        None => Recipe::untuned(parts.composition.speech_variance.about.id),
        Some(path) => (fs::read(path).map_err(anyhow::Error::new))
            .and_then(|json| Ok(Recipe::from_json(&json)?))
            .with_context(|| path.display().to_string())?,
    };
    // An algorithm that takes no recipe, and a file that cannot be written, are refused before the work.
    args.algorithm
        .build(&request(&Model::Recipe(start.clone())))?;
    let mut file = StagedFile::create(
        &args.out,
        if args.force {
            IfExists::Replace
        } else {
            IfExists::Refuse
        },
    )?;

    let split = args.folders.load()?;
    let mixer = Mixer::new(&split.training);
    let tuner = Tuner {
        algorithm: args.algorithm,
        coefficients: parts.composition.coefficients().collect(),
        knot_sums: knot_bands(mixer.grid()).sum(),
        mixer,
    };
    let recipe = tuner.tune(start, args)?;
    std::io::Write::write_all(&mut file, recipe.to_json().as_bytes())?;
    file.commit()?;

    let options = Options {
        algorithm: args.algorithm,
        model: Some(Model::Recipe(recipe)),
        ..Options::default()
    };
    for scores in Validation::new(&split.held_out)?.score(&options)? {
        println!("{scores}");
    }
    Ok(())
}

fn request(model: &Model) -> Request<'_> {
    Request {
        rate_hz: RATE_HZ,
        channels: 1,
        model: Some(model),
    }
}

struct Tuner<'a> {
    algorithm: Algorithm,
    coefficients: Vec<Coefficient>,
    mixer: Mixer<'a>,
    /// From a slope in each bin to one at each knot.
    knot_sums: BandMatrix,
}

impl Tuner<'_> {
    fn tune(&self, mut recipe: Recipe, args: &Args) -> Result<Recipe> {
        let mut values: Vec<[f32; KNOTS]> = self
            .coefficients
            .iter()
            .map(|&it| recipe.knots(it))
            .collect();
        let [mut means, mut squares] = [0; 2].map(|_| vec![0.0; values.len() * KNOTS]);
        for step in crate::progress_bar(args.steps).wrap_iter(0..args.steps) {
            let slopes = (0..MIXTURES_PER_STEP).into_par_iter().map(|index| {
                let mut random = random(args.seed, u64::from(step) * MIXTURES_PER_STEP + index);
                let mut mixture = Mixture::new();
                self.mixer.mix(&mut random, &mut mixture);
                let change = if random.random() {
                    PERTURBATION
                } else {
                    -PERTURBATION
                };
                self.gradient(&recipe, &mixture, change)
            });
            let slopes: Vec<Vec<f32>> = slopes.collect::<Result<_>>()?;
            let sum = |index| slopes.iter().map(|slopes: &Vec<f32>| slopes[index]).sum();
            let gradient: Vec<f32> = (0..means.len()).map(sum).collect();
            let rate = args.rate * rate_share(step, args.steps);
            adam(
                values.as_flattened_mut(),
                &gradient,
                [&mut means, &mut squares],
                rate,
                step,
            );
            values
                .as_flattened_mut()
                .iter_mut()
                .for_each(|value| *value = value.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE));
            let names = self.coefficients.iter().map(|it| it.name.to_owned());
            recipe
                .coefficients
                .extend(names.zip(values.iter().copied()));
        }
        Ok(recipe)
    }

    /// The derivative of the loss by each coefficient at each knot, by a step of `change`.
    fn gradient(&self, recipe: &Recipe, mixture: &Mixture, change: f32) -> Result<Vec<f32>> {
        let (gains, mut loss) = (self.gains(recipe.clone(), mixture)?, Loss::new());
        loss.evaluate(mixture, &gains);
        add_squared_error(mixture, &gains, ERROR_WEIGHT_PER_DB, &mut loss.gradient);

        let mut gradient = Vec::new();
        for &coefficient in &self.coefficients {
            let mut changed = recipe.clone();
            let knots = recipe.knots(coefficient).map(|value| value + change);
            changed
                .coefficients
                .insert(coefficient.name.to_owned(), knots);
            let changed = self.gains(changed, mixture)?;

            let (mut in_bins, mut at_knots) = (padded(ROW), padded(KNOTS));
            dispatch!(level(), simd => {
                for ((new, old), slopes) in changed.chunks(ROW).zip(gains.chunks(ROW)).zip(loss.gradient.chunks(ROW)) {
                    for ((sum, slope), (new, old)) in in_bins.iter_mut().zip(slopes).zip(new.iter().zip(old)) {
                        *sum += slope * (new - old) / change;
                    }
                }
                self.knot_sums.apply(simd, &in_bins, &mut at_knots);
            });
            if coefficient.is_broadband {
                let total = at_knots.iter().sum();
                at_knots.fill(total);
            }
            gradient.extend(&at_knots[..KNOTS]);
        }
        Ok(gradient)
    }

    /// |X̂|/|Y|, as frames × [`ROW`].
    fn gains(&self, recipe: Recipe, mixture: &Mixture) -> Result<Aligned<f32>> {
        let mut enhancer = self.algorithm.build(&request(&Model::Recipe(recipe)))?;
        if mixture.is_primed {
            let frames = (OPENING_SECONDS / self.mixer.grid().hop_seconds) as usize;
            enhancer.prime(&mixture.noisy[..frames * NETWORK_BINS]);
        }
        let (mut gains, mut speech) = (padded(SCORED_FRAMES * ROW), Vec::new());
        let frames = mixture
            .noisy
            .chunks(NETWORK_BINS)
            .zip(mixture.noisy_power.chunks(ROW));
        for (gains, (noisy, power)) in gains.chunks_mut(ROW).zip(frames) {
            noisy.clone_into(&mut speech);
            enhancer.process(noisy, &mut speech, 0.0);
            dispatch!(level(), _simd => for (gain, (x, power)) in gains.iter_mut().zip(speech.iter().zip(power)) {
                *gain = (x.norm_sqr() / (power + f32::MIN_POSITIVE)).sqrt();
            });
        }
        Ok(gains)
    }
}
