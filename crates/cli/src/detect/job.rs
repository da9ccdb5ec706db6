//! The search of one input file.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail};
use garchkit_anomaly::{Detection, Detector, Raster, Summary};
use garchkit_imagery::xtf::Position;
use garchkit_imagery::{Mask, Source, find_inputs, render};
use garchkit_output::{IfExists, StagedFile};

use super::Args;

pub struct Input {
    pub path: PathBuf,
    /// The path below the folder that was named, or else the file's name.
    pub name: PathBuf,
}

pub fn list_inputs(arguments: &[PathBuf]) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for argument in arguments {
        let (root, paths) = match argument.is_dir() {
            true => (argument.as_path(), find_inputs(argument)?),
            false => (
                argument.parent().unwrap_or(argument),
                vec![argument.clone()],
            ),
        };
        for path in paths {
            // Among several arguments, only the whole path tells two files of one name apart.
            let name = if arguments.len() > 1 {
                &path
            } else {
                path.strip_prefix(root)?
            }
            .to_owned();
            inputs.push(Input { path, name });
        }
    }
    Ok(inputs)
}

enum Masks {
    None,
    Shared(Mask),
    /// By the path below the folder, without its extension.
    Each(HashMap<PathBuf, PathBuf>),
}

impl Masks {
    fn open(path: Option<&Path>) -> Result<Self> {
        Ok(match path {
            None => Self::None,
            Some(folder) if folder.is_dir() => {
                let masks = list_inputs(&[folder.to_owned()])?.into_iter();
                Self::Each(
                    masks
                        .map(|mask| (mask.name.with_extension(""), mask.path))
                        .collect(),
                )
            }
            Some(file) => Self::Shared(Mask::open(file)?),
        })
    }
}

/// What was found in one file.
pub struct Found {
    /// Rows and columns.
    pub size: (usize, usize),
    pub rows: Vec<(Detection, Option<Position>)>,
    pub warnings: Vec<String>,
}

pub struct Job<'a> {
    args: &'a Args,
    detector: Detector,
    masks: Masks,
}

impl<'a> Job<'a> {
    pub fn new(args: &'a Args, detector: Detector) -> Result<Self> {
        let masks = Masks::open(args.mask.as_deref())?;
        Ok(Self {
            args,
            detector,
            masks,
        })
    }

    pub fn summary(&self) -> Summary {
        self.detector.summary()
    }

    pub fn search(&self, input: &Input) -> Result<Found> {
        let source = Source::open(&input.path, self.args.channel_pair_index())?;
        let detections = self
            .search_masked(input, &source)
            .with_context(|| input.path.display().to_string())?;
        let position = |detection: &Detection| match &source {
            Source::Swath(swath) => Some(swath.position(detection.x, detection.y)),
            Source::Picture(_) => None,
        };
        let (rows, columns) = source.size();
        let mut warnings = source.warnings().to_vec();
        let target_size_px = self.summary().target_size_px;
        if (rows.min(columns) as f64) < target_size_px {
            warnings.push(format!("{columns} x {rows} pixels cannot hold a target of {target_size_px:.0}; see --target-size"));
        }
        Ok(Found {
            size: (rows, columns),
            rows: detections
                .iter()
                .map(|detection| (*detection, position(detection)))
                .collect(),
            warnings,
        })
    }

    fn search_masked(&self, input: &Input, source: &Source) -> Result<Vec<Detection>> {
        match &self.masks {
            Masks::None => self.search_raster(input, source),
            Masks::Shared(mask) => self.search_raster(input, &mask.over(source)?),
            Masks::Each(paths) => {
                let key = input.name.with_extension("");
                let by_file_name = || paths.get(Path::new(key.file_name()?));
                let Some(path) = paths.get(&key).or_else(by_file_name) else {
                    bail!("the mask folder has no image named {}", key.display());
                };
                self.search_raster(input, &Mask::open(path)?.over(source)?)
            }
        }
    }

    fn search_raster(&self, input: &Input, image: &dyn Raster) -> Result<Vec<Detection>> {
        let detections = match &self.args.score_map {
            None => self.detector.detect(image)?,
            Some(folder) => {
                let (detections, map) = self.detector.detect_with_map(image)?;
                save(folder, input, "scores.tif", |file| {
                    render::write_score_map(file, map.view())
                })?;
                detections
            }
        };
        if let Some(folder) = &self.args.overlay {
            let size_px = self.summary().target_size_px;
            save(folder, input, "overlay.png", |file| {
                render::write_overlay(file, image, &detections, size_px)
            })?;
        }
        Ok(detections)
    }
}

/// Writes `FOLDER/NAME.SUFFIX`. The name keeps its extension, so `a.png` and `a.jpg` stay apart.
fn save(
    folder: &Path,
    input: &Input,
    suffix: &str,
    write: impl FnOnce(&mut StagedFile) -> io::Result<()>,
) -> Result<()> {
    let below: PathBuf = input
        .name
        .components()
        .filter(|part| matches!(part, Component::Normal(_)))
        .collect();
    let path = folder.join(below).with_added_extension(suffix);
    let parent = path.parent().unwrap_or(folder);
    fs::create_dir_all(parent).with_context(|| format!("cannot create {}", parent.display()))?;
    let mut file = StagedFile::create(&path, IfExists::Replace)?;
    write(&mut file)?;
    Ok(file.commit()?)
}
