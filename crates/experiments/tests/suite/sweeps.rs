//! Lists of settings, and what each setting reaches.

use crate::support::{Project, Row, assert_holds, number, read_csv, sentence};

#[test]
fn a_dry_run_gives_the_size_and_writes_nothing() {
    let project = Project::new(2);
    project.configure("[protocol]\nsnr_db = [0, 5, 10]\nalpha = [0.9, 0.98]");
    let printed = project.succeed(&["run", "x.toml", "--dry-run"]).stdout;
    assert_holds(&printed, &["2 × 6 × 3 = 36 rows, from 24 runs"]);
    assert!(!project.path("results").exists());
}

/// Rows that share a run must be those that a setting cannot change.
#[test]
fn each_setting_gives_in_a_sweep_what_it_gives_alone() {
    let project = Project::new(1);
    project.write_wav("noises/babble.wav", &sentence(5));
    let algorithms = "algorithms = ['noisy', 'oracle-mask', 'garch-gaussian-lsa', 'dd-gamma-mmse', \
                      'dd-gaussian-lsa-fitted-floor', 'blind-garch-gaussian-lsa']";
    let run = |key: &str, value: &str| -> Vec<Row> {
        project.configure(&format!("{algorithms}\n[protocol]\n{key} = {value}"));
        project.succeed(&["run", "x.toml"]);
        project.scores()
    };
    let scores = |rows: &[Row]| {
        rows.iter()
            .map(|row| number(row, "segsnr"))
            .collect::<Vec<_>>()
    };
    for (key, first, second) in [
        ("sample_rate_hz", "16000", "8000"),
        ("segsnr_active_range_db", "20", "40"),
        ("window", "'hamming'", "'hann'"),
        ("frame_samples", "512", "400"),
        ("overlap", "0.5", "0.75"),
        ("presence_range_db", "50", "40"),
        ("innovation_lags", "1", "3"),
        ("subbands", "1", "4"),
        ("segment_ms", "0", "500"),
        ("fit_likelihood", "'prior'", "'student-t'"),
        ("lambda_min_db", "'fitted'", "-25"),
        ("mu", "'fitted'", "0.5"),
        ("delta", "0", "0.4"),
        ("noise", "'pink'", "'noises'"),
        ("noise", "'white'", "'synthetic-changing'"),
        ("seed", "0", "1"),
        ("presence", "'oracle'", "'blind'"),
        ("noise_variance", "'oracle'", "'blind'"),
        ("parameters", "'oracle'", "'blind'"),
        ("alpha", "0.98", "'100 ms'"),
        ("xi_min_db", "-15", "-5"),
        ("gain_min_db", "-20", "-6"),
    ] {
        let swept = run(key, &format!("[{first}, {second}]"));
        assert_eq!(swept[6][key], second.trim_matches('\''));
        assert!(
            project
                .path(&format!("results/x/figures/segsnr-by-{key}.svg"))
                .exists()
        );
        assert_ne!(scores(&swept[..6]), scores(&swept[6..]), "{key}");
        assert_eq!(scores(&swept[6..]), scores(&run(key, second)), "{key}");
    }
}

#[test]
fn a_time_constant_is_the_same_as_its_weight() {
    let project = Project::new(1);
    // −16 ms / ln 0.98
    project.configure("algorithms = ['dd-gaussian-lsa']\n[protocol]\nalpha = [0.98, '791.973 ms']");
    project.succeed(&["run", "x.toml"]);
    let rows = project.scores();
    assert!((number(&rows[0], "segsnr") - number(&rows[1], "segsnr")).abs() < 1e-4);
}

#[test]
fn rows_say_which_oracles_they_had() {
    let project = Project::new(1);
    project.configure(
        "algorithms = ['garch-gaussian-lsa', 'dd-gaussian-lsa', 'blind-dd-gaussian-lsa']\n\
         [protocol]\nnoise_variance = 'blind'",
    );
    let printed = project
        .succeed(&["run", "x.toml"])
        .stdout
        .replace('\n', " ");
    let sources: Vec<String> = (project.scores().iter())
        .map(|row| {
            ["presence", "noise", "parameter"]
                .map(|c| &*row[&format!("{c}_source")])
                .join(" ")
        })
        .collect();
    assert_eq!(
        sources,
        [
            "oracle blind oracle",
            "oracle blind stated",
            "blind blind blind"
        ]
    );
    assert_holds(
        &printed,
        &[
            "presence: oracle; noise variance: blind",
            "no oracle at all",
        ],
    );
}

#[test]
fn a_setting_can_be_averaged_over() {
    let project = Project::new(2);
    project.configure(
        "algorithms = ['noisy']\n[protocol]\nseed = [1, 2, 3]\nsnr_db = [0, 10]\n\
         [report]\naverage_over = ['seed']",
    );
    project.succeed(&["run", "x.toml"]);
    let rows = project.scores();
    let sum: f64 = rows
        .iter()
        .filter(|r| r["snr_db"] == "10")
        .map(|r| number(r, "segsnr"))
        .sum();
    let table = read_csv(project.path("results/x/tables/segsnr.csv"));
    assert_eq!(table.len(), 2);
    assert_eq!(table[1]["Noisy"], format!("{:.2}", sum / 6.0));
}

#[test]
fn a_sweep_that_changes_no_score_is_refused() {
    let project = Project::new(1);
    for (algorithm, sweep) in [
        ("blind-dd-gaussian-lsa", "alpha = [0.9, 0.98]"),
        ("steered", "overlap = [0.5, 0.75]"),
        ("garch-gaussian-lsa", "xi_min_db = [-15, -5]"),
        ("dd-gaussian-lsa", "subbands = [1, 2]"),
        ("dd-gaussian-lsa", "mu = [0.5, 0.9]"),
        ("garch-gaussian-lsa", "degrees_of_freedom = [3, 4]"),
        ("dd-gaussian-lsa", "lsd_range_db = [40, 50]"),
        (
            "garch-gamma-mmse",
            "subbands = [1, 2]\nparameters = 'blind'",
        ),
        (
            "dd-gamma-mmse",
            "gain_min_db = [-9, -6]\npresence = 'blind'",
        ),
    ] {
        project.configure(&format!(
            "algorithms = ['noisy', '{algorithm}']\n[protocol]\n{sweep}"
        ));
        let stderr = project.fail(&["run", "x.toml"]).stderr;
        assert_holds(&stderr, &["line 5", "no algorithm or metric"]);
    }
}

#[test]
fn captions_name_the_algorithms_that_ignore_a_sweep() {
    let project = Project::new(1);
    project.configure(
        "algorithms = ['dd-gaussian-lsa', 'blind-dd-gaussian-lsa']\n\
         [protocol]\nalpha = [0.9, 0.98]",
    );
    project.succeed(&["run", "x.toml"]);
    let page = project.read("results/x/report.html");
    // Under the means, the figure and the statistics.
    let mark = "“α” is ignored by: Decision-directed (blind), Gaussian LSA.";
    assert_eq!(page.matches(mark).count(), 3);
}
