//! The options that steer the enhancer.

use garchkit::audio::{Encoding, Spec, resample};
use garchkit::estimators::{Algorithm, AlignedEnhancer, Options, Start};

use crate::support::*;

with_both_algorithms!(
    the_attenuation_limit_is_how_far_noise_falls,
    a_noise_sample_may_differ_in_rate_and_channels,
);

fn by_library(samples: &[f32], options: &Options, start: Start) -> Vec<f32> {
    AlignedEnhancer::new(RATE_HZ, 1, options, start)
        .unwrap()
        .enhance(samples)
        .unwrap()
}

#[test]
fn every_algorithm_can_be_chosen() {
    let noisy = with_noise(&speech());
    for algorithm in Algorithm::all() {
        let output = enhanced_as(
            &noisy,
            mono(Encoding::Float32),
            &format!("--algorithm {algorithm}"),
        );
        let options = Options {
            algorithm,
            ..Options::default()
        };
        assert!(
            output.samples == by_library(&noisy, &options, Start::Opening),
            "{algorithm}"
        );
    }
}

fn the_attenuation_limit_is_how_far_noise_falls(algorithm: &str) {
    let noise = noise(3 * SECOND, 0.05);
    let output = enhanced(&noise, &format!("--max-attenuation 6 {algorithm}"));
    assert!((5.5..6.1).contains(&(level_db(&noise) - level_db(&output))));
}

#[test]
fn each_start_is_the_librarys() {
    let input = [with_noise(&speech()), noise(SECOND, 0.02)].concat();
    let sample = &input[9 * SECOND / 2..5 * SECOND];
    let scratch = Scratch::new();
    scratch.write("in.wav", &input, mono(Encoding::Float32));
    scratch.write("noise.wav", sample, mono(Encoding::Float32));
    for (option, start) in [
        ("", Start::Opening),
        ("--live", Start::Live),
        ("--noise noise.wav", Start::Noise(sample)),
        ("--noise-range 4.5-5", Start::Noise(sample)),
    ] {
        scratch.succeed(&format!("in.wav out.wav --force {option}"));
        assert!(
            scratch.read("out.wav").samples == by_library(&input, &Options::default(), start),
            "{option}"
        );
    }
}

fn a_noise_sample_may_differ_in_rate_and_channels(algorithm: &str) {
    let (original, scratch) = (noise(44_100, 0.025), Scratch::with_input());
    let sample = resample(&original, 44_100, RATE_HZ).unwrap();
    let wide: Vec<f32> = original.into_iter().flat_map(|x| [x, x]).collect();
    scratch.write("same.wav", &sample, mono(Encoding::Float32));
    scratch.write("wide.flac", &wide, Spec::new(44_100, 2, Encoding::Int24));
    scratch.succeed(&format!("in.wav a.wav --noise same.wav {algorithm}"));
    scratch.succeed(&format!("in.wav b.wav --noise wide.flac {algorithm}"));
    assert!(
        snr_db(
            &scratch.read("a.wav").samples,
            &scratch.read("b.wav").samples
        ) > 30.0
    );
}

#[test]
fn the_plot_shows_a_channel_that_is_alive() {
    let scratch = Scratch::new();
    let stereo: Vec<f32> = with_noise(&speech())
        .into_iter()
        .flat_map(|sample| [0.0, sample])
        .collect();
    scratch.write("in.wav", &stereo, Spec::new(RATE_HZ, 2, Encoding::Int16));
    scratch.succeed("in.wav a.wav --plot plot.svg");
    scratch.succeed("in.wav b.wav --plot plot.PNG");
    let picture = String::from_utf8(scratch.bytes("plot.svg")).unwrap();
    assert!(picture.contains("Before, channel 2") && picture.contains("After, channel 2"));
    assert!(scratch.bytes("plot.PNG").starts_with(b"\x89PNG"));
}

#[test]
fn bad_requests_are_refused_and_write_nothing() {
    let scratch = Scratch::with_input();
    scratch.write("silence.wav", &[0.0; SECOND], mono(Encoding::Int16));
    for (arguments, cause) in [
        (
            "in.wav out.wav --algorithm garch-gamma-lsa",
            "garch-gaussian-lsa",
        ),
        ("in.wav out.wav --max-attenuation -6", "0 or more"),
        ("in.wav out.wav --max-attenuation NaN", "0 or more"),
        ("in.wav out.wav --noise-range 2-1", "a later end"),
        (
            "in.wav out.wav --noise-range 60-61",
            "no audio in the noise range",
        ),
        ("in.wav out.wav --noise silence.wav", "digital silence"),
        ("in.wav out.wav --noise missing.wav", "missing.wav: "),
        (
            "in.wav out.wav --noise in.wav --live",
            "cannot be used with",
        ),
        ("in.wav out.wav --plot plot.gif", "plot.gif"),
        ("in.wav out.wav --threads 0", "--threads"),
        ("in.wav out.wav --format flac", "does not match"),
        ("in.wav out.mp3", "must end in .wav or .flac"),
        ("in.wav missing/out.wav", "cannot write missing/out.wav"),
        ("missing.wav out.wav", "missing.wav: "),
        (". out --plot plot.png", "one recording"),
    ] {
        scratch.fail(arguments, cause);
        assert_eq!(scratch.files(""), ["in.wav", "silence.wav"], "{arguments}");
    }
}
