use garchkit_estimators::steered::{CONTROL_RANGES, FEATURES, LAYER_SHAPES, Network, OUTPUTS};
use rand::prelude::*;

use super::{
    batch::Batch,
    trainer::{Settings, Trainer},
    weights::{LAST, Weights},
};
use crate::data::{Corpus, Mixer, mean_square, random};

/// Weights under which every control of the recursion varies.
fn lively_weights() -> Weights {
    let mut random = random(1, 0);
    let mut weights = Weights::initial(&mut random);
    weights
        .layer_mut(LAST)
        .0
        .fill_with(|| random.random_range(-0.1..0.1));
    weights
}

fn batch(mixtures: usize) -> Batch {
    let mut batch = Batch::new(mixtures);
    batch.refill(&Mixer::new(&Corpus::tiny()), &mut random(2, 0));
    batch
}

fn settings(steps: u32) -> Settings {
    Settings {
        steps,
        mixtures: 2,
        learning_rate: 0.01,
        weight_decay: 0.05,
        seed: 1,
        no_recursion: false,
    }
}

#[test]
fn the_gradient_matches_finite_differences() {
    let (weights, mut batch, mut random) = (lively_weights(), batch(2), random(3, 0));
    batch.differentiate(&weights, true);
    let gradient = batch.gradient.clone();
    let check = |batch: &mut Batch, direction: &Weights, what: &str| {
        let slope: f32 = direction
            .0
            .iter()
            .zip(gradient.0.iter())
            .map(|(d, g)| d * g)
            .sum();
        let step = 2e-3 / slope.abs().max(0.1);
        let [up, down] = [step, -step].map(|step| {
            let mut moved = weights.clone();
            moved
                .0
                .iter_mut()
                .zip(direction.0.iter())
                .for_each(|(value, d)| *value += step * d);
            batch.differentiate(&moved, true)
        });
        // The loss is an f32 with kinks, so a difference is good to about a per cent.
        let difference = (up - down) / (2.0 * step);
        assert!(
            (difference / slope - 1.0).abs() < 0.02,
            "{what}: {difference} against {slope}"
        );
    };
    // Each direction follows the gradient's signs at random strengths, so that no term cancels.
    let mut along = |direction: &mut [f32], slopes: &[f32], wanted: &dyn Fn(usize) -> bool| {
        let scale = (slopes.len() as f32).sqrt().recip();
        for (_, (d, slope)) in direction
            .iter_mut()
            .zip(slopes)
            .enumerate()
            .filter(|(index, _)| wanted(*index))
        {
            *d = slope.signum() * scale * random.random::<f32>() * 2.0;
        }
    };
    for layer in 0..LAYER_SHAPES.len() {
        let (mut of_weights, mut of_biases) = (Weights::zeros(), Weights::zeros());
        along(
            of_weights.layer_mut(layer).0,
            gradient.layer(layer).0,
            &|_| true,
        );
        check(
            &mut batch,
            &of_weights,
            &format!("the weights of layer {layer}"),
        );
        along(
            of_biases.layer_mut(layer).1,
            gradient.layer(layer).1,
            &|_| true,
        );
        check(
            &mut batch,
            &of_biases,
            &format!("the biases of layer {layer}"),
        );
    }
    for control in CONTROL_RANGES {
        let mut direction = Weights::zeros();
        along(
            direction.layer_mut(LAST).0,
            gradient.layer(LAST).0,
            &|index| control.contains(&(index % OUTPUTS)),
        );
        check(&mut batch, &direction, &format!("outputs {control:?}"));
    }
}

#[test]
fn the_quantised_network_agrees_with_the_trained_one() {
    let (weights, mut batch) = (lively_weights(), batch(1));
    batch.network.forward(&weights);
    let mut network = Network::new(weights.quantise());
    let frames = batch.mixtures[0].features.chunks(FEATURES);
    let inferred: Vec<f32> = frames
        .flat_map(|features| network.step(features).to_vec())
        .collect();
    let errors: Vec<f32> = inferred
        .iter()
        .zip(batch.network.outputs.iter())
        .map(|(a, b)| a - b)
        .collect();
    // Rounding to 255 levels errs by 0.4% of a uniform weight's RMS, in each of four layers in turn.
    let relative_error = (mean_square(&errors) / mean_square(&inferred)).sqrt();
    assert!(relative_error < 0.012, "{relative_error}");
}

#[test]
fn a_resumed_run_ends_exactly_as_an_unbroken_one() {
    let corpus = Corpus::tiny();
    let (mixer, fresh) = (Mixer::new(&corpus), || {
        Trainer::new(&settings(4), corpus.size())
    });
    let two_steps = |trainer: &mut Trainer| [(); 2].map(|()| trainer.advance(&mixer).unwrap());
    let (mut unbroken, mut resumed) = (fresh(), fresh());
    two_steps(&mut unbroken);
    let checkpoint = unbroken.checkpoint().unwrap();
    resumed.resume(&checkpoint).unwrap();
    assert_eq!(two_steps(&mut resumed), two_steps(&mut unbroken));
    assert!(resumed.weights.0 == unbroken.weights.0);

    let refusal =
        |mut trainer: Trainer, bytes: &[u8]| trainer.resume(bytes).unwrap_err().to_string();
    assert!(
        refusal(Trainer::new(&settings(5), corpus.size()), &checkpoint).contains("other settings")
    );
    assert!(refusal(Trainer::new(&settings(4), [1, 1]), &checkpoint).contains("other recordings"));
    assert!(refusal(fresh(), &checkpoint[..9_999]).contains("cut short"));
}

#[test]
fn training_lowers_the_loss_and_the_control_ignores_the_recursion() {
    let (corpus, mut batch) = (Corpus::tiny(), batch(4));
    let mixer = Mixer::new(&corpus);
    let mut trainer = Trainer::new(
        &Settings {
            no_recursion: true,
            ..settings(120)
        },
        corpus.size(),
    );
    let before = batch.differentiate(&trainer.weights, false);
    for _ in 0..120 {
        trainer.advance(&mixer).unwrap();
    }
    let after = batch.differentiate(&trainer.weights, false);
    assert!(after < 0.85 * before, "from {before} to {after}");
    let [.., recursion_weight] = CONTROL_RANGES;
    assert!(
        trainer
            .weights
            .matrix(LAST)
            .rows()
            .into_iter()
            .all(|row| recursion_weight.clone().all(|output| row[output] == 0.0))
    );
}
