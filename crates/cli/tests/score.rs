//! `garchkit score`, as a user runs it.

use std::{
    fs,
    process::{Command, Stdio},
};

use garchkit::audio::{Container, Encoding, Noise, Spec, encode, mix, read, resample};
use garchkit::metrics::{Metric, Reference};
use serde_json::Value;
use tempfile::TempDir;

/// A folder that holds `clean.wav` and `noisy.wav`, in which the command runs.
struct Desk {
    folder: TempDir,
    clean: Vec<f32>,
    noisy: Vec<f32>,
}

struct Run {
    succeeded: bool,
    stdout: String,
    stderr: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {}", self.stderr))
    }

    fn number(&self, key: &str) -> f64 {
        self.json()[key].as_f64().unwrap()
    }

    #[track_caller]
    fn assert_fails_with(&self, message: &str) {
        assert!(
            !self.succeeded && self.stderr.contains(message),
            "{}",
            self.stderr
        );
    }
}

impl Desk {
    fn new() -> Self {
        let sentence = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../data/timit/dr1-fvmh0/si1466.sph"
        );
        let clean = read(sentence).unwrap().samples;
        let noise = Noise::White.generate(clean.len(), 16_000, 1).unwrap();
        let noisy = mix(&clean, &noise, 10.0).unwrap().noisy;
        let desk = Self {
            folder: TempDir::new().unwrap(),
            clean,
            noisy,
        };
        desk.save("clean.wav", 16_000, &[&desk.clean]);
        desk.save("noisy.wav", 16_000, &[&desk.noisy]);
        desk
    }

    fn save(&self, name: &str, rate_hz: u32, channels: &[&[f32]]) {
        let frames =
            (0..channels[0].len()).flat_map(|n| channels.iter().map(move |channel| channel[n]));
        let spec = Spec::new(rate_hz, channels.len(), Encoding::Float32);
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(
            path,
            encode(&frames.collect::<Vec<_>>(), Container::Wav, spec)
                .unwrap()
                .0,
        )
        .unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_garchkit"));
        command
            .current_dir(&self.folder)
            .arg("score")
            .args(arguments.split(' '));
        command
    }

    fn score(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run {
            succeeded: output.status.success(),
            stdout,
            stderr,
        }
    }
}

#[test]
fn two_files_give_a_flat_object_or_a_table_that_names_the_variants() {
    let desk = Desk::new();
    let (json, table) = (
        desk.score("clean.wav noisy.wav --json"),
        desk.score("clean.wav noisy.wav"),
    );
    assert!(json.succeeded && table.succeeded && json.stderr.is_empty());
    let mut keys = vec![
        "segsnr_all",
        "lsd_waveform",
        "pesq_nb_raw",
        "pesq_wb",
        "stoi",
        "estoi",
        "si_sdr",
        "version",
    ];
    keys.retain(|key| cfg!(feature = "pesq") || !key.starts_with("pesq"));
    assert_eq!(
        json.json().as_object().unwrap().keys().collect::<Vec<_>>(),
        keys
    );
    assert!((json.number("si_sdr") - 10.0).abs() < 0.1);
    let reference = Reference::new(&desk.clean, 16_000).unwrap();
    for metric in Metric::standard() {
        assert_eq!(
            Ok(json.number(metric.key())),
            reference.score(metric, &desk.noisy)
        );
        assert!(table.stdout.contains(metric.label()));
    }
}

#[test]
fn a_file_that_lacks_speech_has_only_pesq_unless_trimmed() {
    let desk = Desk::new();
    desk.save("short.wav", 16_000, &[&desk.clean[..40_000]]);
    let whole = desk.score("clean.wav short.wav --json");
    whole.assert_fails_with("67380 samples and the processed one 40000; --trim");
    assert!(whole.json()["stoi"].is_null());
    let trimmed = desk.score("clean.wav short.wav --trim --json");
    assert_eq!(trimmed.number("segsnr_all"), 35.0);
    if cfg!(feature = "pesq") {
        assert_eq!(trimmed.number("pesq_wb"), whole.number("pesq_wb"));
    }
}

#[test]
fn a_delay_is_named_and_taken_out_unless_it_is_kept() {
    let desk = Desk::new();
    let late = [&[0.0; 4_800], &desk.noisy[..]].concat();
    desk.save("late.wav", 16_000, &[&late]);
    let in_step = desk.score("clean.wav noisy.wav --json");
    let run = desk.score("clean.wav late.wav --json");
    assert!(
        run.succeeded
            && run
                .stderr
                .contains("4800 samples late at 16000 Hz (300.0 ms)")
    );
    for key in ["segsnr_all", "lsd_waveform", "stoi", "estoi", "si_sdr"] {
        assert_eq!(run.number(key), in_step.number(key));
    }
    let kept = desk.score("clean.wav late.wav --json --keep-delay --trim");
    assert!(kept.number("si_sdr") < -20.0);
}

#[test]
fn a_delay_that_changes_leaves_out_the_metrics_that_cannot_follow_it() {
    let desk = Desk::new();
    let jumping = [&desk.noisy[..30_000], &desk.noisy[29_000..]].concat();
    desk.save("call.wav", 16_000, &[&jumping]);
    let run = desk.score("clean.wav call.wav --json");
    assert!(run.succeeded && run.json()["stoi"].is_null());
    assert!(run.stderr.contains("0.0 ms in one place and 62.5 ms"));
    desk.score("clean.wav call.wav --metrics stoi")
        .assert_fails_with("the delay changes");
}

