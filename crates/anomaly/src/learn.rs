//! Learning from examples: the working scale, the screen, the ranker and the threshold.
//!
//! The examples are dealt into folds, and each is scored by a screen learned from the other folds.
//! Every choice rests on those scores, so none is flattered by having seen its own targets.

use rayon::prelude::*;

use crate::calibration::Calibration;
use crate::peaks::Peak;
use crate::plane::median;
use crate::ranker::Ranker;
use crate::recipe::{Recipe, Specimens};
use crate::screen::Screen;
use crate::sweep::{Sweep, sweep, to_detection};
use crate::{Detection, Error, Example, Options, Outcome, Raster, Roc};

const FOLDS: usize = 3;
/// A peak this many working pixels outside a box still finds its target.
const PAD: usize = 2;
/// By how much a later, less safe recipe must beat an earlier one.
const SWITCHING_MARGIN: f64 = 0.03;
/// A recipe that trails by this much, on enough targets to tell, is not tried on further folds.
const HOPELESS_GAP: f64 = 0.25;
const TELLING_TARGET_COUNT: usize = 15;

/// What a detector consists of.
pub(crate) struct Parts {
    pub recipe: Recipe,
    pub screen: Box<dyn Screen>,
    pub ranker: Option<Ranker>,
    pub calibration: Calibration,
}

pub(crate) fn without_examples(options: &Options) -> Result<Parts, Error> {
    let recipe = Recipe::without_examples(options);
    Ok(Parts {
        screen: recipe.screen(&Specimens::default())?,
        ranker: None,
        calibration: Calibration::built_in(&recipe),
        recipe,
    })
}

pub(crate) fn from_examples<R: Raster>(
    examples: &[Example<R>],
    options: &Options,
) -> Result<Parts, Error> {
    let sizes: Vec<f32> = (examples.iter().flat_map(|example| &example.targets))
        .filter(|target| !target.is_ignored)
        .map(|target| target.size_px() as f32)
        .collect();
    if sizes.is_empty() {
        return Err(Error::NoTargets);
    }
    let size_px = options
        .target_size_px
        .unwrap_or_else(|| median(sizes).max(1.0).into());
    let folds = deal(examples);

    let mut trials = Vec::new();
    for recipe in Recipe::contenders(options, size_px) {
        trials.extend(Trial::new(recipe, &folds)?);
    }
    for (index, fold) in folds.iter().enumerate() {
        trials
            .iter_mut()
            .try_for_each(|trial| trial.score_fold(index, fold))?;
        let best = trials.iter().map(Trial::merit).fold(0.0, f64::max);
        trials.retain(|trial| {
            trial.target_count() < TELLING_TARGET_COUNT || trial.merit() > best - HOPELESS_GAP
        });
    }
    let winner = trials.into_iter().reduce(|holder, challenger| {
        if challenger.merit() > holder.merit() + SWITCHING_MARGIN {
            challenger
        } else {
            holder
        }
    });
    winner.ok_or(Error::NoTargets)?.finish()
}

/// Deals runs of consecutive examples, which tend to share a recording, into folds. Those with
/// and without targets are dealt apart, so that every fold gets its share of each.
fn deal<R>(examples: &[Example<R>]) -> [Vec<&Example<R>>; FOLDS] {
    let (with_targets, without): (Vec<_>, Vec<_>) = (examples.iter())
        .partition(|example| example.targets.iter().any(|target| !target.is_ignored));
    std::array::from_fn(|fold| {
        let run = |len: usize| fold * len / FOLDS..(fold + 1) * len / FOLDS;
        [
            &with_targets[run(with_targets.len())],
            &without[run(without.len())],
        ]
        .concat()
    })
}

/// The peaks of one example, sorted into hits and false peaks.
struct Scored {
    fold: usize,
    /// For each target, its best peak.
    hits: Vec<Option<Peak>>,
    false_peaks: Vec<Peak>,
    searched_area: f64,
}

impl Scored {
    fn new(fold: usize, sweep: Sweep, example: &Example<impl Raster>, block_px: usize) -> Self {
        let is_on = |peak: &Peak, target: &crate::Target| {
            let Detection { x, y, .. } = to_detection(peak, block_px, example.image.size());
            target.contains(x, y, (PAD * block_px) as f64)
        };
        let (near, false_peaks): (Vec<_>, _) = (sweep.peaks.into_iter())
            .partition(|peak| example.targets.iter().any(|target| is_on(peak, target)));
        let best_on = |target| {
            let hits = near.iter().filter(|peak| is_on(peak, target));
            hits.max_by(|a, b| a.score.total_cmp(&b.score)).cloned()
        };
        Self {
            fold,
            hits: example
                .targets
                .iter()
                .filter(|target| !target.is_ignored)
                .map(best_on)
                .collect(),
            false_peaks,
            searched_area: sweep.searched_area,
        }
    }

