//! Model files.

use garchkit_estimators::{
    Algorithm, Composition, Error, Model, Options, Recipe, enhance,
    steered::{HiddenSize, Weights},
};
use garchkit_network::{Dense, FileError, NetworkFile};

use crate::signals::{RATE_HZ, level_db, options, speech};

const SHIPPED: &[u8] = include_bytes!("../../weights/steered.gkm");

#[test]
fn the_shipped_file_is_written_back_as_it_is() {
    assert!(Weights::from_bytes(SHIPPED).unwrap().to_bytes() == SHIPPED);
    assert!(SHIPPED.starts_with(b"GARCHKIT\x02\0\0\0") && SHIPPED.len() < 1_000_000);
}

/// The fixture is the first release's model, and the levels are of that release's output.
#[test]
fn a_file_of_version_1_gives_the_samples_that_it_gave() {
    let model = Model::from_bytes(include_bytes!("../fixtures/version-1.gkm")).unwrap();
    let options = Options {
        model: Some(model),
        ..Options::default()
    };
    let output = enhance(&speech(), RATE_HZ, 1, &options).unwrap();
    let levels_db: Vec<f64> = output.chunks(RATE_HZ as usize / 2).map(level_db).collect();
    // Instruction sets round differently, by far less than this.
    for (ours, released) in levels_db.iter().zip([
        -64.101, -32.115, -31.748, -28.684, -33.685, -28.213, -29.811, -32.216, -54.907,
    ]) {
        assert!((ours - released).abs() < 0.02, "{levels_db:?}");
    }
}

#[test]
fn a_cut_damaged_or_foreign_file_is_refused() {
    let changed = |at: usize| {
        let mut bytes = SHIPPED.to_vec();
        bytes[at] ^= 2;
        bytes
    };
    let cases = [
        (Vec::new(), FileError::Foreign),
        (b"RIFF....WAVEfmt ".to_vec(), FileError::Foreign),
        (SHIPPED[..10].to_vec(), FileError::Length),
        (SHIPPED[..5_000].to_vec(), FileError::Length),
        (changed(9), FileError::Version(514)),
        (changed(100_000), FileError::Damaged),
    ];
    for (bytes, expected) in cases {
        assert_eq!(Weights::from_bytes(&bytes).unwrap_err(), expected.into());
    }
}

#[test]
fn a_file_of_version_1_keeps_its_layers_in_version_2() {
    let old = include_bytes!("../fixtures/version-1.gkm");
    let new = Weights::from_bytes(old).unwrap().to_bytes();
    // Without the magic number, the version and the checksum.
    assert!(new[..new.len() - 4].ends_with(&old[12..old.len() - 4]));
    assert!(with_model("steered", &new).unwrap() == with_model("steered", old).unwrap());
}

/// A network of `hidden` units, of which only the first 32 have any weights.
fn padded_network(hidden: usize) -> Vec<u8> {
    let layers = HiddenSize::try_from(hidden)
        .unwrap()
        .layers()
        .map(|(name, shape)| {
            // A unit's place in the network of 32, where gates and the output layer's halves are closer.
            let place =
                |unit: usize| (unit % hidden < 32).then_some(unit / hidden * 32 + unit % hidden);
            let weight = |index: usize| {
                let (input, output) = (index / shape.outputs, index % shape.outputs);
                let input = if name == "encoder" {
                    input
                } else {
                    place(input)?
                };
                let output = if name == "output" {
                    output
                } else {
                    place(output)?
                };
                Some(0.2 * ((input * (output + 3) + output * output) as f32).sin())
            };
            let weights =
                (0..shape.inputs * shape.outputs).map(|index| weight(index).unwrap_or(0.0));
            (
                name,
                Dense::quantise(&weights.collect::<Vec<_>>(), &vec![0.0; shape.outputs]),
            )
        });
    NetworkFile::write(
        "steered",
        &layers.each_ref().map(|(name, layer)| (*name, layer)),
    )
}

#[test]
fn every_hidden_size_runs_and_idle_units_change_no_sample() {
    let smallest = with_model("steered", &padded_network(32)).unwrap();
    let change_db = level_db(&smallest) - level_db(&speech());
    assert!((-30.0..-1.0).contains(&change_db), "{change_db}");
    for hidden in (64..=256).step_by(32) {
        let file = padded_network(hidden);
        assert_eq!(
            Weights::from_bytes(&file).unwrap().hidden_size().get(),
            hidden
        );
        assert!(
            with_model("steered", &file).unwrap() == smallest,
            "{hidden}"
        );
    }
}

#[test]
fn a_hidden_size_past_the_limits_is_refused_with_them() {
    for units in [0, 16, 100, 288] {
        assert!(HiddenSize::try_from(units).is_err(), "{units}");
    }
    let encoder = Dense::quantise(&vec![0.0; 192 * 288], &[0.0; 288]);
    let file = NetworkFile::write("steered", &[("encoder", &encoder)]);
    let message = Model::from_bytes(&file).unwrap_err().to_string();
    assert!(
        message.contains("a multiple of 32 from 32 to 256, not 288"),
        "{message}"
    );
}

fn with_model(id: &str, file: &[u8]) -> Result<Vec<f32>, Error> {
    let model = Some(Model::from_bytes(file).unwrap());
    enhance(
        &speech(),
        RATE_HZ,
        1,
        &Options {
            model,
            ..options(id.parse::<Algorithm>().unwrap())
        },
    )
}

#[test]
fn a_recipe_is_read_back_and_takes_effect() {
    let mut recipe = Composition::DD_LSA.tuned_recipe();
    assert_eq!(
        Recipe::from_json(recipe.to_json().as_bytes()).as_ref(),
        Ok(&recipe)
    );
    let shipped = enhance(&speech(), RATE_HZ, 1, &options(Composition::DD_LSA.into()));
    assert!(with_model("dd-gaussian-lsa", recipe.to_json().as_bytes()) == shipped);
    recipe
        .coefficients
        .insert("presence_bias".into(), [-20.0; _]);
    let muted = with_model("dd-gaussian-lsa", recipe.to_json().as_bytes()).unwrap();
    assert!(level_db(&muted) < level_db(&shipped.unwrap()) - 3.0);
}

#[test]
fn a_model_for_another_algorithm_is_refused() {
    let recipe = Composition::GARCH_LSA.tuned_recipe().to_json();
    for (id, file) in [
        ("dd-gaussian-lsa", SHIPPED),
        ("steered", recipe.as_bytes()),
        ("ms-garch", recipe.as_bytes()),
    ] {
        assert!(
            matches!(with_model(id, file), Err(Error::WrongModel { .. })),
            "{id}"
        );
    }
    let misspelt = recipe.replace("xi_min", "xi_mim");
    let refusal = with_model("garch-gamma-mmse", misspelt.as_bytes()).unwrap_err();
    assert!(refusal.to_string().contains("`xi_mim`"));
}

#[test]
fn a_recipe_that_is_cut_wild_or_newer_is_refused() {
    let recipe = |version, knots| {
        format!(
            r#"{{"version": {version}, "speech_variance": "dd", "coefficients": {{"mu": {knots}}}}}"#
        )
    };
    for (file, cause) in [
        (recipe(2, "[0, 0, 0, 0, 0, 0]"), "version 2"),
        (recipe(1, "[0, 0, 0]"), "length 6"),
        (recipe(1, "[0, 0, 0, 0, 0, 1e9]"), "`mu` must lie within"),
        ("{\"version\"".to_owned(), "EOF"),
    ] {
        let message = Model::from_bytes(file.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
