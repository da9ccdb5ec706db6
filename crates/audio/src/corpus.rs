//! A corpus is a folder tree of recordings.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::read::{Opening, Signature};
use crate::{Error, Reader, Result};

/// Extensions that mark a file as audio. Of several files with one stem, the first here leads.
const EXTENSIONS: [&str; 29] = [
    "wav", "flac", "sph", "nist", "wv1", "wv2", "m4a", "ogg", "oga", "mp3", "aac", "opus", "aif",
    "aiff", "aifc", "bwf", "rf64", "w64", "caf", "m4b", "amr", "wma", "mp4", "m4v", "mov", "3gp",
    "3g2", "webm", "mkv",
];

/// One recording of a corpus.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Utterance {
    /// The path below the corpus, with `/` between folders and no extension: `TEST/DR1/FAKS0/SX43`.
    /// It is unique: a second recording with the same stem keeps its extension.
    pub id: String,
    /// The folder that holds the file, as in TIMIT. Where all files share one folder, it is the
    /// name up to its last `_` or `-`, as in VCTK's `p232_001`.
    pub speaker: String,
    /// The file.
    pub path: PathBuf,
}

/// What a folder tree holds. Every file is a recording, or is counted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inventory {
    /// The recordings, in the order of their ids, whatever their case. A file or folder that cannot
    /// be read is listed too, so that reading it names the cause while the rest go on.
    pub recordings: Vec<Utterance>,
    /// Files that have neither the content nor the extension of a recording.
    pub not_audio: usize,
    /// Files and folders whose names start with a dot.
    pub hidden: usize,
    /// Second copies: files with the stem and the samples of a recording, such as `SX43.WAV.wav`
    /// beside `SX43.WAV`, and links back to a folder above.
    pub duplicates: usize,
}

/// The recordings of [`take_inventory`].
pub fn scan_corpus(folder: impl AsRef<Path>) -> Result<Vec<Utterance>> {
    Ok(take_inventory(folder)?.recordings)
}

/// Lists what is in and below `folder`. A folder with no audio is an error.
pub fn take_inventory(folder: impl AsRef<Path>) -> Result<Inventory> {
    let folder = folder.as_ref();
    let mut inventory = Inventory::default();
    let mut by_stem: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for path in audio_files(folder, &mut inventory).map_err(|error| error.at(folder))? {
        by_stem
            .entry(stem(&relative_name(folder, &path)).to_lowercase())
            .or_default()
            .push(path);
    }
    let mut utterances: Vec<Utterance> = Vec::new();
    for paths in by_stem.into_values() {
        let (group_start, copies) = (utterances.len(), paths.len());
        for path in without_twins(paths) {
            let name = relative_name(folder, &path);
            let is_taken = utterances[group_start..]
                .iter()
                .any(|other| other.id == stem(&name));
            let id = if is_taken { &name } else { stem(&name) }.to_owned();
            utterances.push(Utterance {
                id,
                speaker: String::new(),
                path,
            });
        }
        inventory.duplicates += group_start + copies - utterances.len();
    }
    let first_folder = utterances
        .first()
        .ok_or_else(|| Error::NoAudioFiles.at(folder))?
        .path
        .parent();
    let is_flat = utterances
        .iter()
        .all(|utterance| utterance.path.parent() == first_folder);
    for utterance in &mut utterances {
        utterance.speaker = speaker(&utterance.id, is_flat).to_owned();
    }
    inventory.recordings = utterances;
    Ok(inventory)
}

/// The files that may be recordings. The others are counted in `inventory`.
fn audio_files(folder: &Path, inventory: &mut Inventory) -> Result<Vec<PathBuf>> {
    // The walk would yield a missing or unreadable root as one more unreadable entry.
    folder.read_dir()?;
    let is_visible = |entry: &DirEntry| {
        let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        inventory.hidden += usize::from(is_hidden);
        !is_hidden
    };
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_visible)
    {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if entry.file_type().is_file() && may_be_audio(entry.path()) => {
                paths.push(entry.into_path())
            }
            Ok(_) => inventory.not_audio += 1,
            Err(error) if error.loop_ancestor().is_some() => inventory.duplicates += 1,
            Err(error) => match error.path() {
                Some(path) if path.is_dir() || extension_rank(path).is_some() => {
                    paths.push(path.to_owned())
                }
                _ => inventory.not_audio += 1,
            },
        }
    }
    Ok(paths)
}

