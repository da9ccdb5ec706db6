//! The speech and the noise that analyses run on.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use garchkit_audio::{Noise, Utterance, scan_corpus};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::phrases;
use crate::protocol::{FitScope, NoiseSource, Protocol};
use crate::results::Run;
use crate::source::Source;
use crate::statistics::Numbering;

/// The folder that the key `corpus` names.
pub fn corpus_folder(corpus: Option<&Path>, source: &Source) -> Result<PathBuf> {
    let missing = || source.invalid("corpus", "name a folder of speech, or give --corpus DIR");
    corpus
        .map(|folder| source.resolve(folder))
        .ok_or_else(missing)
}

/// Puts the hashes of a noise's recordings in the manifest, under `name`, and tells of their flaws.
pub fn record_noise(noise: &NoiseSource, name: &str, run: &Run) -> Result<()> {
    let NoiseSource::Shared(Noise::Recordings(recordings)) = noise else {
        return Ok(());
    };
    for (path, warning) in recordings.warnings() {
        run.warn(format!("{}: {warning}", path.display()));
    }
    recordings
        .paths()
        .enumerate()
        .try_for_each(|(number, path)| {
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            run.record_input(format!("{name}/{number}/{file_name}"), path)
        })
}

pub struct Inputs {
    pub utterances: Vec<Utterance>,
    pub noise: NoiseSource,
    folder: PathBuf,
    /// The utterance for analyses that show only one.
    chosen: usize,
    sample_rate_hz: u32,
}

impl Inputs {
    pub fn find(
        corpus: Option<&Path>,
        chosen_id: Option<&str>,
        protocol: &Protocol,
        source: &Source,
    ) -> Result<Self> {
        if protocol.fit_scope == FitScope::Speaker {
            return Err(source.invalid(
                "protocol.fit_scope",
                "only the kind `speech` fits each speaker",
            ));
        }
        let folder = corpus_folder(corpus, source)?;
        let utterances = scan_corpus(&folder).map_err(|error| source.invalid("corpus", error))?;
        let is_chosen = |utterance: &Utterance| chosen_id.is_none_or(|id| id == utterance.id);
        let chosen = utterances.iter().position(is_chosen).ok_or_else(|| {
            let first: Vec<&str> = utterances.iter().take(3).map(|u| u.id.as_str()).collect();
            source.invalid(
                "utterance",
                format!(
                    "the corpus has no such utterance; its first are {}",
                    first.join(", ")
                ),
            )
        })?;
        let noise = protocol.noise.load(utterances.iter(), source)?;
        Ok(Self {
            utterances,
            noise,
            folder,
            chosen,
            sample_rate_hz: protocol.sample_rate_hz,
        })
    }

    /// Analyses the samples of the chosen utterance.
    pub fn with_chosen<T>(
        &self,
        run: &Run,
        analyse: impl FnOnce(&Utterance, &[f32]) -> Result<T>,
    ) -> Result<T> {
        self.enter(run)?;
        if let NoiseSource::OtherSpeakers(corpus) = &self.noise {
            for utterance in corpus {
                // Babble passes over a file that cannot be read.
                let _ = run.record_input(&utterance.id, &utterance.path);
            }
        }
        self.with(&self.utterances[self.chosen], run, analyse)
    }

    /// Analyses every utterance in parallel. One that fails is named and left out.
    pub fn with_each<T: Send>(
        &self,
        run: &Run,
        analyse: impl Fn(&Utterance, &[f32]) -> Result<T> + Sync,
    ) -> Result<Vec<Row<T>>> {
        self.enter(run)?;
        let progress = run.progress(self.utterances.len());
        let rows = self.utterances.par_iter().filter_map(|utterance| {
            let result = self.with(utterance, run, &analyse);
            progress.advance(1);
            let findings = result.inspect_err(|error| run.problem(error)).ok()?;
            Some(Row {
                utterance: utterance.id.clone(),
                speaker: utterance.speaker.clone(),
                findings,
            })
        });
        let rows: Vec<Row<T>> = rows.collect();
        ensure!(!rows.is_empty(), "no utterance could be analysed");
        Ok(rows)
    }

    fn enter(&self, run: &Run) -> Result<()> {
        run.check_is_outside(&self.folder)?;
        record_noise(&self.noise, "noise", run)
    }

    /// Reads one utterance, records its hash, and analyses its samples.
    pub fn with<T>(
        &self,
        utterance: &Utterance,
        run: &Run,
        analyse: impl FnOnce(&Utterance, &[f32]) -> Result<T>,
    ) -> Result<T> {
        let audio = garchkit_audio::read(&utterance.path)?;
        audio
            .warnings
            .iter()
            .for_each(|warning| run.warn(format!("{}: {warning}", utterance.id)));
        run.record_input(&utterance.id, &utterance.path)?;
        let analysed = || {
            let samples = audio.into_mono_at(self.sample_rate_hz)?;
            ensure!(samples.iter().any(|&sample| sample != 0.0), "it is silent");
            analyse(utterance, &samples)
        };
        analysed().with_context(|| format!("cannot analyse {}", utterance.id))
    }
}

impl fmt::Display for Inputs {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (count, chosen) = (self.utterances.len(), &self.utterances[self.chosen].id);
        write!(
            formatter,
            "Utterances: {count}. An analysis of a single one takes {chosen}."
        )
    }
}

/// What an analysis found in one utterance.
#[derive(Serialize, Deserialize)]
pub struct Row<T> {
    pub utterance: String,
    pub speaker: String,
    pub findings: T,
}

/// A number for each row's speaker, as the statistics take it.
pub fn speaker_numbers<T>(rows: &[Row<T>]) -> Vec<usize> {
    let mut numbering = Numbering::default();
    rows.iter().map(|row| numbering.of(&row.speaker)).collect()
}

/// Such as `16 utterances of 16 speakers`.
pub fn sample_phrase<T>(rows: &[Row<T>]) -> String {
    let last_speaker = speaker_numbers(rows).into_iter().max();
    phrases::sample(rows.len(), last_speaker.map_or(0, |last| last + 1))
}
