//! The shipped experiments against the published tables and the float64 prototype.

use std::env;
use std::path::Path;

use crate::support::{Project, Row, assert_holds, number, read_csv, repository};

const SNRS_DB: [&str; 5] = ["0", "5", "10", "15", "20"];
const PAPER_ALGORITHMS: [&str; 2] = ["garch-gaussian-lsa", "dd-gaussian-lsa"];
/// The prototype's SegSNR for those two, which `prototype_grid.csv` lacks.
const PROTOTYPE_SEGSNR_DB: [[f64; 5]; 2] = [
    [7.34, 10.89, 14.90, 19.17, 23.32],
    [6.69, 9.58, 12.87, 16.52, 20.54],
];

struct Scores(Vec<Row>);

impl Scores {
    fn mean(&self, snr_db: &str, algorithm: &str, metric: &str) -> f64 {
        let rows = self
            .0
            .iter()
            .filter(|r| r["snr_db"] == snr_db && r["algorithm"] == algorithm);
        let scores: Vec<f64> = rows.map(|row| number(row, metric)).collect();
        scores.iter().sum::<f64>() / scores.len() as f64
    }

    /// Returns the number of cells compared.
    fn assert_near_published(&self, source: &str, tolerance_db: f64) -> usize {
        let mut published = read_csv(repository().join("crates/experiments/published.csv"));
        published.retain(|cell| cell["source"] == source && cell["metric"] != "lsd_active");
        for cell in &published {
            let ours = self.mean(&cell["snr_db"], &cell["algorithm"], &cell["metric"]);
            let tolerance = if cell["metric"] == "pesq" {
                0.2
            } else {
                tolerance_db
            };
            assert!(
                (ours - number(cell, "value")).abs() <= tolerance,
                "{ours} for {cell:?}"
            );
        }
        published.len()
    }

    fn assert_garch_wins(&self) {
        for snr_db in SNRS_DB {
            for (metric, sign) in [("segsnr", 1.0), ("lsd", -1.0), ("pesq", 1.0)] {
                let [garch, dd] = PAPER_ALGORITHMS.map(|id| sign * self.mean(snr_db, id, metric));
                assert!(garch > dd, "{metric} at {snr_db} dB");
            }
        }
    }

    fn assert_priors_rank_as_in_the_slides(&self) {
        let pesq = |id: String| {
            SNRS_DB
                .iter()
                .map(|snr| self.mean(snr, &id, "pesq"))
                .sum::<f64>()
        };
        for prior in ["gamma", "laplacian"] {
            assert!(pesq("garch-gaussian-mmse".into()) > pesq(format!("garch-{prior}-mmse")));
            assert!(pesq("dd-gaussian-mmse".into()) < pesq(format!("dd-{prior}-mmse")));
        }
    }
}

fn run(name: &str, options: &[&str]) -> (Scores, String) {
    let project = Project::new(0);
    let config = repository().join("experiments").join(name);
    let arguments = [&["run", config.to_str().unwrap(), "--out", "out"], options].concat();
    let stdout = project.succeed(&arguments).stdout;
    (Scores(read_csv(project.path("out/scores.csv"))), stdout)
}

#[test]
fn table_1_matches_the_paper() {
    let (scores, printed) = run("table1.toml", &[]);
    assert_eq!(scores.0.len(), 16 * 5 * 3);
    assert_eq!(scores.assert_near_published("paper", 0.8), 30);
    scores.assert_garch_wins();
    let ours = format!("{:.2}", scores.mean("5", "garch-gaussian-lsa", "segsnr"));
    assert_holds(
        &printed,
        &[&ours, "10.78", "oracles", "not the paper's 20 utterances"],
    );
}

#[test]
fn the_eight_algorithms_match_the_slides_and_the_prototype() {
    let (scores, _) = run("eight-algorithms.toml", &[]);
    assert_eq!(scores.0.len(), 16 * 5 * 9);
    assert_eq!(scores.assert_near_published("slides", 0.0), 40);
    scores.assert_priors_rank_as_in_the_slides();

    // The prototype drew other noise, and took PESQ from the ITU's code.
    for cell in read_csv(repository().join("reference/prototype_grid.csv")) {
        for (metric, tolerance) in [("lsd", 0.2), ("lsd_active", 0.2), ("pesq", 0.08)] {
            let ours = scores.mean(&cell["snr_db"], &cell["algorithm"], metric);
            assert!(
                (ours - number(&cell, metric)).abs() <= tolerance,
                "{metric} {ours}, {cell:?}"
            );
        }
    }
    for (algorithm, expected) in PAPER_ALGORITHMS.iter().zip(PROTOTYPE_SEGSNR_DB) {
        for (snr_db, expected) in SNRS_DB.iter().zip(expected) {
            assert!((scores.mean(snr_db, algorithm, "segsnr") - expected).abs() <= 0.3);
        }
    }
}

#[test]
#[ignore = "needs the 160 sentences of the TIMIT sample in $GARCHKIT_TEST_DATA/timit-sample"]
fn the_findings_hold_on_the_whole_timit_sample() {
    let corpus = Path::new(&env::var("GARCHKIT_TEST_DATA").unwrap()).join("timit-sample");
    let (scores, _) = run(
        "eight-algorithms.toml",
        &["--corpus", corpus.to_str().unwrap()],
    );
    assert_eq!(scores.0.len(), 160 * 5 * 9);
    scores.assert_near_published("paper", 0.8);
    scores.assert_near_published("slides", 0.0);
    scores.assert_garch_wins();
    scores.assert_priors_rank_as_in_the_slides();
}
