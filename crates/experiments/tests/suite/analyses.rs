//! The `analysis` kind: its findings on the bundled sentences, redrawing, and refusals.

use std::fs;

use crate::support::{Project, Row, assert_holds, number, read_csv, repository, sentence};

/// Runs a shipped file, and returns one of its tables.
fn shipped_table(experiment: &str, table: &str) -> Vec<Row> {
    let project = Project::new(0);
    let file = repository().join(format!("experiments/{experiment}.toml"));
    project.succeed(&["run", file.to_str().unwrap(), "--out", "out"]);
    // pdfLaTeX stops at a symbol that it has not been taught.
    let latex = project.read(&format!("out/tables/{table}.tex"));
    assert!(latex.is_ascii(), "{latex}");
    read_csv(project.path(&format!("out/tables/{table}.csv")))
}

fn configure(project: &Project, rest: &str) {
    project.write(
        "x.toml",
        format!("kind = 'analysis'\ncorpus = 'corpus'\n{rest}"),
    );
}

#[test]
fn garch_keeps_more_of_unvoiced_sounds_given_the_oracles() {
    let rows = shipped_table("phone-classes", "phone-classes");
    let row = |class: &str| rows.iter().find(|row| row["Class"] == class).unwrap();
    let lead = |class, end: &str| number(row(class), &format!("Speech kept (dB) {end}"));
    assert!(lead("Unvoiced fricatives", "Low") > lead("Vowels", "High"));
    assert!(lead("Vowels", "Low") > 0.0);
    assert!(number(row("Weak frames"), "Input SNR (dB)") < number(row("Vowels"), "Input SNR (dB)"));
}

#[test]
fn magnitudes_cluster_and_phases_do_not() {
    let rows = shipped_table("spectral-analysis", "successive-correlation");
    assert_eq!(rows[1]["Quantity"], "Phase, 500 Hz, 50% overlap");
    assert!(number(&rows[0], "Speech Low") > 0.6 && number(&rows[0], "White noise High") < 0.1);
    assert!(number(&rows[1], "Speech High") < 0.1);
}

#[test]
fn the_garch_deviation_takes_away_some_of_the_kurtosis() {
    let rows = shipped_table("priors", "priors");
    let [raw, divided] = [0, 2].map(|row| number(&rows[row], "Kurtosis Pooled"));
    assert!(3.0 < divided && divided < raw / 2.0);
}

#[test]
fn the_printed_weight_gives_the_printed_variance() {
    let rows = shipped_table("decision-weight", "decision-weight");
    let power =
        |row: &Row, of: &str| 10_f64.powf(number(row, &format!("Over the noise (dB) {of}")) / 10.0);
    for pair in rows.windows(2) {
        let (weight, past) = (
            number(&pair[1], "αₜₖ"),
            power(&pair[0], "GARCH").max(10_f64.powf(-1.5)),
        );
        let noisy = power(&pair[1], "Noisy");
        let expected = weight * past + (1.0 - weight) * (noisy - 1.0);
        // The table rounds levels to 0.1 dB and the weight to 0.001.
        let rounding = 0.03 * expected + 0.001 * (past + noisy + 1.0);
        assert!(
            (power(&pair[1], "GARCH") - expected).abs() < rounding,
            "{pair:?}"
        );
    }
    assert!(rows.iter().any(|row| number(row, "αₜₖ") < 0.1));
}

#[test]
fn the_example_has_the_grids_scores_and_redraws_without_the_corpus() {
    let project = Project::new(1);
    project.configure("");
    project.succeed(&["run", "x.toml"]);
    let grid = project.scores();
    let garch = grid
        .iter()
        .find(|row| row["algorithm"] == "garch-gaussian-lsa")
        .unwrap();

    configure(
        &project,
        "[example]\nmetrics = ['segsnr']\n[priors]\n[spectral]\n[decision_weight]",
    );
    project.succeed(&["run", "x.toml", "--out", "out"]);
    let shown = number(
        &read_csv(project.path("out/tables/example.csv"))[2],
        "SegSNR, active frames (dB)",
    );
    assert!((shown - number(garch, "segsnr")).abs() < 0.006);

    let page = project.read("out/report.html");
    assert_eq!(page.matches("<audio").count(), 4);
    fs::remove_dir_all(project.path("corpus")).unwrap();
    fs::remove_file(project.path("out/report.html")).unwrap();
    project.succeed(&["report", "out"]);
    assert!(project.read("out/report.html") == page);
}

#[test]
fn bad_utterances_are_named_and_the_rest_are_analysed() {
    let project = Project::new(3);
    project.write_wav("corpus/s3/silent.wav", &[0.0; 8000]);
    project.write("corpus/s0/a.PHN", "0 8000 h#\n8000 20000 aa\n");
    project.write("corpus/s1/a.phn", "0 8000\n");
    configure(&project, "[phone_classes]");
    let stderr = project.fail(&["run", "x.toml"]).stderr;
    assert_holds(
        &stderr,
        &[
            "a.phn: line 1",
            "s2/a: it has no .phn file",
            "s3/silent: it is silent",
        ],
    );
    let rows = read_csv(project.path("results/x/tables/phone-classes.csv"));
    // Frame centres are 256 samples apart, and 47 of them lie from sample 8,000 to 20,000.
    assert_eq!((&*rows[0]["Frames"], &*rows[1]["Frames"]), ("47", "0"));
}

#[test]
fn the_noise_is_hashed_and_results_stay_out_of_the_corpus() {
    let project = Project::new(1);
    project.write_wav("street.wav", &sentence(3));
    configure(&project, "protocol.noise = 'street.wav'\n[decision_weight]");
    project.succeed(&["run", "x.toml"]);
    assert_holds(
        &project.read("results/x/manifest.json"),
        &["noise/0/street.wav"],
    );
    let refusal = project.fail(&["run", "x.toml", "--out", "corpus/out"]);
    assert_holds(&refusal.stderr, &["inside the corpus"]);
}

#[test]
fn impossible_settings_are_refused_before_any_work() {
    let project = Project::new(1);
    for (settings, parts) in [
        ("", ["add a table", "[priors]"]),
        ("utterance = 'b'\n[example]", ["utterance", "s0/a"]),
        ("[phone_classes]", ["corpus", ".phn"]),
        ("[spectral]\nscatter_hz = 9000", ["scatter_hz", "8000"]),
        (
            "[protocol]\nwindow = 'hann'\n[spectral]",
            ["overlaps", "hann"],
        ),
        ("[priors]\nbin = 3", ["bin", "bins"]),
    ] {
        configure(&project, settings);
        assert_holds(&project.fail(&["run", "x.toml"]).stderr, &parts);
        assert!(!project.path("results/x/report.html").exists());
    }
}
