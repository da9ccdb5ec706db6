//! One thread's share of a step: mixtures in, gradient out.

use garchkit_estimators::steered::{
    CONTROL_RANGES, FEATURES, HiddenSize, LOOKAHEAD_FRAMES, OUTPUTS,
};
use rand::prelude::*;

use super::{recursion::Recursion, unrolled::Unrolled, weights::Weights};
use crate::{
    data::{Mixer, Mixture, Random},
    loss::{Loss, SCORED_FRAMES},
};

/// How often a mixture starts from the state that another left. It teaches the network to last
/// through a long stream, and to recover when the scene changes.
const CARRY_CHANCE: f64 = 0.35;

pub struct Batch {
    pub mixtures: Vec<Mixture>,
    pub network: Unrolled,
    recursion: Recursion,
    loss: Loss,
    /// The gradient of the summed loss.
    pub gradient: Weights,
}

impl Batch {
    pub fn new(hidden: HiddenSize, mixtures: usize) -> Self {
        Self {
            mixtures: (0..mixtures).map(|_| Mixture::new()).collect(),
            network: Unrolled::new(hidden, mixtures),
            recursion: Recursion::new(),
            loss: Loss::new(),
            gradient: Weights::zeros(hidden),
        }
    }

    /// Draws new mixtures.
    pub fn refill(&mut self, mixer: &Mixer, random: &mut Random) {
        let count = self.mixtures.len();
        for (index, mixture) in self.mixtures.iter_mut().enumerate() {
            mixer.mix(random, mixture);
            let rows = self
                .network
                .features
                .chunks_mut(FEATURES)
                .skip(index)
                .step_by(count);
            rows.zip(mixture.features.chunks(FEATURES))
                .for_each(|(row, features)| row.copy_from_slice(features));
            if !random.random_bool(CARRY_CHANCE) {
                for states in self.network.initial_states() {
                    let hidden = states.len() / count;
                    states[index * hidden..][..hidden].fill(0.0);
                }
            }
        }
    }

    /// The summed loss, with its gradient left in `self.gradient`. Without `with_recursion`, the
    /// recursion's weight in the gain gets no gradient, and so stays at zero.
    pub fn differentiate(&mut self, weights: &Weights, with_recursion: bool) -> f32 {
        self.network.forward(weights);
        let (count, mut total) = (self.mixtures.len(), 0.0);
        let outputs = &mut self.network.outputs;
        for (index, mixture) in self.mixtures.iter().enumerate() {
            let start = |frame: usize| ((frame + LOOKAHEAD_FRAMES) * count + index) * OUTPUTS;
            for frame in 0..SCORED_FRAMES {
                self.recursion
                    .forward(mixture, frame, &outputs[start(frame)..][..OUTPUTS]);
            }
            total += self.loss.evaluate(mixture, &self.recursion.gains);
            for frame in (0..SCORED_FRAMES).rev() {
                let outputs = &mut outputs[start(frame)..][..OUTPUTS];
                self.recursion
                    .backward(mixture, frame, &self.loss.gradient, outputs);
                if !with_recursion {
                    let [.., recursion_weight] = CONTROL_RANGES;
                    outputs[recursion_weight].fill(0.0);
                }
            }
        }
        outputs[..LOOKAHEAD_FRAMES * count * OUTPUTS].fill(0.0);
        self.network.backward(weights, &mut self.gradient);
        total
    }
}
