//! What a folder holds.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::format::{Format, has_input_extension};
use crate::{Error, Problem};

/// A picture that is drawn of an input's results, and named after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Drawing {
    /// The image with its detections.
    Overlay,
    /// The scores.
    ScoreMap,
}

impl Drawing {
    /// Every kind.
    pub const ALL: [Self; 2] = [Self::Overlay, Self::ScoreMap];

    /// What follows the input's whole name, so that those of `a.png` and `a.jpg` stay apart.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Overlay => ".overlay.png",
            Self::ScoreMap => ".scores.tif",
        }
    }

    /// The name of the input of which `path` would be a drawing, less any `#PAGE`.
    fn subject(path: &Path) -> Option<String> {
        let name = path.file_name()?.to_string_lossy();
        let mut drawings = Self::ALL.into_iter();
        let subject = drawings.find_map(|drawing| name.strip_suffix(drawing.suffix()))?;
        Some(match subject.rsplit_once('#') {
            Some((file, page)) if page.parse::<usize>().is_ok() => file.into(),
            _ => subject.into(),
        })
    }
}

/// An account of every file below a folder, hidden ones apart.
#[derive(Debug, Default)]
pub struct Contents {
    /// Images and sonar recordings, sorted by path. Those of a format that has no reader are
    /// among them, so that opening them names the cause.
    pub inputs: Vec<PathBuf>,
    /// Folders that could not be listed.
    pub failures: Vec<Error>,
    /// Links that lead nowhere, or in a circle.
    pub warnings: Vec<String>,
    /// The [`Drawing`]s of an earlier search.
    pub drawings: Vec<PathBuf>,
    /// All other files.
    pub others: Vec<PathBuf>,
}

impl Contents {
    /// Lists `folder`, which must hold an input. Links are followed.
    pub fn list(folder: &Path) -> Result<Self, Error> {
        let root = folder.canonicalize();
        let root = root.map_err(|error| Problem::from(error).at(folder))?;
        let leads_above = |link: &Path| link.canonicalize().is_ok_and(|to| root.starts_with(to));
        let mut entries = WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            });
        let mut contents = Self::default();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if !entry.file_type().is_dir() => contents.add_file(entry.into_path()),
                Ok(entry) if entry.depth() > 0 && leads_above(entry.path()) => {
                    entries.skip_current_dir();
                    contents.add_loop(entry.path());
                }
                Ok(_) => {}
                Err(error) => contents.add_error(error, folder),
            }
        }
        contents.set_drawings_aside();
        contents.set_originals_aside();
        if contents.inputs.is_empty() {
            let cause = contents.failures.pop();
            return Err(cause.unwrap_or_else(|| Problem::NoInputs.at(folder)));
        }
        Ok(contents)
    }

    /// A sentence that counts the files that are no inputs, and names one of each extension.
    pub fn passed_over(&self) -> Option<String> {
        const MAX_NAMES: usize = 8;
        let kinds: BTreeMap<_, _> = (self.others.iter().rev())
            .map(|path| (path.extension(), path.display().to_string()))
            .collect();
        let names: Vec<String> = kinds.into_values().take(MAX_NAMES).collect();
        let mut parts = Vec::new();
        if !self.drawings.is_empty() {
            let count = self.drawings.len();
            parts.push(format!("{count} overlay(s) or score map(s)"));
        }
        if !self.others.is_empty() {
            let (count, names) = (self.others.len(), names.join(", "));
            parts.push(format!("{count} file(s) of other kinds, such as {names}"));
        }
        (!parts.is_empty()).then(|| format!("passed over {}", parts.join(" and ")))
    }

    fn add_file(&mut self, path: PathBuf) {
        match Format::of(&path) {
            Some(_) => self.inputs.push(path),
            None => self.others.push(path),
        }
    }

    fn add_loop(&mut self, link: &Path) {
        let cause = "the link leads to a folder that holds it, and is not followed";
        self.warnings.push(format!("{}: {cause}", link.display()));
    }

    fn add_error(&mut self, error: walkdir::Error, folder: &Path) {
        let path = error.path().unwrap_or(folder).to_owned();
        match error.into_io_error() {
            None => self.add_loop(&path),
            // Opening it will report it.
            Some(_) if Format::of(&path).is_some() => self.inputs.push(path),
            Some(cause) if path.is_symlink() && !path.exists() => self.warnings.push(format!(
                "{}: the link leads nowhere: {cause}",
                path.display()
            )),
            Some(cause) => self.failures.push(Problem::from(cause).at(&path)),
        }
    }

    /// A file that has no reader is not missed if its export lies beside it, under the same name.
    fn set_originals_aside(&mut self) {
        let readable = self.inputs.iter().filter(|path| has_input_extension(path));
        let stems: HashSet<PathBuf> = readable.map(|path| path.with_extension("")).collect();
        let is_exported = |path: &mut PathBuf| {
            !has_input_extension(path)
                && stems.contains(&path.with_extension(""))
                && matches!(Format::of(path), Some(Format::Other(_)))
        };
        self.others.extend(self.inputs.extract_if(.., is_exported));
    }

    fn set_drawings_aside(&mut self) {
        let names: HashSet<String> = (self.inputs.iter())
            .filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned()))
            .collect();
        let is_drawing = |path: &mut PathBuf| {
            Drawing::subject(path)
                .is_some_and(|name| has_input_extension(name.as_ref()) || names.contains(&name))
        };
        self.drawings = self.inputs.extract_if(.., is_drawing).collect();
    }
}
