//! Folders of images with their labels.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use garchkit_anomaly::{Example, Raster};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::labels::{Labels, Layout};
use crate::{Contents, Error, Problem, Source};

/// A folder that holds `images/` and YOLO `labels/`.
#[derive(Debug)]
pub struct LabelledFolder {
    /// The labelled images, sorted by path.
    pub examples: Vec<Example<Source>>,
    /// The path of each example below `images/`.
    pub names: Vec<PathBuf>,
    /// The classes that the labels name, ignored ones too.
    pub classes: BTreeSet<u32>,
    /// Images that were left out for want of a label file, and flaws of those that were read.
    pub warnings: Vec<String>,
}

impl LabelledFolder {
    /// Reads every image that has a label file. An empty label file means "no target here".
    ///
    /// Boxes of `ignored_classes` mark what is neither a target nor clutter.
    pub fn open(
        folder: &Path,
        channel_pair: usize,
        ignored_classes: &[u32],
    ) -> Result<Self, Error> {
        let [images, labels] = subfolders(folder);
        if !images.is_dir() || !labels.is_dir() {
            return Err(Problem::NoLabels.at(folder));
        }
        let mut contents = Contents::list(&images)?;
        if let Some(failure) = contents.failures.pop() {
            return Err(failure);
        }
        let label_path = |name: &Path| labels.join(name).with_extension("txt");
        let (names, unlabelled): (Vec<PathBuf>, Vec<PathBuf>) = (contents.inputs.iter())
            .filter_map(|path| Some(path.strip_prefix(&images).ok()?.to_owned()))
            .partition(|name| label_path(name).exists());
        if names.is_empty() {
            return Err(Problem::NoLabels.at(folder));
        }

        let files: Vec<Labels> = (names.iter())
            .map(|name| read_labels(&label_path(name)))
            .collect::<Result<_, _>>()?;
        let layout = Layout::of(&files).map_err(|problem| problem.at(&labels))?;
        let read_example = |(name, file): (&PathBuf, &Labels)| {
            let image = Source::open(&images.join(name), channel_pair)?;
            let targets = file.targets(layout, image.size(), ignored_classes);
            let targets = targets.map_err(|problem| problem.at(&label_path(name)))?;
            Ok(Example { image, targets })
        };
        let examples: Vec<_> = (names.par_iter().zip(&files))
            .map(read_example)
            .collect::<Result<_, _>>()?;

        let mut warnings = contents.warnings;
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
            classes: files.iter().flat_map(Labels::classes).collect(),
            warnings,
        })
    }

    /// The files of a labelled folder: its images, labelled or not, and all below `labels/`.
    pub fn files(folder: &Path) -> Vec<PathBuf> {
        let [images, labels] = subfolders(folder);
        let mut files = Contents::list(&images).unwrap_or_default().inputs;
        let labels = WalkDir::new(labels).follow_links(true).into_iter();
        files.extend(labels.flatten().map(|entry| entry.into_path()));
        files
    }
}

fn subfolders(folder: &Path) -> [PathBuf; 2] {
    ["images", "labels"].map(|name| folder.join(name))
}

fn read_labels(path: &Path) -> Result<Labels, Error> {
    fs::read_to_string(path)
        .map_err(Problem::from)
        .and_then(|text| Labels::parse(&text))
        .map_err(|problem| problem.at(path))
}
