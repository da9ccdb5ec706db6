//! Folders of inputs, with or without labels.

use std::fs;
use std::path::{Path, PathBuf};

use garchkit_anomaly::{Example, Raster};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::{Error, Problem, Source, parse_labels};

/// Whether the name ends as that of an image or an XTF file does.
pub fn has_input_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["png", "jpg", "jpeg", "tif", "tiff", "xtf"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// The images and XTF files below `folder`, sorted by path. Hidden files are left out.
pub fn find_inputs(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        });
    let mut inputs = Vec::new();
    for entry in entries {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => inputs.push(entry.into_path()),
            // A dangling link is one bad file, which opening it will report.
            Err(error) => match error.path() {
                Some(path) if !path.is_dir() && path != folder => inputs.push(path.to_owned()),
                _ => return Err(Problem::Io(error.into()).at(folder)),
            },
        }
    }
    inputs.retain(|path| has_input_extension(path));
    if inputs.is_empty() {
        return Err(Problem::NoInputs.at(folder));
    }
    Ok(inputs)
}

/// A folder that holds `images/` and YOLO `labels/`.
#[derive(Debug)]
pub struct LabelledFolder {
    /// The labelled images, sorted by path.
    pub examples: Vec<Example<Source>>,
    /// The path of each example below `images/`.
    pub names: Vec<PathBuf>,
    /// Images that were left out for want of a label file, and flaws of those that were read.
    pub warnings: Vec<String>,
}

impl LabelledFolder {
    /// Reads every image that has a label file. An empty label file means "no target here".
    pub fn open(folder: &Path, channel_pair: usize) -> Result<Self, Error> {
        let (images, labels) = (folder.join("images"), folder.join("labels"));
        if !images.is_dir() || !labels.is_dir() {
            return Err(Problem::NoLabels.at(folder));
        }
        let label_path = |name: &Path| labels.join(name).with_extension("txt");
        let (names, unlabelled): (Vec<PathBuf>, Vec<PathBuf>) = find_inputs(&images)?
            .iter()
            .filter_map(|path| Some(path.strip_prefix(&images).ok()?.to_owned()))
            .partition(|name| label_path(name).exists());
        if names.is_empty() {
            return Err(Problem::NoLabels.at(folder));
        }
        let examples: Vec<_> = names
            .par_iter()
            .map(|name| read_example(&images.join(name), &label_path(name), channel_pair))
            .collect::<Result<_, _>>()?;

        let mut warnings = Vec::new();
        if let Some(first) = unlabelled.first() {
            warnings.push(format!(
                "{} image(s) without a label file are not used, such as {}; \
                 give an image without targets an empty one",
                unlabelled.len(),
                images.join(first).display()
            ));
        }
        for (name, example) in names.iter().zip(&examples) {
            let flaws = example.image.warnings().iter();
            warnings.extend(flaws.map(|flaw| format!("{}: {flaw}", name.display())));
        }
        Ok(Self {
            examples,
            names,
            warnings,
        })
    }
}

fn read_example(
    image: &Path,
    labels: &Path,
    channel_pair: usize,
) -> Result<Example<Source>, Error> {
    let image = Source::open(image, channel_pair)?;
    let targets = fs::read_to_string(labels)
        .map_err(Problem::from)
        .and_then(|text| parse_labels(&text, image.size()))
        .map_err(|problem| problem.at(labels))?;
    Ok(Example { image, targets })
}
