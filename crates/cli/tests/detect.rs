//! `garchkit detect`, as users run it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use garchkit::anomaly::{Detection, Outcome, Raster, Roc};
use garchkit::imagery::render::write_overlay;
use garchkit::imagery::{LabelledFolder, Picture};
use ndarray::{Array2, s};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The path of `name`, whose folder is created.
    fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn save(&self, name: &str, image: &Array2<f32>) {
        write_overlay(&mut File::create(self.path(name)).unwrap(), image, &[], 1.0).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_garchkit"));
        command
            .arg("detect")
            .args(arguments)
            .current_dir(self.0.path());
        command
    }

    /// Standard output and standard error.
    fn run(&self, arguments: &[&str], exit_code: i32) -> (String, String) {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(exit_code), "{stderr}");
        (stdout, stderr)
    }
}

/// Noise with a bright square centred on `x`, `y`.
fn tile(x: usize, y: usize) -> Array2<f32> {
    let mut rng = ChaCha8Rng::seed_from_u64((x * y) as u64);
    let mut image = Array2::from_shape_simple_fn((200, 300), || rng.random::<f32>());
    image
        .slice_mut(s![y - 10..y + 10, x - 10..x + 10])
        .fill(2.0);
    image
}

fn parse(csv: &str) -> Vec<(String, Detection)> {
    let parse_row = |row: csv::Result<csv::StringRecord>| {
        let row = row.unwrap();
        let [x, y, score] = [1, 2, 3].map(|field| row[field].parse().unwrap());
        (row[0].to_owned(), Detection { x, y, score })
    };
    csv::Reader::from_reader(csv.as_bytes())
        .records()
        .map(parse_row)
        .collect()
}

fn is_near(detection: &Detection, x: f64, y: f64) -> bool {
    (detection.x - x).abs().max((detection.y - y).abs()) < 15.0
}

#[test]
fn writes_the_same_detection_as_csv_and_json_with_its_pictures() {
    let folder = Folder::new();
    folder.save("a.png", &tile(220, 60));
    let (csv, _) = folder.run(&["a.png", "--overlay", "o", "--score-map", "o"], 0);
    assert!(csv.starts_with("image,x,y,score,ping,side,range_m\n"));
    let [(name, found)] = &parse(&csv)[..] else {
        panic!("{csv}")
    };
    assert!(name == "a.png" && is_near(found, 220.0, 60.0));

    folder.run(&["a.png", "--out", "a.JSON"], 0);
    let json: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.path("a.JSON")).unwrap()).unwrap();
    assert_eq!(json["version"], 1);
    assert_eq!(json["images"][0]["detections"][0]["score"], found.score);
    assert_eq!(
        Picture::open(&folder.path("o/a.png.overlay.png"))
            .unwrap()
            .size(),
        (200, 300)
    );
    assert!(
        fs::metadata(folder.path("o/a.png.scores.tif"))
            .unwrap()
            .len()
            > 4 * 50 * 75
    );
    assert!(parse(&folder.run(&["a.png", "--all-peaks"], 0).0).len() > 10);
}

impl Folder {
    /// Nine labelled images in `set`, and one to search.
    fn with_examples(class: u32) -> Self {
        let folder = Self::new();
        for index in 0..9 {
            let (x, y) = (40 + 25 * index, 160 - 14 * index);
            folder.save(&format!("set/images/{index}.png"), &tile(x, y));
            let (x, y) = (x as f64 / 300.0, y as f64 / 200.0);
            let label = format!("{class} {x} {y} 0.12 0.18\n");
            fs::write(folder.path(&format!("set/labels/{index}.txt")), label).unwrap();
        }
        folder.save("a.png", &tile(100, 100));
        folder
    }
}

#[test]
fn every_class_is_a_target_unless_it_is_ignored() {
    let arguments = ["a.png", "--examples", "set", "--ignore-class", "9"];
    let (ordinary, ninth) = (Folder::with_examples(0), Folder::with_examples(9));
    assert_eq!(ninth.run(&arguments[..3], 0), ordinary.run(&arguments, 0));
    assert!(
        ninth
            .run(&arguments, 1)
            .1
            .contains("no target to learn from")
    );
}

