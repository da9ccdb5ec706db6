//! The files that are written.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use garchkit_imagery::{Drawing, LabelledFolder, has_input_extension};
use garchkit_output::StagedFile;

use super::inputs::{Input, Masks};
use super::request::Request;
use crate::files::{Destinations, create_folder};

/// Names that promise a format which is not written.
const OTHER_FORMATS: [&str; 14] = [
    "geojson", "kml", "kmz", "gpx", "gpkg", "shp", "xml", "html", "jsonl", "ndjson", "parquet",
    "tsv", "xls", "xlsx",
];

pub struct Outputs<'a> {
    request: &'a Request,
    destinations: Destinations,
}

impl<'a> Outputs<'a> {
    /// Refuses, before any work, drawings that could not be written.
    pub fn new(request: &'a Request, inputs: &[Input], masks: &Masks) -> Result<Self> {
        let examples = request
            .examples
            .iter()
            .flat_map(|folder| LabelledFolder::files(folder));
        let searched = inputs
            .iter()
            .map(|input| &input.path)
            .chain(masks.paths())
            .cloned();
        let outputs = Self {
            request,
            destinations: Destinations::new(searched.chain(examples), request.may_replace),
        };

        let mut subjects = HashMap::new();
        for input in inputs {
            let drawings = Drawing::ALL.map(|drawing| outputs.path_of(drawing, &input.name));
            for path in drawings.into_iter().flatten() {
                outputs.destinations.check(&path)?;
                if let Some(other) = subjects.insert(path.clone(), &input.path) {
                    let [a, b, path] = [other, &input.path, &path].map(|path| path.display());
                    bail!("{a} and {b} would both be drawn as {path}");
                }
            }
        }
        Ok(outputs)
    }

    pub fn stage_listing(&self, path: &Path) -> Result<StagedFile> {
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
        self.destinations.stage(path)
    }

    /// Where a drawing of the image `name` goes, if it was asked for.
    pub fn path_of(&self, drawing: Drawing, name: &Path) -> Option<PathBuf> {
        let folder = match drawing {
            Drawing::Overlay => self.request.overlay.as_ref()?,
            Drawing::ScoreMap => self.request.score_map.as_ref()?,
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
        path.parent().map(create_folder).transpose()?;
        let mut file = self.destinations.stage(path)?;
        write(&mut file)?;
        Ok(file.commit()?)
    }
}
