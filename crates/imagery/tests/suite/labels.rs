use std::fs;

use garchkit_anomaly::Target;
use garchkit_imagery::{LabelledFolder, parse_labels};

const SIZE: (usize, usize) = (100, 200);
const BOX: Target = Target {
    left: 75.0,
    top: 25.0,
    right: 125.0,
    bottom: 75.0,
    is_sliver: false,
};

#[test]
fn every_spelling_gives_the_same_box() {
    for text in [
        "0 0.5 0.5 0.25 0.5",
        "\u{feff}3\t0.5  0.5 0.25 0.5 \r\n\r\n",
        "0.0 5e-1 .5 0,25 0,5\n",
        "0 0.5 0.5 0.25 0.5 0.93\n",
        "0 0.375 0.25 0.625 0.5 0.5 0.75\n",
    ] {
        assert_eq!(parse_labels(text, SIZE).unwrap(), [BOX], "{text:?}");
    }
    assert!(parse_labels("9 0.5 0.5 0.25 0.5", SIZE).unwrap()[0].is_sliver);
    assert_eq!(parse_labels(" \n", SIZE).unwrap(), []);
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("0 100 50 20 20", "100 is not a fraction"),
        ("0 0.5 nan 0.1 0.1", "NaN is not a fraction"),
        ("0 0.5 0.5", "found 3"),
        ("mine 0.5 0.5 0.1 0.1", "`mine` is not a number"),
        ("0 0.5 0.5 0 0.1", "no area"),
    ] {
        let message = parse_labels(&format!("\n{line}"), SIZE)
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
    let open = || LabelledFolder::open(folder.path(), 0);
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