#[test]
fn an_output_needs_force_and_is_never_an_input() {
    let folder = Folder::with_examples(0);
    for (option, value, name) in [
        ("--out", "old.csv", "old.csv"),
        ("--overlay", "o", "o/a.png.overlay.png"),
        ("--score-map", "o", "o/a.png.scores.tif"),
    ] {
        fs::write(folder.path(name), "earlier").unwrap();
        assert!(
            folder
                .run(&["a.png", option, value], 1)
                .1
                .contains("--force")
        );
        assert_eq!(fs::read(folder.path(name)).unwrap(), b"earlier");
        folder.run(&["a.png", option, value, "--force"], 0);
        assert_ne!(fs::read(folder.path(name)).unwrap(), b"earlier");
    }
    folder.save("mask", &tile(60, 60));
    for arguments in [
        &["--examples=set", "--out=set/labels/../labels/3.txt"][..],
        &["--mask=mask", "--out=mask"],
        &["--mask=o/a.png.overlay.png", "--overlay=o"],
        &["o/a.png.scores.tif", "--score-map=o"],
    ] {
        let (_, messages) = folder.run(&[&["a.png", "--force"], arguments].concat(), 1);
        assert!(messages.contains("is an input"), "{messages}");
    }
    for name in ["contacts.geojson", "contacts.KML"] {
        assert!(
            folder
                .run(&["a.png", "--out", name], 1)
                .1
                .contains("not supported")
        );
        assert!(!folder.path(name).exists());
    }
    let twice = folder.run(&["a.png", "./a.png", "--overlay=p", "--force"], 1);
    assert!(twice.1.contains("would both be drawn"));
}

#[test]
fn drawings_inside_the_searched_folder_are_not_searched() {
    let folder = Folder::new();
    folder.save("in/a.png", &tile(60, 60));
    let arguments = ["in", "--overlay=in/o", "--score-map=in", "--force"];
    let (first, _) = folder.run(&arguments, 0);
    let (second, messages) = folder.run(&arguments, 0);
    assert!(
        first == second && messages.contains("2 overlay(s)"),
        "{messages}"
    );
}

#[test]
fn a_recording_of_another_format_is_named_and_the_rest_go_on() {
    let folder = Folder::new();
    folder.save("in/z.png", &tile(60, 60));
    for name in ["in/a.jsf", "in/b.SL2"] {
        fs::write(folder.path(name), [1; 64]).unwrap();
    }
    let (csv, messages) = folder.run(&["in"], 1);
    assert_eq!(parse(&csv).len(), 1);
    assert!(messages.contains("a.jsf: JSF files") && messages.contains("b.SL2: SL2 files"));
}

#[test]
fn learns_from_examples_and_does_not_depend_on_the_threads() {
    let folder = Folder::with_examples(0);
    let run = |threads| {
        folder.run(
            &[
                "a.png",
                "--examples",
                "set",
                "--all-peaks",
                "--threads",
                threads,
            ],
            0,
        )
    };
    let (csv, messages) = run("1");
    assert!(is_near(&parse(&csv)[0].1, 100.0, 100.0) && messages.contains("targets of 36 pixels"));
    assert_eq!(run("3").0, csv);
}

#[test]
fn a_mask_is_one_file_or_a_folder() {
    let folder = Folder::new();
    folder.save("in/a.png", &tile(220, 60));
    folder.save("in/b.png", &tile(60, 60));
    let left_half = Array2::from_shape_fn((200, 300), |(_, column)| f32::from(column < 150));
    folder.save("masks/a.png", &(1.0 - &left_half));
    let names = |csv: String| {
        parse(&csv)
            .into_iter()
            .map(|(name, _)| name)
            .collect::<Vec<_>>()
    };
    assert!(
        folder
            .run(&["in", "--mask", "masks"], 1)
            .1
            .contains("no image named b")
    );
    folder.save("masks/b.png", &left_half);
    assert_eq!(
        names(folder.run(&["in", "--mask", "masks/b.png"], 0).0),
        ["b.png"]
    );
    assert_eq!(
        names(folder.run(&["in", "--mask", "masks"], 0).0),
        ["a.png", "b.png"]
    );
}

#[test]
fn one_bad_file_is_named_and_odd_names_stay_text() {
    let folder = Folder::new();
    folder.save("in/=1,2%_.png", &tile(60, 60));
    folder.save("in/constant.png", &Array2::ones((64, 64)));
    folder.save("in/tiny.png", &ndarray::array![[0.0, 1.0]]);
    fs::write(folder.path("in/broken.jpg"), "not a picture").unwrap();
    let (csv, messages) = folder.run(&["in"], 1);
    assert!(
        matches!(&parse(&csv)[..], [(name, _)] if name == "'=1,2%_.png"),
        "{csv}"
    );
    for part in [
        "broken.jpg: not a readable",
        "tiny.png: 2 x 1 pixels",
        "1 of 4",
    ] {
        assert!(messages.contains(part), "{messages}");
    }
}

