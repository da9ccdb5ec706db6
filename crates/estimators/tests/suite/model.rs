//! Model files.

use garchkit_estimators::{Classical, Error, Model, ModelError, Options, enhance};

use crate::signals::{RATE_HZ, level_db, options, speech};

const SHIPPED: &[u8] = include_bytes!("../../weights/steered.gkm");

#[test]
fn the_shipped_file_is_written_back_as_it_is() {
    assert!(Model::from_bytes(SHIPPED).unwrap().to_bytes() == SHIPPED);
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
        (Vec::new(), ModelError::Foreign),
        (b"RIFF....WAVEfmt ".to_vec(), ModelError::Foreign),
        (SHIPPED[..10].to_vec(), ModelError::Length),
        (SHIPPED[..5_000].to_vec(), ModelError::Length),
        (changed(8), ModelError::Version(3)),
        (changed(100_000), ModelError::Damaged),
    ];
    for (bytes, expected) in cases {
        assert_eq!(Model::from_bytes(&bytes).unwrap_err(), expected);
    }
}

#[test]
fn a_model_for_an_algorithm_without_a_network_is_refused() {
    let options = Options {
        model: Some(Model::built_in()),
        ..options(Classical::DD_LSA.into())
    };
    assert_eq!(
        enhance(&[], RATE_HZ, 1, &options),
        Err(Error::ModelUnused(Classical::DD_LSA))
    );
}
