//! The noises that need no recording.

use std::f32::consts::TAU;

use crate::support::{Project, assert_holds};

#[test]
fn babble_is_of_other_speakers_only() {
    let project = Project::new(0);
    let tone =
        |hz: f32| Vec::from_iter((0..8000).map(|n| 0.5 * (TAU * hz * n as f32 / 16_000.0).sin()));
    project.write_wav("corpus/low/a.wav", &tone(500.0));
    project.configure("algorithms = ['noisy']\n[protocol]\nnoise = 'corpus-babble'");
    assert_holds(
        &project.fail(&["run", "x.toml"]).stderr,
        &["line 5", "only one"],
    );

    project.write_wav("corpus/low/b.wav", &tone(500.0));
    project.write_wav("corpus/other/a.wav", &tone(2000.0));
    project.succeed(&["run", "x.toml"]);
    let [clean, noisy] = ["clean", "1-noisy"].map(|name| {
        let path = project.path(&format!("results/x/audio/1/{name}.wav"));
        garchkit_audio::read(path).unwrap().into_mono()
    });
    let noise: Vec<f32> = noisy.iter().zip(&clean).map(|(y, x)| y - x).collect();
    let energy = |signal: &[f32]| signal.iter().map(|x| x * x).sum::<f32>();
    // Half a period of 500 Hz is two periods of 2 kHz, so this difference keeps the first alone.
    let low = Vec::from_iter(noise.iter().zip(&noise[16..]).map(|(a, b)| a - b));
    assert!(energy(&noise) > 0.3 * energy(&clean));
    assert!(energy(&low) < 1e-5 * energy(&noise));
}

#[test]
fn a_folder_named_babble_is_still_a_folder() {
    let project = Project::new(1);
    project.write_wav("babble/a.wav", &crate::support::sentence(3));
    project.configure("[protocol]\nnoise = 'babble'");
    project.succeed(&["run", "x.toml"]);
    assert_holds(
        &project.read("results/x/manifest.json"),
        &["noise/0/0/a.wav"],
    );
}
