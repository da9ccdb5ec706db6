//! The files that are written. None replaces an input, and none another file without `--force`.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use garchkit_imagery::{Drawing, LabelledFolder, has_input_extension};
use garchkit_output::{IfExists, Inputs, StagedFile};

use super::args::Args;
use super::inputs::{Input, Masks};

/// Names that promise a format which is not written.
const OTHER_FORMATS: [&str; 14] = [
    "geojson", "kml", "kmz", "gpx", "gpkg", "shp", "xml", "html", "jsonl", "ndjson", "parquet",
    "tsv", "xls", "xlsx",
];

pub struct Outputs<'a> {
    args: &'a Args,
    protected: Inputs,
}

impl<'a> Outputs<'a> {
    /// Refuses, before any work, drawings that could not be written.
    pub fn new(args: &'a Args, inputs: &[Input], masks: &Masks) -> Result<Self> {
        let mut protected = Inputs::default();
        protected.extend(inputs.iter().map(|input| &input.path));
        protected.extend(masks.paths());
        if let Some(folder) = &args.examples {
            protected.extend(LabelledFolder::files(folder));
        }
        let outputs = Self { args, protected };

        let mut subjects = HashMap::new();
        for input in inputs {
            let drawings = Drawing::ALL.map(|drawing| outputs.path_of(drawing, &input.name));
            for path in drawings.into_iter().flatten() {
                outputs.check(&path)?;
                if let Some(other) = subjects.insert(path.clone(), &input.path) {
                    let [a, b, path] = [other, &input.path, &path].map(|path| path.display());
                    bail!("{a} and {b} would both be drawn as {path}");
                }
            }
        }
        Ok(outputs)
    }

    /// Starts the file of detections, unless they go to standard output.
    pub fn start_listing(&self) -> Result<Option<StagedFile>> {
        let Some(path) = self.args.out_file() else {
            return Ok(None);
        };
        let refusal = "--out takes a .csv or .json file";
        let name = path.display();
        ensure!(
            !has_input_extension(path),
            "{refusal}, not the image {name}"
        );
        let extension = path.extension().unwrap_or_default();
        let mut others = OTHER_FORMATS.iter();
        if let Some(format) = others.find(|format| extension.eq_ignore_ascii_case(format)) {
            bail!("cannot write {name}: {refusal}, and .{format} is not supported");
        }
        self.stage(path).map(Some)
    }

    /// Where a drawing of the image `name` goes, if it was asked for.
    pub fn path_of(&self, drawing: Drawing, name: &Path) -> Option<PathBuf> {
        let folder = match drawing {
            Drawing::Overlay => self.args.overlay.as_ref()?,
            Drawing::ScoreMap => self.args.score_map.as_ref()?,
        };
        let below: PathBuf = (name.components())
            .filter(|part| matches!(part, Component::Normal(_)))
            .collect();
        let mut path = folder.join(below).into_os_string();
        path.push(drawing.suffix());
        Some(path.into())
    }

    /// Writes a file, and creates its folder.
    pub fn save(
        &self,
        path: &Path,
        write: impl FnOnce(&mut StagedFile) -> io::Result<()>,
    ) -> Result<()> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        let mut file = self.stage(path)?;
        write(&mut file)?;
        Ok(file.commit()?)
    }

    fn check(&self, path: &Path) -> Result<()> {
        self.protected.protect(path)?;
        ensure!(
            self.args.force || !path.is_file(),
            "{} already exists; --force replaces it",
            path.display()
        );
        Ok(())
    }

    fn stage(&self, path: &Path) -> Result<StagedFile> {
        self.check(path)?;
        let if_exists = match self.args.force {
            true => IfExists::Replace,
            false => IfExists::Refuse,
        };
        Ok(StagedFile::create(path, if_exists)?)
    }
}
