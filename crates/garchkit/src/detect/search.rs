//! The steps from a request to its detections.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use garchkit_anomaly::{Detector, Summary};
use garchkit_imagery::LabelledFolder;
use garchkit_output::StagedFile;
use rayon::prelude::*;

use super::{
    inputs::{self, Input, Masks},
    job::{Found, Job},
    outputs::Outputs,
    request::Request,
};
use crate::notice::Notice;

/// A request whose files are found, and whose drawings can be written.
pub struct Plan<'a> {
    request: &'a Request,
    inputs: Vec<Input>,
    masks: Masks,
    outputs: Outputs<'a>,
}

impl<'a> Plan<'a> {
    /// Checks all that is quick to check. `notices` gets what was left out, and why.
    pub fn new(request: &'a Request, notices: &mut Vec<Notice>) -> Result<Self> {
        request.options.validate()?;
        let inputs = inputs::list(&request.images, notices)?;
        let masks = Masks::open(request.mask.as_deref())?;
        let outputs = Outputs::new(request, &inputs, &masks)?;
        Ok(Self {
            request,
            inputs,
            masks,
            outputs,
        })
    }

    /// Starts a CSV or JSON file for the detections.
    pub fn stage_listing(&self, path: &Path) -> Result<StagedFile> {
        self.outputs.stage_listing(path)
    }

    /// Prepares the detector. `notices` gets what it learnt.
    pub fn prepare(self, notices: &mut Vec<Notice>) -> Result<Search<'a>> {
        let Self {
            request,
            inputs,
            masks,
            outputs,
        } = self;
        let detector = match &request.examples {
            None => Detector::new(&request.options)?,
            Some(folder) => learn(folder, request, notices)?,
        };
        Ok(Search {
            inputs,
            job: Job {
                detector,
                channel_pair: request.channel_pair,
                masks,
                outputs,
            },
        })
    }
}

fn learn(folder: &Path, request: &Request, notices: &mut Vec<Notice>) -> Result<Detector> {
    let labelled = LabelledFolder::open(folder, request.channel_pair, &request.ignored_classes)?;
    notices.extend(
        labelled
            .warnings
            .iter()
            .map(|warning| Notice::Warning(warning.to_string())),
    );
    let detector = Detector::learn(&labelled.examples, &request.options)
        .with_context(|| folder.display().to_string())?;
    let summary = detector.summary();
    notices.push(Notice::Note(format!(
        "learned from {} image(s): targets of {:.0} pixels, {} intensity, {} score",
        labelled.examples.len(),
        summary.target_size_px,
        summary.intensity,
        summary.statistic
    )));
    Ok(detector)
}

/// A detector, and the files that it is to search.
pub struct Search<'a> {
    inputs: Vec<Input>,
    job: Job<'a>,
}

impl Search<'_> {
    /// What the detector looks for.
    pub fn summary(&self) -> Summary {
        self.job.detector.summary()
    }

    /// Searches on rayon's threads, as far as is asked for. Each item is one file, in order, with a
    /// result for each of its pages.
    pub fn files(&self) -> impl Iterator<Item = Vec<Result<Found>>> {
        let search = |batch: &[Input]| {
            batch
                .par_iter()
                .map(|input| self.job.search(input))
                .collect::<Vec<_>>()
        };
        batches(&self.inputs).flat_map(search)
    }

    /// The number of [`files`](Self::files).
    pub fn file_count(&self) -> usize {
        self.inputs.len()
    }
}

/// Small files share the threads. A large one has them to itself, and so does its memory.
fn batches(mut inputs: &[Input]) -> impl Iterator<Item = &[Input]> {
    const MAX_FILES: usize = 64;
    const MAX_BYTES: u64 = 16 << 20;
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fits = |input: &&Input| {
            bytes += fs::metadata(&input.path).map_or(0, |metadata| metadata.len());
            bytes <= MAX_BYTES
        };
        let count = inputs.iter().take(MAX_FILES).take_while(fits).count();
        inputs.split_off(..count.max(1))
    })
}
