//! The comparison of spectral models.

use crate::support::{Project, Row, assert_holds, number, sentence};

fn configure(project: &Project, models: &str) {
    project.write(
        "x.toml",
        format!("kind = 'model-order'\ncorpus = 'corpus'\nmodels = [\n{models}\n]"),
    );
}

fn run(project: &Project, models: &str) -> Vec<Row> {
    configure(project, models);
    project.succeed(&["run", "x.toml"]);
    project.scores()
}

#[test]
fn nested_models_fit_better_and_held_out_speech_fits_worse() {
    let rows = run(
        &Project::new(3),
        "{}, {subbands = 4}, {segment_ms = 500}, {likelihood = 'student-t'}",
    );
    assert_eq!(rows.len(), 12);
    for models in rows.chunks(4) {
        let [paper, bands, segments, student] = models else {
            unreachable!()
        };
        for larger in [bands, segments, student] {
            assert!(number(larger, "fitted") > number(paper, "fitted"));
        }
        for held_out in ["held_out_frames", "held_out_utterance"] {
            assert!(number(bands, held_out) < number(bands, "fitted"));
        }
        assert_eq!(number(bands, "parameters"), 12.0);
        assert_ne!(bands["segsnr"], paper["segsnr"]);
        assert_eq!(segments["held_out_utterance"], "");
        assert_ne!(student["segsnr"], "");
    }
}

#[test]
fn a_quieter_copy_predicts_an_utterance_as_well_as_its_own_fit() {
    let project = Project::new(1);
    let quieter: Vec<f32> = sentence(0).iter().map(|sample| 0.01 * sample).collect();
    project.write_wav("corpus/s0/b.wav", &quieter);
    for row in run(&project, "{}") {
        assert!((number(&row, "held_out_utterance") - number(&row, "fitted")).abs() < 1e-4);
    }
}

#[test]
fn impossible_comparisons_are_refused() {
    let project = Project::new(1);
    for (models, parts) in [
        ("{},\n{subbands = 999}", ["line 5", "subband"]),
        ("{likelihood = 'cauchy'}", ["line 4", "student-t"]),
        ("{}, {subbands = 1}", ["models", "repeats"]),
        ("", ["models", "empty"]),
        ("{}", ["corpus", "at least two"]),
    ] {
        configure(&project, models);
        assert_holds(&project.fail(&["run", "x.toml"]).stderr, &parts);
    }
}

/// The comparison fits speech that is scaled to a peak of 1, and must scale λmin back.
#[test]
fn a_model_enhances_as_it_does_in_a_speech_experiment() {
    let project = Project::new(2);
    let models = run(&project, "{}, {likelihood = 'student-t'}");
    project.configure("algorithms = ['garch-gaussian-mmse', 'garch-student-t-mmse']");
    project.succeed(&["run", "x.toml"]);
    let rows = project.scores();
    assert_eq!(rows.len(), models.len());
    for (model, row) in models.iter().zip(rows) {
        assert!((number(model, "segsnr") - number(&row, "segsnr")).abs() < 1e-3);
    }
}