fn may_be_audio(path: &Path) -> bool {
    extension_rank(path).is_some()
        || !matches!(Reader::open(path), Err(Error::UnknownFormat | Error::Empty))
}

fn extension_rank(path: &Path) -> Option<usize> {
    let extension = path.extension()?;
    EXTENSIONS
        .iter()
        .position(|known| extension.eq_ignore_ascii_case(known))
}

fn relative_name(folder: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter();
    parts
        .map(|part| part.to_string_lossy())
        .collect::<Vec<_>>()
        .join("/")
}

/// A name without its audio extensions.
fn stem(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((shorter, _)) if extension_rank(Path::new(name)).is_some() => stem(shorter),
        _ => name,
    }
}

fn speaker(id: &str, is_flat: bool) -> &str {
    match (id.rsplit_once('/'), id.rsplit_once(['_', '-'])) {
        (Some((folder, _)), _) if !is_flat => folder,
        (_, Some((prefix, rest))) if !rest.contains('/') => prefix,
        _ => id,
    }
}

/// Of files that share a stem, those that are recordings of their own.
fn without_twins(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    if paths.len() == 1 {
        return paths;
    }
    paths.sort_by_key(|path| {
        (
            extension_rank(path).unwrap_or(usize::MAX),
            path.as_os_str().len(),
            path.clone(),
        )
    });
    // A shorten-compressed original often lies beside its conversion.
    let is_unsupported = |path: &PathBuf| matches!(Reader::open(path), Err(Error::Unsupported(_)));
    if paths.iter().any(|path| Reader::open(path).is_ok()) {
        paths.retain(|path| !(is_unsupported(path) && is_sphere(path)));
    }
    let mut distinct: Vec<PathBuf> = Vec::new();
    for path in paths {
        if !distinct
            .iter()
            .any(|kept| hold_same_samples(kept, &path).unwrap_or(false))
        {
            distinct.push(path);
        }
    }
    distinct
}

fn is_sphere(path: &Path) -> bool {
    matches!(signature(path), Ok(Signature::Sphere))
}

fn signature(path: &Path) -> Result<Signature> {
    Opening::read(&mut File::open(path)?)?.signature()
}

fn hold_same_samples(first: &Path, second: &Path) -> Result<bool> {
    let (mut first, mut second) = (Reader::open(first)?, Reader::open(second)?);
    let shape = |reader: &Reader| (reader.spec().sample_rate_hz, reader.spec().channels);
    if shape(&first) != shape(&second) {
        return Ok(false);
    }
    let (mut block, mut others) = (Vec::new(), Vec::new());
    while first.read_block(&mut block)? > 0 {
        while others.len() < block.len() && second.read_block(&mut others)? > 0 {}
        if !others.starts_with(&block) {
            return Ok(false);
        }
        others.drain(..block.len());
        block.clear();
    }
    Ok(others.is_empty() && second.read_block(&mut others)? == 0)
}

/// A clean recording and its noisy or processed counterpart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The clean recording, which gives the pair its id and speaker.
    pub clean: Utterance,
    /// The counterpart's file.
    pub degraded: PathBuf,
}

/// Two folder trees, matched file by file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pairing {
    /// The matches, in the order of [`scan_corpus`].
    pub pairs: Vec<Pair>,
    /// Clean recordings with no counterpart.
    pub only_clean: Vec<Utterance>,
    /// Noisy or processed recordings with no clean one.
    pub only_degraded: Vec<Utterance>,
}

/// Matches the recordings of two folder trees by id: the relative path, whatever its extension or case.
pub fn pair_folders(clean: impl AsRef<Path>, degraded: impl AsRef<Path>) -> Result<Pairing> {
    let clean = scan_corpus(clean)?;
    let mut unmatched: BTreeMap<String, Vec<Utterance>> = BTreeMap::new();
    for utterance in scan_corpus(degraded)? {
        unmatched
            .entry(utterance.id.to_lowercase())
            .or_default()
            .push(utterance);
    }
    let mut pairing = Pairing::default();
    for clean in clean {
        let candidates = unmatched.entry(clean.id.to_lowercase()).or_default();
        let exact = candidates
            .iter()
            .position(|candidate| candidate.id == clean.id);
        match exact.or((candidates.len() == 1).then_some(0)) {
            Some(index) => pairing.pairs.push(Pair {
                clean,
                degraded: candidates.remove(index).path,
            }),
            None => pairing.only_clean.push(clean),
        }
    }
    pairing.only_degraded = unmatched.into_values().flatten().collect();
    Ok(pairing)
}
