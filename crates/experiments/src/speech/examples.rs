//! The signals that are kept to be listened to.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use garchkit_audio::{Container, Encoding, Spec};
use serde::{Deserialize, Serialize};

use super::config::Config;
use super::design::Design;
use super::level::peak;
use super::record::Record;
use crate::report::Report;
use crate::results::{Run, Saved, path_in_created_folder};

const INDEX_FILE: &str = "audio/index.json";
/// The SNR of the paper's own example.
const EXAMPLE_SNR_DB: f64 = 5.0;
/// The level of the clean signal, which leaves 12 dB for the noise.
const CLEAN_PEAK: f32 = 0.25;
/// The report embeds no more than these, so that it stays quick to open.
const MAX_EMBEDDED_GROUPS: usize = 8;

/// One utterance under one condition.
#[derive(Serialize, Deserialize)]
struct Group {
    utterance: String,
    condition: String,
    /// A label and a file for the clean signal and for each algorithm.
    signals: Vec<(String, String)>,
}

/// The conditions whose signals are kept.
pub fn conditions(config: &Config, design: &Design) -> Vec<usize> {
    let distance = |condition: &usize| {
        let snr_db = design.grid.setting(*condition, "snr_db").as_f64();
        (snr_db.unwrap_or_default() - EXAMPLE_SNR_DB).abs()
    };
    let all = 0..design.grid.condition_count();
    match config.audio.all_conditions {
        true => all.collect(),
        false => all
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .into_iter()
            .collect(),
    }
}

/// The file of a task's output or, without a task, of the clean signal.
pub fn file_name(design: &Design, utterance: usize, task: Option<usize>) -> String {
    let stem = task.map_or("clean".to_owned(), |task| {
        let id = design.methods[design.tasks[task].method].id();
        let id = id.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        format!("{}-{id:.60}", task + 1)
    });
    format!("audio/{}/{stem}.wav", utterance + 1)
}

/// Writes a signal at the gain that all of its utterance's signals share, or less if it would clip.
pub fn write(folder: &Path, name: &str, signal: &[f32], clean: &[f32], rate_hz: u32) -> Result<()> {
    let gain = (CLEAN_PEAK / peak(clean)).min(0.999 / peak(signal));
    let scaled: Vec<f32> = signal.iter().map(|sample| gain * sample).collect();
    let spec = Spec::new(rate_hz, 1, Encoding::Int16);
    let (bytes, _) = garchkit_audio::encode(&scaled, Container::Wav, spec)?;
    Ok(garchkit_output::write(
        path_in_created_folder(folder, Path::new(name))?,
        bytes,
    )?)
}

/// Copies the kept signals from their shards' folders to the results, with an index.
pub fn save(
    config: &Config,
    design: &Design,
    records: &[Record],
    run: &Run,
    folder_of_utterance: impl Fn(usize) -> PathBuf,
) -> Result<()> {
    let mut groups = Vec::new();
    for record in records.iter().take(config.audio.utterances) {
        let folder = folder_of_utterance(record.index);
        for condition in conditions(config, design) {
            let outputs = (design.methods.iter().enumerate())
                .map(|(index, method)| (method.label(), Some(design.task(condition, index))));
            let mut signals = Vec::new();
            for (label, task) in [("Clean".to_owned(), None)].into_iter().chain(outputs) {
                let name = file_name(design, record.index, task);
                if folder.join(&name).exists() {
                    fs::copy(folder.join(&name), run.path(&name)?)
                        .with_context(|| format!("cannot write {name}"))?;
                    signals.push((label, name));
                }
            }
            let condition = design.grid.describe(condition, &design.grid.swept());
            groups.push(Group {
                utterance: record.utterance.clone(),
                condition,
                signals,
            });
        }
    }
    groups.retain(|group| !group.signals.is_empty());
    match groups.is_empty() {
        true => Ok(()),
        false => run.save_json(INDEX_FILE, &groups),
    }
}

pub fn add_players(saved: &Saved, report: &mut Report) -> Result<()> {
    if !saved.path(INDEX_FILE).exists() {
        return Ok(());
    }
    let groups: Vec<Group> = saved.load_json(INDEX_FILE)?;
    report.section("Audio");
    for group in groups.iter().take(MAX_EMBEDDED_GROUPS) {
        report.paragraph(format!("{}. {}", group.utterance, group.condition).trim_end());
        for (label, file) in &group.signals {
            report.audio(label, &saved.path(file))?;
        }
    }
    if groups.len() > MAX_EMBEDDED_GROUPS {
        report.paragraph(&format!("{INDEX_FILE} lists the other signals."));
    }
    Ok(())
}