#[test]
fn a_failure_spares_the_input_and_an_earlier_output() {
    let folder = Folder::new();
    folder.save("a.png", &tile(60, 60));
    fs::write(folder.path("old.csv"), "earlier").unwrap();
    for (arguments, cause) in [
        (&["a.png", "--out", "a.png"][..], "not the image"),
        (
            &["missing.png", "--out", "old.csv", "--force"],
            "missing.png",
        ),
        (
            &["a.png", "--out", "old.csv", "--force", "--examples", "."],
            "images/ and labels/",
        ),
        (
            &["a.png", "--out", "old.csv", "--false-alarms", "0"],
            "positive",
        ),
        (
            &["a.png", "--out", "old.csv", "--target-size", "nan"],
            "target size",
        ),
    ] {
        assert!(folder.run(arguments, 1).1.contains(cause), "{arguments:?}");
    }
    assert_eq!(
        fs::read_to_string(folder.path("old.csv")).unwrap(),
        "earlier"
    );
    assert!(Picture::open(&folder.path("a.png")).is_ok());
    assert!(
        folder
            .run(&["a.png", "--method", "garch"], 2)
            .1
            .contains("default, paper, gmrf, rx, cfar")
    );
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let folder = Folder::new();
    folder.save("a.png", &tile(60, 60));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder
        .command(&["a.png"])
        .stdout(Stdio::from(writer))
        .output()
        .unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)));
}

fn data(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("GARCHKIT_TEST_DATA").expect("the data folder")).join(name)
}

/// Scores each group of a labelled set with the other groups as examples, or with none.
fn cross_validate(
    set: &Path,
    uses_examples: bool,
    group_of: impl Fn(usize, &str) -> String,
) -> Roc {
    let labelled = LabelledFolder::open(set, 0, &[9]).unwrap();
    let names: Vec<&str> = labelled
        .names
        .iter()
        .map(|name| name.to_str().unwrap())
        .collect();
    let groups: Vec<String> = names
        .iter()
        .enumerate()
        .map(|(index, name)| group_of(index, name))
        .collect();
    let mut outcomes = Vec::new();
    for left_out in std::collections::BTreeSet::from_iter(&groups) {
        let folder = Folder::new();
        let copy = |file: String, to: &str| {
            fs::copy(set.join(&file), folder.path(&format!("{to}/{file}"))).unwrap()
        };
        for (name, group) in names.iter().zip(&groups) {
            let to = if group == left_out {
                "test"
            } else {
                "examples"
            };
            copy(format!("images/{name}"), to);
            copy(
                format!("labels/{}", Path::new(name).with_extension("txt").display()),
                to,
            );
        }
        let arguments = [
            "test/images",
            "--all-peaks",
            "--examples=examples",
            "--ignore-class=9",
        ];
        let rows = parse(
            &folder
                .run(&arguments[..if uses_examples { 4 } else { 2 }], 0)
                .0,
        );
        for index in (0..names.len()).filter(|&index| groups[index] == *left_out) {
            let detections: Vec<_> = rows
                .iter()
                .filter(|row| row.0 == names[index])
                .map(|row| row.1)
                .collect();
            outcomes.push(Outcome::new(
                &detections,
                &labelled.examples[index].targets,
                8.0,
            ));
        }
    }
    Roc::new(&outcomes)
}

#[test]
#[ignore = "needs GARCHKIT_TEST_DATA"]
fn finds_the_sonar_targets_of_unseen_recordings() {
    let manifest = fs::read_to_string(data("sonar/manifest.csv")).unwrap();
    let recording = |_, name: &str| {
        let row = manifest
            .lines()
            .find(|row| row.starts_with(&format!("{name},")))
            .unwrap();
        row.split(',').nth(5).unwrap().to_owned()
    };
    let taught = cross_validate(&data("sonar"), true, recording);
    assert!(taught.detection_rate(0.1) >= 0.75 && taught.detection_rate(0.5) >= 0.92);
    assert!(cross_validate(&data("sonar"), false, recording).detection_rate(0.5) >= 0.85);
}

#[test]
#[ignore = "needs GARCHKIT_TEST_DATA"]
fn finds_the_defects() {
    let roc = cross_validate(&data("defects"), true, |index, _| (index % 3).to_string());
    assert!(roc.detection_rate(0.5) >= 0.9);
}

#[test]
#[ignore = "needs GARCHKIT_TEST_DATA"]
fn places_the_wreck_of_a_real_swath_even_if_the_file_is_cut() {
    let folder = Folder::new();
    let swath = fs::read(data("xtf/scotsman-iver2.xtf")).unwrap();
    fs::write(folder.path("cut.xtf"), &swath[..swath.len() - 1000]).unwrap();
    let (csv, messages) = folder.run(&["cut.xtf", "--target-size", "300", "--all-peaks"], 0);
    assert!(messages.contains("using its 460 whole pings"));
    let best: Vec<&str> = csv.lines().nth(1).unwrap().split(',').collect();
    let [ping, range_m] = [best[4], best[6]].map(|field| field.parse::<f64>().unwrap());
    // The wreck spans pings 160 to 370, and a working pixel is 28 pings long.
    assert!(
        best[5] == "starboard" && (132.0..398.0).contains(&ping) && (4.0..17.0).contains(&range_m)
    );
}
