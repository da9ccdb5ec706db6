//! The record of what a folder of results was made from.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::own::OwnAlgorithm;
use crate::protocol::Protocol;
use crate::source::Header;

pub const MANIFEST_FILE: &str = "manifest.json";
/// The version of every file in a folder of results.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    pub program_version: String,
    pub experiment: Header,
    /// The way from the folder of results to the experiment's file, by which a later run knows its
    /// own results.
    #[serde(default)]
    pub file: Option<String>,
    /// The settings with their defaults filled in, seeds among them.
    pub config: Value,
    /// The algorithms that the calling program added to those of the settings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_algorithms: Vec<OwnAlgorithm>,
    /// The SHA-256 of each input file, by its name.
    pub inputs: BTreeMap<String, String>,
    /// What failed without stopping the run.
    pub problems: Vec<String>,
    /// What was corrected on the way, which a reader of the results should know.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The files that the computation saved.
    pub results: Vec<PathBuf>,
    /// The files drawn from those.
    pub report: Vec<PathBuf>,
}

impl Manifest {
    pub fn new(experiment: Header, file: Option<String>, config: &impl Serialize) -> Result<Self> {
        Ok(Self {
            format_version: FORMAT_VERSION,
            program_version: env!("CARGO_PKG_VERSION").to_owned(),
            experiment,
            file,
            config: serde_json::to_value(config)?,
            own_algorithms: Vec::new(),
            inputs: BTreeMap::new(),
            problems: Vec::new(),
            notes: Vec::new(),
            results: Vec::new(),
            report: Vec::new(),
        })
    }

    /// The name of the experiment's file, without its extension.
    pub fn file_stem(&self) -> Option<&str> {
        Path::new(self.file.as_ref()?).file_stem()?.to_str()
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST_FILE);
        let parse = || -> Result<Self> {
            let value: Value = serde_json::from_slice(&fs::read(&path)?)?;
            let version = &value["format_version"];
            ensure!(
                *version == FORMAT_VERSION,
                "its format version is {version}, and this program reads {FORMAT_VERSION}"
            );
            let mut manifest: Self = serde_json::from_value(value)?;
            manifest.fill_in_later_settings();
            Ok(manifest)
        };
        parse().with_context(|| format!("cannot read {}", path.display()))
    }

    /// A setting that came after the manifest was written had its default.
    fn fill_in_later_settings(&mut self) {
        if let (Some(Value::Object(stated)), Value::Object(defaults)) = (
            self.config.get_mut("protocol"),
            serde_json::json!(Protocol::default()),
        ) {
            for (key, default) in defaults {
                stated.entry(key).or_insert(default);
            }
        }
    }
}

/// The SHA-256 of a file, as `sha256sum` prints it.
pub fn hash_file(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hasher = Sha256::new();
    loop {
        let block = reader.fill_buf()?;
        if block.is_empty() {
            return Ok(hex::encode(hasher.finalize()));
        }
        hasher.update(block);
        let length = block.len();
        reader.consume(length);
    }
}
