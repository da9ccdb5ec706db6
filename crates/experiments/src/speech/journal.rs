//! The file to which a shard appends each finished utterance, so that a killed run can resume.
//!
//! It holds a line of JSON for its [`Head`], then one for each [`Record`]. A line that a kill cut
//! short is dropped.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::Record;
use crate::destination::Destination;
use crate::manifest::Manifest;
use crate::publish::{WORK_FOLDER, claim};

const JOURNAL_FILE: &str = "journal.jsonl";
const MAX_SHARDS: usize = 100_000;

/// Part I of N of a corpus, counted from 1: every N-th utterance. It parses from `I/N`, and prints so.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub(crate) number: usize,
    pub(crate) count: usize,
}

impl Shard {
    pub(crate) const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    pub(crate) fn utterances(self, utterance_count: usize) -> impl Iterator<Item = usize> {
        (self.number - 1..utterance_count).step_by(self.count)
    }

    fn name(self) -> String {
        format!("shard-{}-of-{}", self.number, self.count)
    }

    /// Where its journal and audio lie.
    pub(crate) fn folder(self, out: &Path) -> PathBuf {
        out.join(WORK_FOLDER).join(self.name())
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        (text.split_once('/'))
            .and_then(|(i, n)| {
                Some(Self {
                    number: i.parse().ok()?,
                    count: n.parse().ok()?,
                })
            })
            .filter(|shard| (1..=shard.count).contains(&shard.number) && shard.count <= MAX_SHARDS)
            .ok_or_else(|| format!("expected I/N with 1 ≤ I ≤ N ≤ {MAX_SHARDS}, such as 2/8"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

/// What a journal's records were computed from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Head {
    pub shard: Shard,
    pub utterance_count: usize,
    /// When the program was built: someone who edits an algorithm does not change its version.
    pub built: Option<SystemTime>,
    /// The SHA-256 of the program, which unlike `built` is the same for its copies. Only a part of
    /// a run has it, for the merge to check.
    #[serde(default)]
    pub program_hash: Option<String>,
    pub manifest: Manifest,
}

impl Head {
    /// Whether both have the same inputs and the same settings, as far as those bear on scores.
    pub fn is_same_experiment(&self, other: &Self) -> bool {
        let settings = |manifest: &Manifest| {
            let mut config = manifest.config.clone();
            // The corpus is known by its hashes, wherever it lies.
            config["corpus"] = Value::Null;
            config["report"] = Value::Null;
            (
                manifest.format_version,
                manifest.program_version.clone(),
                config,
                (manifest.own_algorithms.iter().map(|own| own.id.clone())).collect::<Vec<_>>(),
            )
        };
        self.utterance_count == other.utterance_count
            && self.manifest.inputs == other.manifest.inputs
            && settings(&self.manifest) == settings(&other.manifest)
    }
}

/// The whole lines of a journal.
pub struct Contents {
    pub head: Head,
    /// By the utterance's place in the corpus.
    pub records: BTreeMap<usize, Record>,
}

impl Contents {
    /// None if there is no journal, or not even its head is whole.
    pub fn read(folder: &Path) -> Option<Self> {
        let mut lines = BufReader::new(File::open(folder.join(JOURNAL_FILE)).ok()?).lines();
        let head = serde_json::from_str(&lines.next()?.ok()?).ok()?;
        let records = lines.map_while(|line| serde_json::from_str::<Record>(&line.ok()?).ok());
        Some(Self {
            head,
            records: records.map(|record| (record.index, record)).collect(),
        })
    }

    /// The journal in `out` that was written to last.
    pub fn read_latest(out: &Path) -> Option<Self> {
        let modified = |folder: &Path| fs::metadata(folder.join(JOURNAL_FILE))?.modified();
        let mut folders: Vec<(SystemTime, PathBuf)> = (fs::read_dir(out.join(WORK_FOLDER)).ok()?)
            .filter_map(|entry| Some(entry.ok()?.path()))
            .filter_map(|folder| Some((modified(&folder).ok()?, folder)))
            .collect();
        folders.sort();
        folders
            .iter()
            .rev()
            .find_map(|(_, folder)| Self::read(folder))
    }
}

/// A journal open for appending, by one process alone.
pub struct Journal {
    folder: PathBuf,
    file: Mutex<File>,
    _lock: File,
}

impl Journal {
    /// Opens a shard's journal, and returns the records that need no repeating: those without
    /// failures that the same program made for the same experiment.
    pub fn resume(out: Destination, head: &Head) -> Result<(Self, BTreeMap<usize, Record>)> {
        let lock = claim(out.folder, &head.shard.name())?;
        let folder = head.shard.folder(out.folder);
        let earlier = Contents::read(&folder);
        if let Some(old) = &earlier
            && !old.head.is_same_experiment(head)
            && old.records.values().any(|record| record.failure.is_none())
        {
            out.check_owner(&old.head.manifest, &head.manifest, "the unfinished work")?;
        }
        let earlier =
            earlier.filter(|old| old.head.is_same_experiment(head) && old.head.built == head.built);
        if earlier.is_none() && folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        let mut records = earlier.map(|contents| contents.records).unwrap_or_default();
        records.retain(|_, record| !record.has_failure());

        fs::create_dir_all(&folder)?;
        let path = folder.join(JOURNAL_FILE);
        let mut text = line(head)?;
        for record in records.values() {
            text.extend(line(record)?);
        }
        garchkit_output::write(&path, text)?;
        let file = Mutex::new(OpenOptions::new().append(true).open(&path)?);
        Ok((
            Self {
                folder,
                file,
                _lock: lock,
            },
            records,
        ))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn append(&self, record: &Record) -> Result<()> {
        let line = line(record)?;
        (self.file.lock().expect("no holder panics").write_all(&line))
            .with_context(|| format!("cannot write in {}", self.folder.display()))
    }
}

fn line(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}
