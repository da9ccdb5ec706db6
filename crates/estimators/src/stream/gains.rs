//! From each frame's powers to its gains, with no oracle.

use crate::{
    Algorithm, Error, Model, Options,
    blind::{NoiseTracker, Recipe},
    chain::Chain,
    frame::{Frame, Grid},
    steered::{LOOKAHEAD_FRAMES, Steered},
};

#[derive(Clone)]
enum Estimator {
    Classical(Box<Chain>),
    Steered(Box<Steered>),
}

/// The noise tracker, and the algorithm that it feeds.
#[derive(Clone)]
pub struct BlindGains {
    pub tracker: NoiseTracker,
    estimator: Estimator,
}

impl BlindGains {
    pub fn new(grid: Grid, options: &Options) -> Result<Self, Error> {
        let estimator = match (options.algorithm, &options.model) {
            (Algorithm::Classical(algorithm), None) => Estimator::Classical(Box::new(
                Chain::blind(algorithm, grid, Recipe::tuned(algorithm.variance())),
            )),
            (Algorithm::Classical(algorithm), Some(_)) => {
                return Err(Error::ModelUnused(algorithm));
            }
            (Algorithm::Steered, model) => Estimator::Steered(Box::new(Steered::new(
                grid,
                model.clone().unwrap_or_else(Model::built_in),
            ))),
        };
        Ok(Self {
            tracker: NoiseTracker::new(grid),
            estimator,
        })
    }

    pub fn needs_real_shares(&self) -> bool {
        matches!(&self.estimator, Estimator::Classical(chain) if chain.treats_parts_apart())
    }

    /// How many frames behind the newest the gains are.
    pub fn lookahead_frames(&self) -> usize {
        match self.estimator {
            Estimator::Classical(_) => 0,
            Estimator::Steered(_) => LOOKAHEAD_FRAMES,
        }
    }

    pub fn reset(&mut self) {
        self.tracker.reset();
        match &mut self.estimator {
            Estimator::Classical(chain) => chain.reset(),
            Estimator::Steered(steered) => steered.reset(),
        }
    }

    pub fn prime(&mut self, frame: &Frame) {
        self.tracker.track(frame);
        if let Estimator::Steered(steered) = &mut self.estimator {
            steered.prime(frame, self.tracker.variance());
        }
    }

    /// Digital silence leaves every state as it is, so what follows it is cleaned as if it had
    /// not been there.
    pub fn next(&mut self, frame: &Frame) -> &[f32] {
        self.tracker.track(frame);
        match &mut self.estimator {
            Estimator::Classical(chain) => {
                if !frame.silent {
                    chain.process(frame, self.tracker.variance());
                }
                chain.shared_gain(frame)
            }
            Estimator::Steered(steered) => steered.next(frame, self.tracker.variance()),
        }
    }
}
