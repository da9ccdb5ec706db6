//! Threads, shards and resumption never change a score.

use crate::support::{Project, assert_holds, sentence};

const SWEEP: &str = "[protocol]\nsnr_db = [0, 10]\n[audio]\nutterances = 2";

fn shard(part: &str) -> [&str; 6] {
    ["run", "x.toml", "--out", "parts", "--shard", part]
}

#[test]
fn threads_and_shards_give_the_same_bytes() {
    let project = Project::new(5);
    project.configure(SWEEP);
    project.succeed(&["run", "x.toml", "--out", "one", "--threads", "1"]);
    project.succeed(&["run", "x.toml", "--out", "two", "--threads", "2"]);
    let children = ["3/3", "1/3", "2/3"].map(|part| project.command(&shard(part)).spawn().unwrap());
    assert!(children.map(|mut child| child.wait().unwrap().success()) == [true; 3]);
    project.succeed(&["merge", "parts"]);
    for name in ["scores.csv", "report.html", "manifest.json"] {
        let [one, two, parts] =
            ["one", "two", "parts"].map(|d| project.read(&format!("{d}/{name}")));
        assert!(one == two && one == parts, "{name}");
    }
}

#[test]
fn more_shards_than_utterances_merge() {
    let project = Project::new(1);
    project.configure("");
    project.succeed(&shard("1/2"));
    project.succeed(&shard("2/2"));
    project.succeed(&["merge", "parts"]);
    assert_eq!(project.read("parts/scores.csv").lines().count(), 1 + 3);
}

#[test]
fn merge_names_missing_and_stale_shards() {
    let project = Project::new(3);
    project.configure("");
    assert_holds(&project.fail(&["merge", "parts"]).stderr, &["no shards"]);
    project.succeed(&shard("1/3"));
    project.write_wav("corpus/s0/a.wav", &sentence(9));
    project.succeed(&shard("3/3"));
    let stderr = project.fail(&["merge", "parts"]).stderr;
    assert_holds(
        &stderr,
        &[
            "shard 1/3 has another config, corpus",
            "shard 2/3 is missing",
        ],
    );
    assert!(!project.path("parts/scores.csv").exists());
}

#[test]
fn shards_of_different_builds_merge_only_by_force() {
    let project = Project::new(2);
    project.configure("");
    project.succeed(&shard("1/2"));
    project.succeed(&shard("2/2"));
    let (journal, key) = (
        "parts/.work/shard-1-of-2/journal.jsonl",
        r#""program_hash":""#,
    );
    project.write(
        journal,
        project.read(journal).replace(key, &format!("{key}0")),
    );
    assert_holds(
        &project.fail(&["merge", "parts"]).stderr,
        &["another build"],
    );
    project.succeed(&["merge", "parts", "--force"]);
}

#[test]
fn rows_of_another_config_or_corpus_are_not_resumed() {
    let project = Project::new(2);
    let resumes = || project.succeed(&shard("1/1")).stderr.contains("Resuming");
    project.configure("");
    assert!(!resumes());
    project.configure("report.note = 'no bearing on scores'");
    assert!(resumes());
    project.configure("protocol.gain_min_db = -10");
    assert!(!resumes());
    project.write_wav("corpus/s0/a.wav", &sentence(9));
    assert!(!resumes());
}

#[cfg(unix)]
#[test]
fn a_killed_run_resumes_to_the_same_bytes() {
    let project = Project::new(4);
    // While the file `fuse` exists, the fifth call of this command kills the run that called it.
    let script = r#"echo >> calls; if [ -e fuse ] && [ $(wc -l < calls) -eq 5 ];
        then kill -KILL $PPID; else cp "$1" "$2"; fi"#;
    project.configure(&format!(
        "{SWEEP}\n[[external]]\nname = 'copy'\n\
         command = ['sh', '-c', '''{script}''', 'sh', '{{input}}', '{{output}}']"
    ));
    project.write("fuse", "");
    let arguments = ["run", "x.toml", "--out", "resumed", "--threads", "1"];
    assert_eq!(project.command(&arguments).status().unwrap().code(), None);
    let journal = "resumed/.work/shard-1-of-1/journal.jsonl";
    project.write(journal, project.read(journal) + r#"{"index":2,"utter"#);
    assert_holds(
        &project.fail(&["merge", "resumed"]).stderr,
        &["unfinished: 2 of 4"],
    );

    assert_holds(&project.succeed(&arguments).stderr, &["Resuming: 2 of 4"]);
    assert_eq!(project.read("calls").lines().count(), 5 + 4);
    project.succeed(&["run", "x.toml", "--out", "clean"]);
    for name in ["scores.csv", "report.html"] {
        assert!(project.read(&format!("resumed/{name}")) == project.read(&format!("clean/{name}")));
    }
}
