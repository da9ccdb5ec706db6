//! `--model`.

use std::fs::File;

use garchkit::estimators::steered::{HiddenSize, Weights};

use crate::support::*;

#[test]
fn the_weights_in_the_file_are_the_ones_used() {
    let scratch = Scratch::with_input();
    let (hidden, zeros) = (HiddenSize::try_from(64).unwrap(), vec![0.0; 1 << 16]);
    let blank = (hidden.layers()).map(|(_, shape)| {
        (
            &zeros[..shape.inputs * shape.outputs],
            &zeros[..shape.outputs],
        )
    });
    scratch.write_bytes("same.gkm", &Weights::built_in().to_bytes());
    scratch.write_bytes("blank.gkm", &Weights::quantise(hidden, blank).to_bytes());
    scratch.succeed("in.wav default.wav");
    scratch.succeed("in.wav same.wav --model same.gkm");
    scratch.succeed("in.wav blank.wav --model blank.gkm");
    assert!(scratch.bytes("same.wav") == scratch.bytes("default.wav"));
    assert!(scratch.bytes("blank.wav") != scratch.bytes("default.wav"));
}

#[test]
fn a_bad_model_is_named_with_its_cause_before_any_work() {
    let scratch = Scratch::with_input();
    let whole = Weights::built_in().to_bytes();
    let mut flipped = whole.clone();
    flipped[5_000] ^= 1;
    scratch.write_bytes("whole.gkm", &whole);
    scratch.write_bytes("cut.gkm", &whole[..1_000]);
    scratch.write_bytes("flipped.gkm", &flipped);
    scratch.write_bytes("huge.gkm", &whole);
    // Where a file can have holes, this one takes no room.
    let huge_len = if cfg!(unix) { 1 << 40 } else { 1 << 24 };
    let huge = File::options().write(true).open(scratch.path("huge.gkm"));
    huge.unwrap().set_len(huge_len).unwrap();

    for (options, cause) in [
        ("missing.gkm", "missing.gkm: "),
        ("in.wav", "in.wav: this is not a garchkit model"),
        ("cut.gkm", "cut.gkm: the model file is cut short"),
        ("flipped.gkm", "flipped.gkm: the model file is damaged"),
        (
            "huge.gkm",
            "huge.gkm: the model file is cut short or has grown",
        ),
        (
            "whole.gkm -a dd-gaussian-lsa",
            "for the `steered` algorithm",
        ),
    ] {
        scratch.fail(&format!(". out --model {options}"), cause);
        assert!(!scratch.path("out").exists(), "{options}");
    }
    let request = "in.wav whole.gkm --model whole.gkm --format wav --force";
    scratch.fail(request, "never replaced");
}
