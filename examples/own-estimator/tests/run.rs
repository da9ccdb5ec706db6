//! Runs the example as a user does.

use std::process::Command;

#[test]
fn its_estimator_is_scored_beside_the_papers_and_cleans_the_speech() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_own-estimator"));
    let output = command.current_dir(&folder).output().unwrap();
    assert_eq!(String::from_utf8(output.stderr).unwrap(), "");
    let table = String::from_utf8(output.stdout).unwrap();
    for heading in ["GARCH", "Decision-directed", "Smoothed power"] {
        assert!(table.contains(heading), "{table}");
    }

    let scores = folder.path().join("results/own-estimator/scores.csv");
    let scores = std::fs::read_to_string(scores).unwrap();
    let rows: Vec<Vec<&str>> = scores.lines().map(|row| row.split(',').collect()).collect();
    let pesq = rows[0].iter().position(|&name| name == "pesq").unwrap();
    let mean_pesq = |id: &str| {
        let own = rows.iter().filter(|row| row.contains(&id));
        let values: Vec<f64> = own.map(|row| row[pesq].parse().unwrap()).collect();
        assert_eq!(values.len(), 16 * 5);
        values.iter().sum::<f64>() / 80.0
    };
    assert!(mean_pesq("smoothed-gaussian-lsa") > mean_pesq("noisy") + 0.5);
}
