use std::f64::consts::TAU;
use std::fs;

use garchkit_anomaly::Target;
use garchkit_imagery::{LabelledFolder, parse_labels};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const SIZE: (usize, usize) = (100, 200);
const BOX: Target = Target {
    left: 75.0,
    top: 25.0,
    right: 125.0,
    bottom: 75.0,
    is_ignored: false,
};

#[test]
fn every_spelling_gives_the_same_box() {
    for text in [
        "0 0.5 0.5 0.25 0.5",
        "\u{feff}3\t0.5  0.5 0.25 0.5 \r\n\r\n",
        "0.0 5e-1 .5 0,25 0,5\n",
        "0 0.5 0.5 0.25 0.5 0.93\n",
        "0 0.375 0.25 0.625 0.5 0.5 0.75\n",
        "9 0.5 0.5 0.25 0.5",
        // An oriented box, and one with a confidence.
        "0 0.375 0.5 0.5 0.25 0.625 0.5 0.5 0.75",
        "0 0.375 0.5 0.5 0.25 0.625 0.5 0.5 0.75 0.8",
        // Key points: with visibility, unmarked, with confidences, and bare.
        "0 0.5 0.5 0.25 0.5 0.45 0.4 2 0.55 0.6 2",
        "0 0.5 0.5 0.25 0.5 0.45 0.4 1 0 0 0",
        "0 0.5 0.5 0.25 0.5 0.45 0.4 2",
        "0 0.5 0.5 0.25 0.5 0.45 0.4 0.98 0.55 0.6 0.07",
        "0 0.5 0.5 0.25 0.5 0.45 0.4 0.55 0.6",
    ] {
        assert_eq!(parse_labels(text, SIZE, &[]).unwrap(), [BOX], "{text:?}");
    }
    assert_eq!(parse_labels(" \n", SIZE, &[]).unwrap(), []);
}

#[test]
fn only_the_classes_that_are_named_are_ignored() {
    let text = "9 0.5 0.5 0.2 0.2\n3 0.5 0.5 0.2 0.2\n0 0.5 0.5 0.2 0.2";
    let targets = parse_labels(text, SIZE, &[3, 0]).unwrap();
    let ignored: Vec<bool> = targets.iter().map(|target| target.is_ignored).collect();
    assert_eq!(ignored, [false, true, true]);
}

#[test]
fn sets_of_polygons_and_of_poses_are_told_apart() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut refused = 0;
    for set in 0..600 {
        let (is_pose, points, largest) = (set % 2 == 0, 3 + set % 7, [0.05, 0.2, 0.6][set % 3]);
        let (mut text, mut expected) = (String::new(), Vec::new());
        for _ in 0..8 {
            let [w, h] = [(); 2].map(|()| rng.random_range(0.3..1.0) * largest);
            let [x, y] = [w, h].map(|size: f64| rng.random_range(size / 2.0..1.0 - size / 2.0));
            let phase: f64 = rng.random_range(0.0..TAU);
            let angles = (0..points).map(|point| phase + TAU * point as f64 / points as f64);
            let ring: Vec<_> = angles
                .map(|angle| [x + w / 2.0 * angle.cos(), y + h / 2.0 * angle.sin()])
                .collect();
            text += &if is_pose {
                format!("\n0 {x} {y} {w} {h}")
            } else {
                "\n0".into()
            };
            text.extend(ring.iter().map(|[x, y]| format!(" {x} {y}")));
            let leftmost = ring.iter().map(|point| point[0]).fold(1.0, f64::min);
            expected.push(if is_pose { x - w / 2.0 } else { leftmost });
        }
        let Ok(targets) = parse_labels(&text, (1, 1), &[]) else {
            // Only objects that fill much of the image have two readings.
            assert!(largest > 0.5, "{text}");
            refused += 1;
            continue;
        };
        let lefts: Vec<f64> = targets.iter().map(|target| target.left).collect();
        assert_eq!(lefts, expected, "{text}");
    }
    assert!(refused < 20, "{refused} of 200");
}

#[test]
fn labels_with_two_readings_are_refused() {
    let error = parse_labels("0 0.5 0.5 0.6 0.6 0.3 0.7 0.3 0.3", SIZE, &[]).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("polygons or boxes with key points")
    );
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("0 100 50 20 20", "100 is not a fraction"),
        ("0 0.5 nan 0.1 0.1", "NaN is not a fraction"),
        ("0 0.5 0.5", "found 3"),
        ("0.5 0.5 0.1 0.1 0.9", "whole number"),
        ("mine 0.5 0.5 0.1 0.1", "`mine` is not a number"),
        ("0 0.5 0.5 0 0.1", "no area"),
    ] {
        let message = parse_labels(&format!("\n{line}"), SIZE, &[])
            .unwrap_err()
            .to_string();
        assert!(
            message.starts_with("line 2: ") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_folder_pairs_images_with_labels_and_warns_of_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let open = || LabelledFolder::open(folder.path(), 0, &[]);
    assert!(
        open()
            .unwrap_err()
            .to_string()
            .contains("images/ and labels/")
    );

    fs::create_dir_all(path("images/day 1")).unwrap();
    fs::create_dir_all(path("labels/day 1")).unwrap();
    for name in ["day 1/a.v2.PNG", "empty.jpg", "unlabelled.png"] {
        image::GrayImage::new(200, 100)
            .save(path("images").join(name))
            .unwrap();
    }
    fs::write(path("images/._empty.jpg"), "a resource fork").unwrap();
    fs::write(path("labels/day 1/a.v2.txt"), "0 0.5 0.5 0.25 0.5").unwrap();
    fs::write(path("labels/empty.txt"), "").unwrap();
    fs::write(path("labels/classes.txt"), "mine").unwrap();

    let labelled = open().unwrap();
    let targets: Vec<_> = labelled
        .examples
        .iter()
        .map(|example| &example.targets[..])
        .collect();
    assert_eq!(targets, [&[BOX][..], &[]]);
    assert!(matches!(&labelled.warnings[..], [warning] if warning.contains("unlabelled.png")));
}
