//! Commands as algorithms.

use std::time::Duration;

use crate::support::{Project, assert_holds, number};

fn external(name: &str, script: &str, rest: &str) -> String {
    format!(
        "[[external]]\nname = '{name}'\n\
         command = ['sh', '-c', '{script}', 'sh', '{{input}}', '{{output}}']\n{rest}\n"
    )
}

#[test]
fn each_failure_is_reported_for_its_own_row() {
    let project = Project::new(1);
    let entries = [
        external("copy", r#"cp "$1" "$2""#, ""),
        external("crash", "echo out of luck >&2; exit 3", ""),
        external(
            "hang",
            "(sleep 1; touch survivor) & wait",
            "timeout_s = 0.1",
        ),
        external("cut", r#"head -c 2044 "$1" > "$2""#, ""),
        external("idle", "true", ""),
        "[[external]]\nname = 'absent'\ncommand = ['./absent', '{input}', '{output}']".to_owned(),
    ];
    project.configure(&format!("algorithms = ['noisy']\n{}", entries.concat()));
    assert_holds(
        &project.fail(&["run", "x.toml"]).stderr,
        &["s0/a, crash", "s0/a, hang"],
    );

    let rows = project.scores();
    // The copy has been rounded to 16 bits.
    assert!((number(&rows[1], "segsnr") - number(&rows[0], "segsnr")).abs() < 1e-3);
    let causes = [
        "out of luck",
        "timed out",
        "wrong length",
        "wrote nothing",
        "cannot start",
    ];
    for (row, cause) in rows[2..].iter().zip(causes) {
        assert_eq!(row["segsnr"], "");
        assert_holds(&row["error"], &[cause]);
    }
    std::thread::sleep(Duration::from_millis(1200));
    assert!(!project.path("survivor").exists());
}

#[test]
fn a_stated_delay_is_taken_out() {
    let project = Project::new(1);
    // After the 44 bytes of the header, 320 bytes of zeros make 10 ms.
    let script = r#"{ head -c 44 "$1"; head -c 320 /dev/zero; tail -c +45 "$1"; } > "$2""#;
    let entry = external("late", script, "delay_ms = 10");
    project.configure(&format!("algorithms = ['noisy']\n{entry}"));
    project.succeed(&["run", "x.toml"]);
    let rows = project.scores();
    assert!((number(&rows[1], "segsnr") - number(&rows[0], "segsnr")).abs() < 1e-3);
}

#[test]
fn a_delay_that_is_not_stated_is_found_named_and_taken_out() {
    let project = Project::new(1);
    // 9,600 bytes make 300 ms. The header keeps the length, so the end of a late signal is lost.
    let late = r#"{ head -c 44 "$1"; head -c 9600 /dev/zero; tail -c +45 "$1"; } | head -c $(wc -c < "$1") > "$2""#;
    let early = r#"{ head -c 44 "$1"; tail -c +48045 "$1"; head -c 48000 /dev/zero; } > "$2""#;
    let entries = [
        external("late", late, ""),
        external("misstated", late, "delay_ms = 500"),
        external("early", early, ""),
    ];
    project.configure(&format!("algorithms = ['noisy']\n{}", entries.concat()));
    let stderr = project.succeed(&["run", "x.toml"]).stderr;
    let notes = [
        "`late` is 300 ms late",
        "`misstated` is 300 ms late",
        "`early` is 1500 ms early",
    ];
    assert_holds(&stderr, &notes);
    assert_holds(&project.read("results/x/report.html"), &notes);
    let rows = project.scores();
    for row in &rows[1..] {
        assert!((number(row, "segsnr") - number(&rows[0], "segsnr")).abs() < 1e-3);
    }
}
