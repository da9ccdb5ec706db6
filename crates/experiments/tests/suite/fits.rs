//! What is fitted to what, and the parameters among the results.

use garchkit_estimators::oracle;
use garchkit_garch_model::spectral::{FitSettings, Fixed, fit_jointly};
use garchkit_stft::{Framing, Window};

use crate::support::{Project, Row, assert_holds, number, read_csv, sentence};

fn fitted(project: &Project, protocol: &str) -> Vec<Row> {
    project.configure(&format!("[protocol]\n{protocol}"));
    project.succeed(&["run", "x.toml"]);
    read_csv(project.path("results/x/fitted-parameters.csv"))
}

/// Speaker `s0` has two sentences, and `s1` one.
fn two_speakers() -> Project {
    let project = Project::new(2);
    project.write_wav("corpus/s0/b.wav", &sentence(2));
    project
}

#[test]
fn a_speakers_utterances_share_the_fit_to_all_of_them() {
    let project = two_speakers();
    let rows = fitted(
        &project,
        "fit_scope = ['utterance', 'speaker']\nsnr_db = [0, 5]",
    );
    let [
        first,
        first_shared,
        second,
        second_shared,
        lone,
        lone_shared,
    ] = &rows[..]
    else {
        panic!("{rows:?}")
    };
    let values = |row| ["lambda_min", "mu_1", "delta_1"].map(|column| number(row, column));
    assert_ne!(values(first), values(second));
    assert_eq!(values(first_shared), values(second_shared));
    assert_eq!(values(lone), values(lone_shared));
    assert_eq!(second["last_frame"], second_shared["last_frame"]);

    let framing = Framing::new(Window::Hamming, 512, 256).unwrap();
    let spectra = [0, 2].map(|index| framing.analyze(&sentence(index)));
    let masks = spectra
        .each_ref()
        .map(|it| oracle::presence(it.view(), 50.0));
    let views = [0, 1].map(|index| (spectra[index].view(), masks[index].view()));
    let joint = fit_jointly(&views, &FitSettings::default(), &Fixed::default()).unwrap();
    assert_eq!(
        values(first_shared)[0],
        joint.regions[0].parameters.lambda_min
    );

    let table = read_csv(project.path("results/x/tables/parameters.csv"));
    let column = table[0]
        .keys()
        .find(|name| name.contains('μ') && name.contains("Median"));
    let mut mus = [first, second, lone].map(|row| number(row, "mu_1"));
    mus.sort_by(f64::total_cmp);
    assert_eq!(table.len(), 2);
    assert_eq!(table[0][column.unwrap()], format!("{:.3}", mus[1]));
}

#[test]
fn shards_that_split_a_speaker_give_the_same_bytes() {
    let project = two_speakers();
    fitted(
        &project,
        "fit_scope = 'speaker'\nnoise = 'corpus-babble'\nsubbands = 2",
    );
    for part in ["2/2", "1/2"] {
        project.succeed(&["run", "x.toml", "--out=parts", "--shard", part]);
    }
    project.succeed(&["merge", "parts"]);
    for name in ["scores.csv", "fitted-parameters.csv"] {
        assert_eq!(
            project.read(&format!("parts/{name}")),
            project.read(&format!("results/x/{name}"))
        );
    }
}

#[test]
fn fixing_the_parameters_at_their_fitted_values_changes_no_score() {
    let project = Project::new(1);
    let student = "fit_likelihood = 'student-t'";
    let free = fitted(&project, student).remove(0);
    let score = number(&project.scores()[1], "segsnr");
    let fixed = format!(
        "{student}\nlambda_min_db = {}\nmu = {}\ndelta = {}\ndegrees_of_freedom = {}",
        free["lambda_min_over_peak_db"], free["mu_1"], free["delta_1"], free["nu"]
    );
    let row = fitted(&project, &fixed).remove(0);
    assert!((number(&row, "lambda_min") / number(&free, "lambda_min") - 1.0).abs() < 1e-5);
    assert!((number(&project.scores()[1], "segsnr") - score).abs() < 1e-3);

    let row = fitted(
        &project,
        &format!("{student}\nmu = 0.5\ndegrees_of_freedom = 8"),
    )
    .remove(0);
    assert_eq!(
        [&row["mu_1"], &row["nu"], &row["converged"]],
        ["0.5", "8", "true"]
    );
    assert_ne!(row["delta_1"], free["delta_1"]);
}

#[test]
fn a_run_that_fits_nothing_leaves_no_parameters() {
    let project = Project::new(1);
    assert_eq!(fitted(&project, "").len(), 1);
    project.configure("[protocol]\nparameters = 'blind'");
    project.succeed(&["run", "x.toml"]);
    assert!(!project.path("results/x/fitted-parameters.csv").exists());
}

#[test]
fn impossible_fits_are_refused() {
    let project = Project::new(1);
    for (protocol, cause) in [
        ("delta = [0, 0.5]\nmu = 0.6", "sum at most 1"),
        ("mu = 0.5\ninnovation_lags = 2", "one innovation lag"),
        ("delta = 0\nvariance_lags = 0", "one variance lag"),
        ("mu = 'free'", "a number or \"fitted\""),
        ("mu = nan", "a number or \"fitted\""),
        ("lambda_min_db = 35", "from -150 to 0"),
        ("degrees_of_freedom = 2", "from 2.05"),
        ("fit_scope = 'speaker'\nsegment_ms = 500", "segment_ms = 0"),
    ] {
        project.configure(&format!("[protocol]\n{protocol}"));
        assert_holds(&project.fail(&["run", "x.toml"]).stderr, &["line 4", cause]);
    }
}

#[test]
fn the_student_t_gain_takes_the_fitted_nu_unless_one_is_given() {
    let project = Project::new(1);
    let scores = |protocol: &str| -> Vec<f64> {
        project.configure(&format!(
            "algorithms = ['garch-student-t-mmse', 'dd-student-t-mmse']\n[protocol]\n{protocol}"
        ));
        project.succeed(&["run", "x.toml"]);
        Vec::from_iter(project.scores().iter().map(|row| number(row, "segsnr")))
    };
    let default = scores("");
    let nu = &read_csv(project.path("results/x/fitted-parameters.csv"))[0]["nu"];
    let given = scores(&format!("degrees_of_freedom = [{nu}, 3]"));
    assert!((given[0] - default[0]).abs() < 1e-3);
    assert_ne!(given[1], default[1]);
    assert_eq!(given[3], default[1]);
}
