//! Mistakes in a file are refused before any work, with the place and the valid choices.

use crate::support::{Project, assert_holds};

#[test]
fn mistakes_are_refused_with_their_place_and_the_choices() {
    let project = Project::new(1);
    let cases: &[(&str, &[&str])] = &[
        ("algoritms = []", &["line 3", "`algorithms`"]),
        ("version = 2", &["line 3", "version 1"]),
        ("kind = 'speach'", &["line 3", "`speech`"]),
        (
            "algorithms = ['garch']",
            &["line 3", "dd-gaussian-lsa", "noisy"],
        ),
        (
            "algorithms = ['garch-gamma-lsa']",
            &["line 3", "gaussian prior", "gamma-mmse"],
        ),
        ("algorithms = []", &["line 3", "empty"]),
        (
            "steered_model = 'x.toml'",
            &["line 3", "not among the algorithms"],
        ),
        (
            "steered_model = 'x.toml'\nalgorithms = ['steered']",
            &["line 3", "not a garchkit model"],
        ),
        ("algorithms = ['noisy', 'noisy']", &["line 3", "repeats"]),
        ("name_prefixes = ['zz']", &["line 3", "no file"]),
        ("[protocol]\noverlapp = 0.5", &["line 4", "`overlap`"]),
        ("[protocol]\noverlap = [0.5, 1.0]", &["line 4", "from 0 to"]),
        ("[protocol]\noverlap = 50", &["line 4", "0.75 means 75%"]),
        (
            "[protocol]\noverlap = 0\nwindow = 'hann'",
            &["line 4", "more overlap"],
        ),
        ("[protocol]\nwindow = 'kaiser'", &["line 4", "`hamming`"]),
        ("[protocol]\nsnr_db = []", &["line 4", "empty"]),
        (
            "[protocol]\nsnr_db = [0, nan]",
            &["line 4", "from -60 to 100"],
        ),
        ("[protocol]\nsnr_db = [5, 5.0]", &["line 4", "repeats"]),
        ("[protocol]\nalpha = 1.5", &["line 4", "792 ms"]),
        (
            "[protocol]\nnoise = 'whyte'",
            &["line 4", "whyte", "white, pink"],
        ),
        (
            "[protocol]\nsubbands = [1, 300]",
            &["line 4", "from 1 to 257"],
        ),
        (
            "[protocol]\nlsd_range_db = -1",
            &["line 4", "from 0 to 150"],
        ),
        ("[protocol]\nsnr_db = 0\n[pairs]", &["line 4", "pairs"]),
        (
            "[report]\nbaseline = 'steered'",
            &["line 4", "noisy, garch-gaussian-lsa"],
        ),
        (
            "[report]\naxes = ['overlap']",
            &["line 4", "not a swept setting"],
        ),
        (
            "[[external]]\nname = 'a'\ncommand = ['sox {input} {output}']",
            &["line 5", "as a list"],
        ),
        (
            "[[external]]\nname = 'noisy'\ncommand = ['cp', '{input}', '{output}']",
            &["line 4"],
        ),
    ];
    for (mistake, parts) in cases {
        project.configure(mistake);
        let stderr = project.fail(&["run", "x.toml"]).stderr;
        assert_holds(&stderr, &["x.toml"]);
        assert_holds(&stderr, parts);
    }
    assert!(!project.path("results").exists());
}

#[test]
fn an_empty_corpus_is_refused() {
    let project = Project::new(0);
    project.write("corpus/notes.txt", "no audio here");
    project.configure("");
    assert_holds(
        &project.fail(&["run", "x.toml"]).stderr,
        &["line 1", "corpus", "no audio"],
    );
    assert!(!project.path("results").exists());
}

#[test]
fn a_vast_grid_is_refused() {
    let project = Project::new(1);
    let list: Vec<u32> = (1..=50).collect();
    project.configure(&format!(
        "[protocol]\nseed = {list:?}\nsnr_db = {list:?}\nsubbands = {list:?}"
    ));
    assert_holds(
        &project.fail(&["run", "x.toml"]).stderr,
        &["125000 conditions", "10000"],
    );
}

#[test]
fn a_file_saved_on_windows_is_read() {
    let project = Project::new(1);
    project.write(
        "x.toml",
        "\u{feff}corpus = 'corpus'\r\nmetrics = ['segsnr']\r\n",
    );
    assert_holds(
        &project.succeed(&["run", "x.toml", "--dry-run"]).stdout,
        &["3 rows"],
    );
}

#[test]
fn results_go_neither_into_the_corpus_nor_over_another_programs() {
    let project = Project::new(1);
    project.configure("");
    let stderr = project
        .fail(&["run", "x.toml", "--out", "corpus/out"])
        .stderr;
    assert_holds(&stderr, &["inside the corpus"]);
    project.write("site/manifest.json", "{}");
    assert_holds(
        &project.fail(&["run", "x.toml", "--out", "site"]).stderr,
        &["cannot replace"],
    );
    assert_eq!(project.read("site/manifest.json"), "{}");
}
