//! The library, as another program calls it.

use std::sync::{Arc, Mutex};

use garchkit_estimators::parts::speech_variance::decision_directed;
use garchkit_estimators::parts::{SpeechVariancePart, gain};
use garchkit_estimators::{About, Composition};
use garchkit_experiments::{Event, Field, Harness, Source};

use crate::support::{Project, assert_holds, number};

/// Decision-directed estimation under a name that the library does not know.
static TWIN: SpeechVariancePart = SpeechVariancePart {
    about: About {
        id: "twin",
        label: "Twin",
        citation: "",
    },
    ..decision_directed::PART
};

fn with_twin() -> Harness {
    Harness {
        algorithms: vec![Composition::new(&TWIN, &gain::lsa::PART)],
        ..Harness::default()
    }
}

fn source(project: &Project, rest: &str) -> Source {
    project.configure(rest);
    Source::read(project.path("x.toml")).unwrap()
}

#[test]
fn a_run_returns_its_scores_and_problems_and_tells_its_listener() {
    let project = Project::new(2);
    project.write("corpus/s2/a.wav", "no audio");
    let heard = Arc::new(Mutex::new((0, 0, Vec::new())));
    let log = heard.clone();
    let listener = move |event: Event| {
        let (total, done, problems) = &mut *log.lock().unwrap();
        match event {
            Event::Started(count) => *total = count,
            Event::Advanced(count) => *done += count,
            Event::Problem(problem) => problems.push(problem.to_owned()),
            Event::Resumed { .. } | Event::Warning(_) => panic!("{event:?}"),
        }
    };
    let harness = Harness {
        listener: Arc::new(listener),
        ..Harness::default()
    };
    let outcome = harness
        .run(&source(&project, ""), project.path("results/x"))
        .unwrap();
    assert_holds(&outcome.problems.concat(), &["s2/a"]);
    assert_eq!(*heard.lock().unwrap(), (9, 9, outcome.problems));
    assert_eq!(
        outcome.tables,
        project.succeed(&["report", "results/x"]).stdout
    );

    let scores = outcome.scores.unwrap();
    let column = scores
        .columns()
        .iter()
        .position(|name| name == "segsnr")
        .unwrap();
    let returned: Vec<Field> = scores.rows().map(|mut row| row.remove(column)).collect();
    let saved = Vec::from_iter(
        project
            .scores()
            .iter()
            .map(|row| Field::Number(row["segsnr"].parse().ok())),
    );
    assert_eq!(returned, saved);
}

#[test]
fn an_own_part_gets_the_same_oracles_and_any_program_redraws_it() {
    let project = Project::new(2);
    let source = source(
        &project,
        "algorithms = ['dd-gaussian-lsa']\n[protocol]\nalpha = [0.9, 0.98]",
    );
    with_twin().run(&source, project.path("results/x")).unwrap();
    let rows = project.scores();
    assert_eq!(rows.len(), 8);
    for pair in rows.chunks(2) {
        assert_eq!(pair[1]["algorithm"], "twin-gaussian-lsa");
        assert_eq!(pair[1]["presence_source"], "oracle");
        assert_eq!(number(&pair[0], "segsnr"), number(&pair[1], "segsnr"));
    }
    let means = project.read("results/x/tables/segsnr.csv");
    assert_holds(&means, &["Twin"]);
    project.succeed(&["report", "results/x", "--config=x.toml"]);
    assert_eq!(project.read("results/x/tables/segsnr.csv"), means);
}

#[test]
fn shards_with_an_own_part_merge_only_with_it() {
    let project = Project::new(2);
    let (source, out) = (source(&project, ""), project.path("results/x"));
    for part in ["1/2", "2/2"] {
        with_twin()
            .run_shard(&source, &out, part.parse().unwrap())
            .unwrap();
    }
    assert_holds(
        &project.fail(&["merge", "results/x"]).stderr,
        &["twin-gaussian-lsa"],
    );
    assert_eq!(
        with_twin()
            .merge(&out)
            .unwrap()
            .scores
            .unwrap()
            .rows()
            .count(),
        8
    );
}

#[test]
fn an_own_algorithm_needs_an_id_of_its_own() {
    let project = Project::new(1);
    let harness = Harness {
        algorithms: vec![Composition::DD_LSA],
        ..Harness::default()
    };
    let refusal = harness.plan(
        &source(&project, "algorithms = ['noisy']"),
        project.path("out"),
    );
    assert_holds(
        &refusal.unwrap_err().to_string(),
        &["another algorithm has the id"],
    );
}
