//! Detection experiments.

use std::io::Cursor;

use garchkit_anomaly::simulate::Scenery;
use garchkit_garch_model::field::{FieldModel, Lag};
use garchkit_imagery::render::write_overlay;

use crate::support::{Project, assert_holds};

const SIMULATION: &str = "kind = 'anomaly'
methods = ['default', 'gmrf']
pad_px = 2
bootstrap_resamples = 100
[simulation]
fields = 10
example_fields = 6
[[simulation.clutter]]
name = '<strong>'
omega = 0.02
arch = 0.25
garch = 0.24
target_norm = 6
";

/// The detection rate of a row of the results, at 0.5 false alarms an image.
fn rate(project: &Project, row: usize) -> f64 {
    let results: serde_json::Value =
        serde_json::from_str(&project.read("results/x/detection.json")).unwrap();
    results["sets"][0]["rows"][row]["detection_rates"][1]["value"]
        .as_f64()
        .unwrap()
}

#[test]
fn a_simulation_draws_its_figures_and_shows_the_gain_of_garch() {
    let project = Project::new(0);
    project.write("x.toml", SIMULATION);
    project.succeed(&["run", "x.toml"]);
    assert!(rate(&project, 0) > 0.85 && rate(&project, 1) < 0.4);
    for figure in ["roc", "field", "tails"] {
        assert!(
            project
                .path(&format!("results/x/figures/{figure}.png"))
                .exists()
        );
    }
    assert_holds(
        &project.read("results/x/report.html"),
        &["&lt;strong&gt;", "40 targets"],
    );
}

/// Six images of four targets each. Those of the first have class 9.
fn labelled_project() -> Project {
    let project = Project::new(0);
    let clutter = FieldModel::isotropic(0.5, 0.05, 0.2, &Lag::AXIAL).unwrap();
    let scenery = Scenery::new(clutter, 64, 12.0).unwrap();
    let mut manifest = String::from("image,dive\n");
    for index in 0..6 {
        let example = scenery.draw(1, index).example;
        let mut png = Cursor::new(Vec::new());
        write_overlay(&mut png, &example.image, &[], 7.0).unwrap();
        project.write(&format!("set/images/{index}.png"), png.into_inner());
        let class = if index == 0 { 9 } else { 0 };
        let label = |(x, y): (f64, f64)| format!("{class} {} {} 0.11 0.11\n", x / 64.0, y / 64.0);
        let labels: String = example
            .targets
            .iter()
            .map(|target| label(target.centre()))
            .collect();
        project.write(&format!("set/labels/{index}.txt"), labels);
        manifest += &format!("{index}.png,{}\n", index / 3);
    }
    project.write("set/manifest.csv", manifest);
    project
}

#[test]
fn a_folder_is_cross_validated_by_its_manifest() {
    let project = labelled_project();
    project.write(
        "x.toml",
        "kind = 'anomaly'\nmethods = ['default']\ngroup_column = 'dive'",
    );
    let output = project.succeed(&["run", "x.toml", "--corpus", "set"]);
    assert_holds(&output.stdout, &["6 images with 24 targets"]);
    assert_eq!(rate(&project, 0), 1.0);

    project.write("x.toml", "kind = 'anomaly'\ngroup_column = 'day'");
    let output = project.fail(&["run", "x.toml", "--corpus", "set"]);
    assert_holds(&output.stderr, &["no column `day`; it has image, dive"]);
}

#[test]
fn a_class_is_ignored_only_if_the_file_says_so() {
    let project = labelled_project();
    for (key, protocol, warns) in [
        ("", "24 targets", true),
        ("ignore_classes = []", "24 targets", false),
        ("ignore_classes = [9]", "20 targets", false),
    ] {
        let text = format!("version = 1\nkind = 'anomaly'\nmethods = ['cfar']\n{key}");
        project.write("x.toml", text);
        let output = project.succeed(&["run", "x.toml", "--corpus", "set"]);
        assert_holds(&output.stdout, &[protocol]);
        assert_eq!(output.stderr.contains("ignore_classes = [9]"), warns);
    }

    // The manifests of garchkit 0.1.0 lack the key.
    let path = "results/x/manifest.json";
    let mut manifest: serde_json::Value = serde_json::from_str(&project.read(path)).unwrap();
    let settings = manifest["config"].as_object_mut().unwrap();
    assert!(settings.remove("ignore_classes").is_some());
    project.write(path, manifest.to_string());
    assert_holds(
        &project.succeed(&["report", "results/x"]).stdout,
        &["20 targets"],
    );
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    let project = Project::new(0);
    for (text, cause) in [
        (SIMULATION.replace("'gmrf'", "'gmfr'"), "`gmrf`"),
        (
            SIMULATION.replace("arch = 0.25", "arch = 0.3"),
            "sum below 1",
        ),
        (
            SIMULATION.replace("fields = 10", "fields = 0"),
            "simulation.fields",
        ),
        ("kind = 'anomaly'".into(), "--corpus"),
    ] {
        project.write("x.toml", text);
        assert_holds(&project.fail(&["run", "x.toml"]).stderr, &[cause]);
    }
}
