//! A run replaces its own earlier results, and nothing else without `--force`.

use crate::support::{Project, assert_holds};

const SETTINGS: &str = "metrics = ['segsnr']\nalgorithms = ['noisy']\n";

#[test]
fn another_experiments_results_need_force_and_an_edited_files_do_not() {
    let project = Project::new(1);
    project.write("x.toml", format!("{SETTINGS}corpus = 'corpus'"));
    project.succeed(&["run", "x.toml"]);
    project.configure("title = 'Edited'\nprotocol.snr_db = 0");
    project.succeed(&["run", "./corpus/../x.toml"]);
    let scores = project.read("results/x/scores.csv");

    // It has the same name and title, and so the same folder by default.
    let other = format!("{SETTINGS}title = 'Edited'\ncorpus = '../corpus'");
    project.write("other/x.toml", other);
    for option in ["--threads=1", "--dry-run", "--shard=1/2"] {
        let stderr = project.fail(&["run", "other/x.toml", option]).stderr;
        assert_holds(&stderr, &["another experiment", "Edited", "--force"]);
    }
    assert_eq!(project.read("results/x/scores.csv"), scores);

    project.succeed(&["run", "other/x.toml", "--shard=1/1", "--force"]);
    assert_holds(&project.fail(&["merge", "results/x"]).stderr, &["--force"]);
    project.succeed(&["merge", "results/x", "--force"]);
    assert_eq!(project.scores().len(), 1);
    project.succeed(&["run", "x.toml", "--force"]);
    assert_eq!(project.read("results/x/scores.csv"), scores);
}

#[test]
fn another_experiments_shard_needs_force() {
    let project = Project::new(1);
    project.configure("");
    project.write("y.toml", format!("{SETTINGS}corpus = 'corpus'"));
    project.succeed(&["run", "x.toml", "--out=parts", "--shard=1/2"]);
    let refusal = project.fail(&["run", "y.toml", "--out=parts", "--shard=1/2"]);
    assert_holds(&refusal.stderr, &["unfinished work", "--force"]);
}

#[test]
fn a_file_that_no_manifest_lists_needs_force() {
    for name in ["scores.csv", "report.html", "tables/segsnr.tex"] {
        let project = Project::new(1);
        project.configure("algorithms = ['noisy']");
        let path = format!("mine/{name}");
        project.write(&path, "mine");
        let stderr = project.fail(&["run", "x.toml", "--out=mine"]).stderr;
        assert_holds(&stderr, &[name, "--force"]);
        assert_eq!(project.read(&path), "mine");
        project.succeed(&["run", "x.toml", "--out=mine", "--force"]);
        assert_ne!(project.read(&path), "mine");
    }
}

#[test]
fn the_tables_that_a_repository_keeps_are_redrawn() {
    let project = Project::new(1);
    project.configure("algorithms = ['noisy']");
    project.write("results/x/tables/segsnr.md", "committed");
    project.succeed(&["run", "x.toml"]);
    assert_holds(&project.read("results/x/tables/segsnr.md"), &["SegSNR"]);
}
