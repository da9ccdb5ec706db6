//! What release 0.1.0 read and wrote still opens. Never edit or regenerate `fixtures/0.1.0`.
//!
//! Its `results` are that release's own, on 0.6 s of two bundled sentences or on simulated clutter,
//! less the figures, the page and the other forms of each table.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::support::{Project, assert_holds};

fn with_fixtures() -> Project {
    let project = Project::new(2);
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/0.1.0");
    for entry in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&root).unwrap();
            project.write(name.to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
    }
    project
}

#[test]
#[cfg(feature = "pesq")]
fn its_experiment_files_are_accepted() {
    let project = with_fixtures();
    let timit = crate::support::repository().join("data/timit");
    for folder in ["clean", "noisy"] {
        project.write_wav(
            &format!("pairs/{folder}/a.wav"),
            &crate::support::sentence(0),
        );
    }
    let files = fs::read_dir(project.path("experiments")).unwrap();
    let names: Vec<_> = files.map(|file| file.unwrap().file_name()).collect();
    assert_eq!(names.len(), 16);
    for name in &names {
        let file = format!("experiments/{}", name.display());
        let run = ["run", &file, "--dry-run", "--out=new", "--corpus"];
        match name.to_str().unwrap() {
            "anomaly.toml" => drop(project.succeed(&run[..4])),
            // The lack of images is the last thing to be checked.
            "anomaly-folder.toml" | "anomaly-recordings.toml" => {
                assert_holds(&project.fail(&run[..4]).stderr, &["holds images/"]);
            }
            "pairs.toml" => drop(project.succeed(&[&run[..], &["pairs"]].concat())),
            _ => drop(project.succeed(&[&run[..], &[timit.to_str().unwrap()]].concat())),
        }
    }
}

#[test]
fn its_results_are_redrawn_with_the_same_means() {
    let project = with_fixtures();
    for (kind, table) in [
        ("speech", "segsnr"),
        ("analysis", "successive-correlation"),
        #[cfg(feature = "pesq")]
        ("models", "models"),
        ("anomaly", "detection"),
    ] {
        let table = format!("results/{kind}/tables/{table}.csv");
        let released = project.read(&table);
        fs::remove_file(project.path(&table)).unwrap();
        project.succeed(&["report", &format!("results/{kind}")]);
        assert_eq!(project.read(&table), released);
    }
}

#[test]
fn its_results_are_known_as_their_own_files_and_no_others() {
    let project = with_fixtures();
    project.write("copy.toml", project.read("speech.toml") + "seed = 1");
    let refusal = project.fail(&["run", "copy.toml", "--out=results/speech"]);
    assert_holds(&refusal.stderr, &["Two speakers", "--force"]);
    project.succeed(&["report", "results/speech", "--config=speech.toml"]);
    project.write("speech.toml", project.read("copy.toml"));
    project.succeed(&["run", "speech.toml"]);
}

#[test]
fn its_results_are_known_by_their_settings_in_a_folder_of_any_name() {
    let project = with_fixtures();
    fs::rename(project.path("results/speech"), project.path("moved")).unwrap();
    project.succeed(&["run", "speech.toml", "--out=moved", "--dry-run"]);
}
