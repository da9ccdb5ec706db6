//! Cross-validation on a folder of images with YOLO labels.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use garchkit_imagery::LabelledFolder;

use super::config::Config;
use super::evaluation::{Set, Split};
use super::saved::{RESULTS_VERSION, Results};
use crate::results::Run;
use crate::source::Source;

/// garchkit 0.1.0 ignored this class, and its experiment files have no key that says so.
const ONCE_IGNORED_CLASS: u32 = 9;

pub struct Plan {
    folder: PathBuf,
    labelled: LabelledFolder,
    splits: Vec<Split>,
    division: String,
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.labelled.examples.len();
        write!(
            formatter,
            "{count} images of {}; {}",
            self.folder.display(),
            self.division
        )
    }
}

impl Plan {
    pub(super) fn new(config: &Config, folder: &Path, source: &Source) -> Result<Self> {
        let ignored = config.ignore_classes.as_deref().unwrap_or_default();
        let mut labelled = LabelledFolder::open(folder, 0, ignored)?;
        if config.ignore_classes.is_none() && labelled.classes.contains(&ONCE_IGNORED_CLASS) {
            labelled.warnings.push(format!(
                "boxes of class {ONCE_IGNORED_CLASS} count as targets, though garchkit 0.1.0 \
                 ignored them: set `ignore_classes = [{ONCE_IGNORED_CLASS}]` for its results, \
                 or `ignore_classes = []` if they are targets"
            ));
        }
        let groups: Vec<String> = match &config.group_column {
            Some(column) => read_groups(&folder.join("manifest.csv"), column, &labelled.names)
                .map_err(|error| source.invalid("group_column", format!("{error:#}")))?,
            None => (0..labelled.names.len())
                .map(|index| format!("fold {}", index % config.folds + 1))
                .collect(),
        };
        let split = |name: &String| {
            let (scored, learned) = (0..groups.len()).partition(|&index| groups[index] == *name);
            Split {
                name: name.clone(),
                learned,
                scored,
            }
        };
        let splits: Vec<Split> = BTreeSet::from_iter(&groups)
            .into_iter()
            .map(split)
            .collect();
        for split in &splits {
            let mut targets = split
                .learned
                .iter()
                .flat_map(|&index| &labelled.examples[index].targets);
            ensure!(
                targets.any(|target| !target.is_ignored),
                "{}: without {}, no target is left to learn from",
                folder.display(),
                split.name
            );
        }
        let count = splits.len();
        let mut division = match &config.group_column {
            Some(column) => format!(
                "each of the {count} values of the manifest's \"{column}\" is scored with the rest as examples"
            ),
            None => format!(
                "images are dealt in turn into {count} folds, each scored with the rest as examples"
            ),
        };
        for class in labelled
            .classes
            .iter()
            .filter(|class| ignored.contains(class))
        {
            division += &format!("; boxes of class {class} are ignored");
        }
        Ok(Self {
            folder: folder.to_owned(),
            division,
            labelled,
            splits,
        })
    }

    pub(super) fn compute(self, config: &Config, run: &Run) -> Result<Results> {
        self.labelled
            .warnings
            .iter()
            .for_each(|warning| run.warn(warning));
        for name in &self.labelled.names {
            for file in [
                Path::new("images").join(name),
                Path::new("labels").join(name).with_extension("txt"),
            ] {
                run.record_input(file.to_string_lossy(), &self.folder.join(&file))?;
            }
        }
        let set = Set {
            name: &self
                .folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy(),
            division: self.division,
            examples: &self.labelled.examples,
            splits: &self.splits,
        };
        let progress = run.progress(config.methods.len() * self.splits.len());
        Ok(Results {
            version: RESULTS_VERSION,
            sets: vec![set.evaluate(config, &progress)?],
            illustration: None,
            clutter_checks: Vec::new(),
        })
    }
}

/// Each image's value in `column` of a CSV file that has an `image` column.
fn read_groups(manifest: &Path, column: &str, names: &[PathBuf]) -> Result<Vec<String>> {
    let read = || -> Result<Vec<String>> {
        let mut reader = csv::ReaderBuilder::new()
            .trim(csv::Trim::All)
            .from_path(manifest)?;
        let headers = reader.headers()?.clone();
        let position = |name: &str| {
            let columns = || Vec::from_iter(&headers).join(", ");
            (headers.iter().position(|header| header == name))
                .ok_or_else(|| anyhow!("no column `{name}`; it has {}", columns()))
        };
        let (image, group) = (position("image")?, position(column)?);
        let groups: HashMap<PathBuf, String> = (reader.records())
            .map(|record| record.map(|record| (record[image].into(), record[group].into())))
            .collect::<Result<_, _>>()?;
        let group_of = |name: &PathBuf| {
            groups
                .get(name)
                .cloned()
                .ok_or_else(|| anyhow!("no row for {}", name.display()))
        };
        names.iter().map(group_of).collect()
    };
    read().with_context(|| manifest.display().to_string())
}
