//! A scratch folder in which the command runs, and signals to give it.

use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use garchkit::audio::{Audio, Container, Encoding, Noise, Spec, encode, mix, read};
use garchkit::metrics::{Metric, Reference};
use tempfile::TempDir;

pub const RATE_HZ: u32 = 16_000;
pub const SECOND: usize = RATE_HZ as usize;
pub const GARCHKIT: &str = env!("CARGO_BIN_EXE_garchkit");

pub fn mono(encoding: Encoding) -> Spec {
    Spec::new(RATE_HZ, 1, encoding)
}

pub fn repository_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// A TIMIT sentence of 4.2 s.
pub fn speech() -> Vec<f32> {
    read(repository_file("data/timit/dr1-fvmh0/si1466.sph"))
        .unwrap()
        .samples
}

pub fn noise(length: usize, level: f32) -> Vec<f32> {
    scaled(&Noise::White.generate(length, RATE_HZ, 1).unwrap(), level)
}

/// The signal in white noise at 5 dB.
pub fn with_noise(clean: &[f32]) -> Vec<f32> {
    mix(clean, &noise(clean.len(), 1.0), 5.0).unwrap().noisy
}

pub fn scaled(samples: &[f32], gain: f32) -> Vec<f32> {
    samples.iter().map(|sample| gain * sample).collect()
}

pub fn level_db(samples: &[f32]) -> f64 {
    10.0 * samples
        .iter()
        .map(|&sample| f64::from(sample).powi(2))
        .sum::<f64>()
        .log10()
}

pub fn snr_db(reference: &[f32], actual: &[f32]) -> f64 {
    assert_eq!(reference.len(), actual.len());
    let error: Vec<f32> = reference.iter().zip(actual).map(|(x, y)| x - y).collect();
    level_db(reference) - level_db(&error)
}

/// Asserts that, whatever its level, `output` is well clear of the 5 dB of [`with_noise`].
#[track_caller]
pub fn assert_cleaner(clean: &[f32], output: &[f32], case: impl Debug) {
    let reference = Reference::new(clean, RATE_HZ).unwrap();
    let gain_db = reference.score(Metric::SiSdr, output).unwrap() - 5.0;
    assert!(gain_db > 2.5, "{case:?}: better by {gain_db:.1} dB");
}

pub fn wav(samples: &[f32], spec: Spec) -> Vec<u8> {
    encode(samples, Container::Wav, spec).unwrap().0
}

/// A 16-bit file whose header has the sizes that ffmpeg writes to a pipe.
pub fn endless(mut wav: Vec<u8>) -> Vec<u8> {
    wav[4..8].fill(0xFF);
    wav[40..44].fill(0xFF);
    wav
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds noisy speech as the 16-bit `in.wav`.
    pub fn with_input() -> Self {
        let scratch = Self::new();
        scratch.write("in.wav", &with_noise(&speech()), mono(Encoding::Int16));
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_bytes(&self, name: impl AsRef<Path>, bytes: &[u8]) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn write(&self, name: &str, samples: &[f32], spec: Spec) {
        let container = Container::from_path(name.as_ref()).unwrap();
        self.write_bytes(name, &encode(samples, container, spec).unwrap().0);
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn read(&self, name: &str) -> Audio {
        read(self.path(name)).unwrap()
    }

    /// Every file below a subfolder, hidden ones too.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root)
            .sort_by_file_name()
            .into_iter()
            .map(Result::unwrap);
        let name = |path: &Path| {
            path.strip_prefix(&root)
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/")
        };
        entries
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| name(entry.path()))
            .collect()
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(GARCHKIT);
        command
            .current_dir(&self.0)
            .arg("enhance")
            .args(arguments.split_whitespace());
        command
    }

    /// Starts the command with a pipe on each of its streams.
    pub fn spawn(&self, arguments: &str) -> Child {
        let mut command = self.command(arguments);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.spawn().unwrap()
    }

    /// Runs the command, which must succeed and print no result, and returns its warnings.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(
            output.status.success() && output.stdout.is_empty(),
            "{}",
            stderr(&output)
        );
        stderr(&output)
    }

    #[track_caller]
    pub fn fail(&self, arguments: &str, cause: &str) {
        let output = self.command(arguments).output().unwrap();
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{arguments}: {}",
            output.status
        );
        assert!(
            stderr(&output).contains(cause),
            "{arguments}: {}",
            stderr(&output)
        );
    }
}

/// What the command makes of a WAV file that holds `samples`.
#[track_caller]
pub fn enhanced_as(samples: &[f32], spec: Spec, options: &str) -> Audio {
    let scratch = Scratch::new();
    scratch.write("in.wav", samples, spec);
    assert_eq!(scratch.succeed(&format!("in.wav out.wav {options}")), "");
    scratch.read("out.wav")
}

#[track_caller]
pub fn enhanced(samples: &[f32], options: &str) -> Vec<f32> {
    enhanced_as(samples, mono(Encoding::Float32), options).samples
}

/// Runs each named function as two tests: with no option, and with the one for the paper's algorithm.
macro_rules! with_both_algorithms {
    ($($check:ident),* $(,)?) => {
        mod steered {
            $(#[test] fn $check() { super::$check("") })*
        }
        mod garch_gaussian_lsa {
            $(#[test] fn $check() { super::$check("--algorithm garch-gaussian-lsa") })*
        }
    };
}
pub(crate) use with_both_algorithms;
