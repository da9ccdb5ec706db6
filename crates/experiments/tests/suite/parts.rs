//! Every part and every named algorithm, from TOML to the captions.

use garchkit_estimators::parts::{noise, presence};
use garchkit_estimators::{Algorithm, Recipe};

use crate::support::{Project, assert_holds, number};

#[test]
fn every_algorithm_runs_told_and_blind() {
    let project = Project::new(1);
    let mut ids = Vec::from_iter(Algorithm::all().map(|algorithm| algorithm.to_string()));
    ids.extend(
        [
            "blind-dd-gaussian-lsa+gerkmann-hendriks+everywhere",
            "dd-gaussian-lsa+everywhere-fitted-floor",
        ]
        .map(String::from),
    );
    project.configure(&format!(
        "algorithms = {ids:?}\n[protocol]\nparameters = ['oracle', 'blind']"
    ));
    project.succeed(&["run", "x.toml"]);
    let rows = project.scores();
    assert_eq!(rows.len(), 2 * ids.len());
    for (row, id) in rows.iter().zip(ids.iter().cycle()) {
        assert_eq!(row["algorithm"], *id);
        assert!(number(row, "segsnr").is_finite());
    }
    let kept = std::fs::read_dir(project.path("results/x/audio/1")).unwrap();
    assert_eq!(kept.count(), 1 + ids.len());
}

#[test]
fn a_part_is_the_same_in_the_protocol_as_in_an_id() {
    let project = Project::new(1);
    let noises = (noise::ALL.iter().filter(|it| !it.is_oracle))
        .map(|it| ("noise_variance", "noise", it.about.id));
    let presences = (presence::ALL.iter().filter(|it| !it.is_oracle))
        .map(|it| ("presence", "presence", it.about.id));
    for (key, column, id) in noises.chain(presences) {
        project.configure(&format!(
            "algorithms = ['dd-gaussian-lsa', 'dd-gaussian-lsa+{id}']\n[protocol]\n{key} = ['oracle', '{id}']"
        ));
        project.succeed(&["run", "x.toml"]);
        let rows = project.scores();
        let sources = Vec::from_iter(rows.iter().map(|row| &row[&format!("{column}_source")]));
        assert_eq!(sources, ["oracle", id, id, id]);
        assert_ne!(rows[0]["segsnr"], rows[1]["segsnr"]);
        assert!(
            rows[1..]
                .iter()
                .all(|row| row["segsnr"] == rows[1]["segsnr"])
        );
        assert_holds(
            &project.read("results/x/report.html"),
            &["is its own, and blind"],
        );
    }
}

#[test]
fn a_blind_algorithm_takes_a_users_recipe() {
    let project = Project::new(1);
    let with_model = |algorithm: &str, recipe: &Recipe| {
        project.write("mine.json", recipe.to_json());
        project.configure(&format!(
            "algorithms = ['{algorithm}']\nmodels.{algorithm} = 'mine.json'"
        ));
    };
    let score = || {
        project.succeed(&["run", "x.toml"]);
        number(&project.scores()[0], "segsnr")
    };
    project.configure("algorithms = ['ms-garch']");
    let shipped = score();
    let parts = "ms-garch".parse::<Algorithm>().unwrap().parts().unwrap();
    let mut recipe = parts.composition.tuned_recipe();
    with_model("ms-garch", &recipe);
    assert_eq!(score(), shipped);
    recipe
        .coefficients
        .values_mut()
        .for_each(|knots| *knots = knots.map(|knot| 0.5 * knot));
    with_model("ms-garch", &recipe);
    assert_ne!(score(), shipped);
    assert_holds(
        &project.read("results/x/report.html"),
        &["runs the model mine.json"],
    );

    for (algorithm, cause) in [
        ("steered", "ms-garch"),
        ("garch-gaussian-lsa", "only a named"),
    ] {
        with_model(algorithm, &recipe);
        assert_holds(&project.fail(&["run", "x.toml"]).stderr, &["line 4", cause]);
    }
}

#[test]
fn an_external_command_may_keep_a_name_that_is_now_built_in() {
    let project = Project::new(1);
    let external = "[[external]]\nname = 'ms-garch'\ncommand = ['cp', '{input}', '{output}']";
    project.configure(external);
    project.succeed(&["run", "x.toml", "--dry-run"]);
    project.configure(&format!("algorithms = ['ms-garch']\n{external}"));
    assert_holds(
        &project.fail(&["run", "x.toml"]).stderr,
        &["another algorithm has this name"],
    );
}
