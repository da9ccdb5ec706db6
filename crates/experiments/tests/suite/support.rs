//! A scratch folder with a small corpus, and ways to run the command in it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use garchkit_audio::{Container, Encoding, Spec};
use tempfile::TempDir;

pub type Row = HashMap<String, String>;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// One of the bundled sentences.
pub fn sentence(index: usize) -> Vec<f32> {
    let corpus = garchkit_audio::scan_corpus(repository().join("data/timit")).unwrap();
    garchkit_audio::read(&corpus[index].path)
        .unwrap()
        .into_mono()
}

pub fn read_csv(path: impl AsRef<Path>) -> Vec<Row> {
    csv::Reader::from_path(path)
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

pub fn number(row: &Row, column: &str) -> f64 {
    row[column]
        .parse()
        .unwrap_or_else(|_| panic!("no {column} in {row:?}"))
}

pub struct Output {
    pub stdout: String,
    pub stderr: String,
}

pub struct Project(TempDir);

impl Project {
    /// A folder whose `corpus` holds one sentence each of speakers `s0`, `s1` and so on.
    pub fn new(speaker_count: usize) -> Self {
        let project = Self(TempDir::new().unwrap());
        for speaker in 0..speaker_count {
            project.write_wav(&format!("corpus/s{speaker}/a.wav"), &sentence(speaker));
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn write_wav(&self, name: &str, samples: &[f32]) {
        let spec = Spec::new(16_000, 1, Encoding::Float32);
        self.write(
            name,
            garchkit_audio::encode(samples, Container::Wav, spec)
                .unwrap()
                .0,
        );
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes `x.toml`, with the corpus and a metric that every build has.
    pub fn configure(&self, rest: &str) {
        self.write(
            "x.toml",
            format!("corpus = 'corpus'\nmetrics = ['segsnr']\n{rest}"),
        );
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_experiments"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    fn expect_exit(&self, arguments: &[&str], code: i32) -> Output {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        assert_eq!(output.status.code(), Some(code), "{stderr}");
        Output { stdout, stderr }
    }

    pub fn succeed(&self, arguments: &[&str]) -> Output {
        self.expect_exit(arguments, 0)
    }

    pub fn fail(&self, arguments: &[&str]) -> Output {
        self.expect_exit(arguments, 1)
    }

    /// The rows that `run x.toml` wrote.
    pub fn scores(&self) -> Vec<Row> {
        read_csv(self.path("results/x/scores.csv"))
    }
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text:.3000}");
    }
}
