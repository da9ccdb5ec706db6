//! Model files.

use garchkit_estimators::{
    Algorithm, Composition, Error, Model, Options, Recipe, enhance,
    steered::{Weights, WeightsError},
};

use crate::signals::{RATE_HZ, level_db, options, speech};

const SHIPPED: &[u8] = include_bytes!("../../weights/steered.gkm");

#[test]
fn the_shipped_file_is_written_back_as_it_is() {
    assert!(Weights::from_bytes(SHIPPED).unwrap().to_bytes() == SHIPPED);
    assert!(SHIPPED.starts_with(b"GARCHKIT\x01\0\0\0") && SHIPPED.len() < 1_000_000);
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
        (Vec::new(), WeightsError::Foreign),
        (b"RIFF....WAVEfmt ".to_vec(), WeightsError::Foreign),
        (SHIPPED[..10].to_vec(), WeightsError::Length),
        (SHIPPED[..5_000].to_vec(), WeightsError::Length),
        (changed(8), WeightsError::Version(3)),
        (changed(100_000), WeightsError::Damaged),
    ];
    for (bytes, expected) in cases {
        assert_eq!(Weights::from_bytes(&bytes).unwrap_err(), expected);
    }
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
