use std::fs;
use std::path::PathBuf;

use garchkit_imagery::Contents;
use image::{GrayImage, ImageFormat};

#[test]
fn every_file_is_accounted_for() {
    let folder = tempfile::tempdir().unwrap();
    let paths = |names: &[&str]| -> Vec<PathBuf> {
        names.iter().map(|name| folder.path().join(name)).collect()
    };
    let inputs = paths(&[
        "a.png",
        "b.jsf",
        "c.xtf",
        "no-extension",
        "site.overlay.png",
    ]);
    let drawings = paths(&[
        "a.png.overlay.png",
        "gone.tif#2.scores.tif",
        "no-extension.overlay.png",
    ]);
    let others = paths(&["notes.txt", "c.jsf"]);
    for path in [&inputs[..], &drawings, &others].concat() {
        fs::write(path, "{\n  some text").unwrap();
    }
    let image = GrayImage::new(2, 2);
    image
        .save_with_format(&inputs[3], ImageFormat::Png)
        .unwrap();

    let contents = Contents::list(folder.path()).unwrap();
    let sentence = contents.passed_over().unwrap();
    assert!(
        ["3 overlay", "2 file", "notes.txt"]
            .iter()
            .all(|part| sentence.contains(part))
    );
    assert_eq!(
        [contents.inputs, contents.drawings, contents.others],
        [inputs, drawings, others]
    );
}

#[test]
#[cfg(unix)]
fn links_in_a_circle_are_named_and_nothing_is_listed_twice() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("in");
    fs::create_dir_all(folder.join("sub")).unwrap();
    for path in [parent.path().join("outside.png"), folder.join("z.png")] {
        fs::write(path, "").unwrap();
    }
    let links = [
        ("above", ".."),
        ("itself", "itself"),
        ("sub/back", ".."),
        ("void", "gone"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
    }
    let contents = Contents::list(&folder).unwrap();
    assert_eq!(contents.inputs, [folder.join("z.png")]);
    assert_eq!(contents.warnings.len(), links.len());
    for (link, _) in links {
        assert!(
            contents
                .warnings
                .concat()
                .contains(&format!("{link}: the link leads"))
        );
    }
}
