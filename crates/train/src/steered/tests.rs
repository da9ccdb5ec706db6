use garchkit_estimators::{
    Algorithm, Model, Options, enhance,
    steered::{CONTROL_RANGES, FEATURES, HiddenSize, LAYERS, Network, OUTPUTS},
};
use rand::prelude::*;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

use super::{
    batch::Batch,
    trainer::{Settings, Trainer},
    weights::{LAST, Weights},
};
use crate::data::{Corpus, Mixer, RATE_HZ, mean_square, random};

/// Half the shipped size.
fn hidden() -> HiddenSize {
    HiddenSize::try_from(64).unwrap()
}

/// Weights under which every control of the recursion varies.
fn lively_weights() -> Weights {
    let mut random = random(1, 0);
    let mut weights = Weights::initial(hidden(), &mut random);
    weights
        .layer_mut(LAST)
        .0
        .fill_with(|| random.random_range(-0.1..0.1));
    weights
}

fn batch(mixtures: usize) -> Batch {
    let mut batch = Batch::new(hidden(), mixtures);
    batch.refill(&Mixer::new(&Corpus::tiny()), &mut random(2, 0));
    batch
}

fn settings(steps: u32) -> Settings {
    Settings {
        hidden: hidden(),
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
            .values
            .iter()
            .zip(gradient.values.iter())
            .map(|(d, g)| d * g)
            .sum();
        let step = 2e-3 / slope.abs().max(0.1);
        let [up, down] = [step, -step].map(|step| {
            let mut moved = weights.clone();
            moved
                .values
                .iter_mut()
                .zip(direction.values.iter())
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
    for layer in 0..LAYERS {
        let (mut of_weights, mut of_biases) = (Weights::zeros(hidden()), Weights::zeros(hidden()));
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
        let mut direction = Weights::zeros(hidden());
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
    assert!(resumed.weights.values == unbroken.weights.values);

    let refusal =
        |mut trainer: Trainer, bytes: &[u8]| trainer.resume(bytes).unwrap_err().to_string();
    assert!(
        refusal(Trainer::new(&settings(5), corpus.size()), &checkpoint).contains("other settings")
    );
    assert!(refusal(Trainer::new(&settings(4), [1, 1]), &checkpoint).contains("other recordings"));
    assert!(refusal(fresh(), &checkpoint[..9_999]).contains("cut short"));
}

/// The metadata's fields and the arrays' names and lengths are those of version 1. The arrays
/// hold a pattern, since real ones take 3 MB.
#[test]
fn a_checkpoint_of_version_1_is_resumed() {
    const RECORD: &str = concat!(
        r#"{"settings":{"steps":4,"mixtures":2,"learning_rate":0.01,"weight_decay":0.05,"seed":1,"#,
        r#""no_recursion":false},"corpus_size":[508160,693690],"step":2,"#,
        r#""mean_gradient_length":0.0009865692,"curve":[{"step":2,"training_loss":0.31058127,"#,
        r#""validation":[{"condition":"white","pesq_wb":1.17,"stoi":0.85,"si_sdr_db":5.03}]}]}"#,
    );
    let pattern = |array: usize, index: usize| ((index * 7 + array) % 101) as f32 * 1e-4;
    let names = [
        "weights", "means", "squares", "states.0", "states.1", "states.2", "states.3",
    ];
    let arrays: [Vec<u8>; 7] = std::array::from_fn(|array| {
        let len = if array < 3 { 263_968 } else { 128 };
        (0..len)
            .flat_map(|index| pattern(array, index).to_le_bytes())
            .collect()
    });
    let file = |version: &str| {
        let views = (arrays.iter())
            .map(|bytes| TensorView::new(Dtype::F32, vec![bytes.len() / 4], bytes).unwrap());
        let metadata = [("version", version), ("record", RECORD)]
            .map(|(key, value)| (key.to_owned(), value.to_owned()));
        safetensors::serialize(names.into_iter().zip(views), Some(metadata.into())).unwrap()
    };
    let trainer = |units: usize| {
        let hidden = HiddenSize::try_from(units).unwrap();
        Trainer::new(
            &Settings {
                hidden,
                ..settings(4)
            },
            [508_160, 693_690],
        )
    };

    let mut resumed = trainer(128);
    resumed.resume(&file("1")).unwrap();
    assert_eq!(
        (resumed.step, resumed.curve[0].validation[0].stoi),
        (2, Some(0.85))
    );
    // The last layer's biases end the array of weights.
    assert_eq!(
        resumed.weights.layer(LAST).1[OUTPUTS - 1],
        pattern(0, 263_967)
    );
    let rewritten = resumed.checkpoint().unwrap();
    let rewritten = SafeTensors::deserialize(&rewritten).unwrap();
    for (name, bytes) in names.into_iter().zip(&arrays) {
        assert!(rewritten.tensor(name).unwrap().data() == bytes, "{name}");
    }
    assert!(
        resumed
            .advance(&Mixer::new(&Corpus::tiny()))
            .unwrap()
            .is_finite()
    );

    let refusal = |units, version| {
        trainer(units)
            .resume(&file(version))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(64, "1").contains("other settings"));
    assert!(refusal(128, "3").contains("format version 3"));
}

fn trained(settings: &Settings) -> Weights {
    let corpus = Corpus::tiny();
    let (mixer, mut trainer) = (Mixer::new(&corpus), Trainer::new(settings, corpus.size()));
    for _ in 0..settings.steps {
        trainer.advance(&mixer).unwrap();
    }
    trainer.weights
}

/// Whether the recursion has a weight in the gain.
fn uses_the_recursion(weights: &Weights) -> bool {
    let [.., outputs] = CONTROL_RANGES;
    let (matrix, biases) = weights.layer(LAST);
    let mut rows = matrix.chunks(OUTPUTS).chain([biases]);
    rows.any(|row| row[outputs.clone()].iter().any(|&weight| weight != 0.0))
}

#[test]
fn training_lowers_the_loss_and_gives_a_model_that_removes_noise() {
    let (untrained, weights) = (trained(&settings(0)), trained(&settings(120)));
    let mut batch = batch(4);
    let [before, after] = [&untrained, &weights].map(|weights| batch.differentiate(weights, true));
    assert!(after < 0.85 * before, "from {before} to {after}");
    assert!(uses_the_recursion(&weights));

    // The training sentence in its noise at 0 dB, through a model file and the real enhancer.
    let corpus = Corpus::tiny();
    let (speech, noise) = (&corpus.speech[0].recorded, corpus.noise[0].iter().cycle());
    let noisy: Vec<f32> = speech.iter().zip(noise).map(|(x, d)| x + d).collect();
    let [before, after] = [&untrained, &weights].map(|weights| {
        let model = Model::from_bytes(&weights.quantise().to_bytes()).unwrap();
        let options = Options {
            algorithm: Algorithm::STEERED,
            model: Some(model),
            ..Options::default()
        };
        let enhanced = enhance(&noisy, RATE_HZ, 1, &options).unwrap();
        let errors: Vec<f32> = enhanced.iter().zip(speech).map(|(y, x)| y - x).collect();
        mean_square(&errors)
    });
    assert!(after < 0.5 * before, "from {before} to {after}");
}

#[test]
fn the_control_gives_the_recursion_no_weight() {
    for no_recursion in [false, true] {
        let weights = trained(&Settings {
            no_recursion,
            ..settings(3)
        });
        assert_eq!(uses_the_recursion(&weights), !no_recursion);
    }
}