#[test]
fn different_rates_are_compared_at_the_lower() {
    let desk = Desk::new();
    desk.save(
        "high.wav",
        44_100,
        &[&resample(&desk.noisy, 16_000, 44_100).unwrap()],
    );
    let (converted, direct) = (
        desk.score("clean.wav high.wav --json"),
        desk.score("clean.wav noisy.wav --json"),
    );
    assert!(converted.succeeded && converted.stderr.contains("compared at 16000 Hz"));
    assert!((converted.number("stoi") - direct.number("stoi")).abs() < 1e-4);
}

#[test]
#[cfg(feature = "pesq")]
fn telephone_speech_lacks_only_the_wideband_score() {
    let desk = Desk::new();
    desk.save(
        "phone.wav",
        8_000,
        &[&resample(&desk.noisy, 16_000, 8_000).unwrap()],
    );
    let run = desk.score("clean.wav phone.wav --json");
    assert!(run.succeeded && run.json()["pesq_wb"].is_null() && run.number("pesq_nb_raw") > 1.0);
    desk.score("clean.wav phone.wav --metrics pesq_wb")
        .assert_fails_with("at least 16000 Hz");
}

#[test]
fn channels_are_scored_apart_even_in_antiphase_or_dead() {
    let desk = Desk::new();
    let inverted = |samples: &[f32]| samples.iter().map(|x| -x).collect::<Vec<_>>();
    let dead = vec![0.0; desk.clean.len()];
    desk.save(
        "clean3.wav",
        16_000,
        &[&desk.clean, &inverted(&desk.clean), &dead],
    );
    desk.save(
        "noisy3.wav",
        16_000,
        &[&desk.noisy, &inverted(&desk.noisy), &dead],
    );
    desk.save("noisy2.wav", 16_000, &[&desk.noisy, &desk.noisy]);
    let mono = desk.score("clean.wav noisy.wav --json").json();
    let three = desk.score("clean3.wav noisy3.wav --json");
    assert!(three.json() == mono && three.stderr.contains("channel 3 is left out"));
    assert_eq!(desk.score("clean.wav noisy2.wav --json").json(), mono);
    desk.score("clean3.wav noisy2.wav")
        .assert_fails_with("has 3 channels");
}

#[test]
fn an_undefined_metric_is_null_and_the_others_stand() {
    let desk = Desk::new();
    desk.save("zeros.wav", 16_000, &[&vec![0.0; desk.clean.len()]]);
    let run = desk.score("clean.wav zeros.wav --json");
    run.assert_fails_with("no stoi: the processed signal is silent");
    assert!(run.json()["stoi"].is_null() && run.number("segsnr_all") == 0.0);
    desk.score("zeros.wav clean.wav")
        .assert_fails_with("the clean signal is silent");
}

#[test]
fn bad_files_in_a_folder_are_named_and_counted_while_the_rest_go_on() {
    let desk = Desk::new();
    for name in ["=a,b.wav", "sub/c.wav", "broken.wav", "lonely.wav"] {
        desk.save(&format!("x/{name}"), 16_000, &[&desk.clean]);
    }
    desk.save("y/=a,b.WAV", 16_000, &[&desk.noisy]);
    desk.save("y/sub/c.wav", 16_000, &[&desk.clean]);
    desk.save("x/short.wav", 16_000, &[&desk.clean[8_000..11_000]]);
    desk.save("y/short.wav", 16_000, &[&desk.noisy[8_000..11_000]]);
    fs::write(desk.folder.path().join("y/broken.wav"), "not audio").unwrap();

    let run = desk.score("x y --json");
    for message in [
        "broken.wav",
        "lonely.wav has no counterpart",
        "short: no stoi",
        "3 of 5 recordings",
    ] {
        run.assert_fails_with(message);
    }
    let report = run.json();
    let stoi = desk.score("clean.wav noisy.wav --json").number("stoi");
    assert!((report["mean"]["stoi"].as_f64().unwrap() - (stoi + 1.0) / 2.0).abs() < 1e-6);
    assert!(
        report["count"]["stoi"] == 2
            && report["left_out"]["stoi"] == 3
            && report["count"]["si_sdr"] == 3
    );
    assert_eq!(report["files"][0]["file"], "=a,b");
    assert_eq!(desk.score("x y --json --threads 1").stdout, run.stdout);
    let csv = desk.score("x y --csv --metrics stoi,stoi").stdout;
    assert_eq!(
        csv.lines().take(2).collect::<Vec<_>>(),
        ["file,stoi", &format!("\"'=a,b\",{stoi:.6}")]
    );
}

#[test]
fn wrong_arguments_name_their_cause() {
    let desk = Desk::new();
    desk.score("clean.wav missing.wav")
        .assert_fails_with("missing.wav");
    desk.score("clean.wav .")
        .assert_fails_with("two files or two folders");
    desk.score("clean.wav noisy.wav --metrics lsd")
        .assert_fails_with("lsd_waveform");
}

#[test]
fn a_closed_pipe_is_an_error_and_not_a_panic() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = desk
        .command("clean.wav noisy.wav")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
}
