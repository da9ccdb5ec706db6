//! Cleaning one recording, a block at a time.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use garchkit_audio::{Reader, Writer, Written};
use garchkit_estimators::Options;

use super::before_after::BeforeAfter;
use super::noise::NoiseHint;
use super::place::{self, Input, Output};
use crate::files::Destinations;

pub struct Recording<'a> {
    options: &'a Options,
    noise_hint: &'a NoiseHint,
    input: &'a Input<'a>,
    reader: Reader,
    output: &'a Output,
    plot: Option<BeforeAfter>,
}

impl<'a> Recording<'a> {
    pub fn new(
        options: &'a Options,
        noise_hint: &'a NoiseHint,
        input: &'a Input,
        reader: Reader,
        output: &'a Output,
    ) -> Self {
        Self {
            options,
            noise_hint,
            input,
            reader,
            output,
            plot: None,
        }
    }

    /// Returns the warnings for the user. After an error, no file has changed.
    pub fn clean(
        mut self,
        destinations: &Destinations,
        plot: Option<&Path>,
    ) -> Result<Vec<String>> {
        let start_plot = |path| BeforeAfter::new(path, destinations, self.reader.spec());
        self.plot = plot.map(start_plot).transpose()?;
        let written = match self.output.path() {
            None => self.stream_to(io::stdout().lock())?,
            Some(path) => {
                let mut file = destinations.stage(path)?;
                let written = if place::is_device(path) {
                    self.stream_to(&mut file)?
                } else {
                    self.copy_to(&mut file, |_| Ok(()), Writer::finish)?
                };
                file.commit()?;
                written
            }
        };
        let warnings = self.warnings(written);
        self.plot.map(BeforeAfter::save).transpose()?;
        Ok(warnings)
    }

    /// For a sink that cannot seek, and at whose other end somebody may be listening.
    fn stream_to(&mut self, sink: impl Write) -> Result<Written> {
        self.copy_to(sink, Writer::flush, Writer::finish_pipe)
    }

    fn copy_to<W: Write>(
        &mut self,
        sink: W,
        after_block: fn(&mut Writer<W>) -> garchkit_audio::Result<()>,
        finish: fn(Writer<W>) -> garchkit_audio::Result<Written>,
    ) -> Result<Written> {
        let Self {
            options,
            noise_hint,
            input,
            reader,
            output,
            plot,
        } = self;
        let name_input = || input.to_string();
        let name_output = |error| match (error, output.path()) {
            // A staged file's errors already name it.
            (garchkit_audio::Error::Io(error), Some(_)) => anyhow::Error::new(error),
            (error, _) => anyhow::Error::new(error).context(format!("cannot write {output}")),
        };

        let (mut noisy, mut cleaned) = (Vec::new(), Vec::new());
        let mut writer = Writer::with_timecode(
            sink,
            output.container,
            reader.spec(),
            reader.frame_count(),
            &reader.timecode(),
        )
        .map_err(name_output)?;
        let mut enhancer = noise_hint
            .start(input, reader, options, &mut noisy)
            .with_context(name_input)?;
        let mut deliver = |noisy: &mut Vec<f32>, cleaned: &mut Vec<f32>| {
            plot.iter_mut().for_each(|plot| plot.push(noisy, cleaned));
            let outcome = writer
                .write(cleaned)
                .and_then(|()| after_block(&mut writer));
            noisy.clear();
            cleaned.clear();
            outcome.map_err(name_output)
        };
        while !noisy.is_empty() || reader.read_block(&mut noisy).with_context(name_input)? > 0 {
            enhancer.push(&noisy, &mut cleaned);
            deliver(&mut noisy, &mut cleaned)?;
        }
        enhancer.finish(&mut cleaned);
        deliver(&mut noisy, &mut cleaned)?;
        finish(writer).map_err(name_output)
    }

    fn warnings(&self, written: Written) -> Vec<String> {
        let Self { input, output, .. } = self;
        let of_input = self
            .reader
            .warnings()
            .into_iter()
            .map(|warning| format!("{input}: {warning}"));
        let of_output = written
            .warnings
            .iter()
            .map(|warning| format!("{output}: {warning}"));
        of_input.chain(of_output).collect()
    }
}
