//! The search of one input file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use garchkit_anomaly::{Detection, Detector, Raster};
use garchkit_imagery::xtf::Position;
use garchkit_imagery::{Drawing, Error, Source, render};

use super::inputs::{Input, Masks};
use super::outputs::Outputs;
use crate::files::contain_panic;

/// What was found in one image.
pub struct Found {
    /// The input's name, with `#PAGE` after it from a TIFF's second page on.
    pub name: PathBuf,
    /// Rows and columns.
    pub size: (usize, usize),
    /// The detections, best first, each with its place in a swath.
    pub rows: Vec<(Detection, Option<Position>)>,
    /// Each names the file.
    pub warnings: Vec<String>,
}

pub struct Job<'a> {
    pub detector: Detector,
    pub channel_pair: usize,
    pub masks: Masks,
    pub outputs: Outputs<'a>,
}

impl Job<'_> {
    /// One result for each page.
    pub fn search(&self, input: &Input) -> Vec<Result<Found>> {
        contain_panic(&input.path, || {
            let pages = Source::open_pages(&input.path, self.channel_pair).zip(1..);
            let search_page = |(source, page)| match source {
                Ok(source) => self
                    .search_source(input, page, &source)
                    .with_context(|| of_page(&input.path, page).display().to_string()),
                Err(Error { problem, .. }) => {
                    Err(anyhow!("{}", problem.at(&of_page(&input.path, page))))
                }
            };
            pages.map(search_page).collect()
        })
        .unwrap_or_else(|fault| vec![Err(fault)])
    }

    fn search_source(&self, input: &Input, page: usize, source: &Source) -> Result<Found> {
        let [name, path] = [&input.name, &input.path].map(|file| of_page(file, page));
        let detections = match self.masks.of(input)? {
            Some(mask) => self.search_raster(&name, &mask.over(source)?)?,
            None => self.search_raster(&name, source)?,
        };
        let position = |detection: &Detection| match source {
            Source::Swath(swath) => Some(swath.position(detection.x, detection.y)),
            Source::Picture(_) => None,
        };
        let warnings = [source.warnings(), &self.detector.warnings(source.size())].concat();
        Ok(Found {
            name,
            size: source.size(),
            rows: detections
                .iter()
                .map(|detection| (*detection, position(detection)))
                .collect(),
            warnings: (warnings.iter())
                .map(|warning| format!("{}: {warning}", path.display()))
                .collect(),
        })
    }

    fn search_raster(&self, name: &Path, image: &dyn Raster) -> Result<Vec<Detection>> {
        let detections = match self.outputs.path_of(Drawing::ScoreMap, name) {
            None => self.detector.detect(image)?,
            Some(path) => {
                let (detections, map) = self.detector.detect_with_map(image)?;
                (self.outputs).save(&path, |file| render::write_score_map(file, map.view()))?;
                detections
            }
        };
        if let Some(path) = self.outputs.path_of(Drawing::Overlay, name) {
            let size_px = self.detector.summary().target_size_px;
            self.outputs.save(&path, |file| {
                render::write_overlay(file, image, &detections, size_px)
            })?;
        }
        Ok(detections)
    }
}

/// `page` counts from 1.
fn of_page(file: &Path, page: usize) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    if page > 1 {
        name.push(format!("#{page}"));
    }
    name.into()
}