    fn outcome(&self, ranker: Option<&Ranker>) -> Outcome {
        let score =
            |peak: &Peak| f64::from(ranker.map_or(peak.score, |ranker| ranker.rescore(peak)));
        Outcome {
            target_scores: self
                .hits
                .iter()
                .map(|hit| hit.as_ref().map(score))
                .collect(),
            false_scores: self.false_peaks.iter().map(score).collect(),
        }
    }
}

/// One recipe, and how it has done so far.
struct Trial {
    recipe: Recipe,
    /// Fold by fold.
    specimens: Vec<Specimens>,
    scored: Vec<Scored>,
}

impl Trial {
    /// `None` if no target can be seen at this recipe's scale.
    fn new<R: Raster>(recipe: Recipe, folds: &[Vec<&Example<R>>]) -> Result<Option<Self>, Error> {
        let cut_fold = |fold: &Vec<&Example<R>>| {
            let parts: Result<Vec<_>, _> = fold
                .par_iter()
                .map(|example| recipe.specimens(example))
                .collect();
            parts.map(|parts| Specimens::pooled(parts.iter()))
        };
        let specimens: Vec<Specimens> = folds.iter().map(cut_fold).collect::<Result<_, _>>()?;
        Ok(
            (!specimens.iter().all(Specimens::is_empty)).then_some(Self {
                recipe,
                specimens,
                scored: Vec::new(),
            }),
        )
    }

    fn score_fold<R: Raster>(
        &mut self,
        fold: usize,
        examples: &[&Example<R>],
    ) -> Result<(), Error> {
        if examples.is_empty() {
            return Ok(());
        }
        let others = self.specimens[..fold]
            .iter()
            .chain(&self.specimens[fold + 1..]);
        let mut specimens = Specimens::pooled(others);
        if specimens.is_empty() {
            // All targets lie in one image: it can only be scored by what it taught.
            specimens = self.specimens[fold].clone();
        }
        let screen = self.recipe.screen(&specimens)?;
        let score = |example: &&Example<R>| {
            let sweep = sweep(&example.image, self.recipe.scale, &*screen, |_| {}, None)?;
            Ok(Scored::new(
                fold,
                sweep,
                example,
                self.recipe.scale.block_px,
            ))
        };
        let scored: Result<Vec<_>, Error> = examples.par_iter().map(score).collect();
        self.scored.extend(scored?);
        Ok(())
    }

    fn target_count(&self) -> usize {
        self.scored.iter().map(|scored| scored.hits.len()).sum()
    }

    /// The mean detection rate from one false alarm for eight targets to four for each.
    fn merit(&self) -> f64 {
        const FALSE_ALARMS_PER_TARGET: [f64; 6] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0];
        let outcomes: Vec<Outcome> = self
            .scored
            .iter()
            .map(|scored| scored.outcome(None))
            .collect();
        let roc = Roc::new(&outcomes);
        let targets_per_image = self.target_count() as f64 / outcomes.len() as f64;
        let rates =
            FALSE_ALARMS_PER_TARGET.map(|share| roc.detection_rate(share * targets_per_image));
        rates.iter().sum::<f64>() / rates.len() as f64
    }

    fn ranker(&self, left_out: Option<usize>) -> Result<Option<Ranker>, Error> {
        let used = || {
            self.scored
                .iter()
                .filter(|scored| Some(scored.fold) != left_out)
        };
        let hits: Vec<&Peak> = used()
            .flat_map(|scored| scored.hits.iter().flatten())
            .collect();
        let false_peaks: Vec<&Peak> = used().flat_map(|scored| &scored.false_peaks).collect();
        Ranker::learn(&hits, &false_peaks)
    }

    fn finish(self) -> Result<Parts, Error> {
        let fold_rankers: Vec<_> = (0..FOLDS)
            .into_par_iter()
            .map(|fold| self.ranker(Some(fold)))
            .collect::<Result<_, _>>()?;
        let held_out = |scored: &Scored| scored.outcome(fold_rankers[scored.fold].as_ref());
        let outcomes: Vec<Outcome> = self.scored.iter().map(held_out).collect();
        Ok(Parts {
            screen: self
                .recipe
                .screen(&Specimens::pooled(self.specimens.iter()))?,
            ranker: self.ranker(None)?,
            calibration: Calibration::measured(
                Roc::new(&outcomes).false_scores(),
                self.scored.iter().map(|scored| scored.searched_area).sum(),
            )
            .unwrap_or_else(|| Calibration::built_in(&self.recipe)),
            recipe: self.recipe,
        })
    }
}
