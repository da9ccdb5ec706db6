//! An experiment's TOML file: the keys that every kind shares, and errors that give the place.

use std::fmt::Display;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, Deserializer};

const CONFIG_VERSION: u32 = 1;
const HEADER_KEYS: [&str; 4] = ["version", "kind", "title", "description"];

/// What an experiment does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Enhancement algorithms scored over a grid of conditions.
    #[default]
    Speech,
    Analysis,
    Anomaly,
    ModelOrder,
}

/// The keys that every kind of experiment has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    #[serde(default = "config_version")]
    pub version: u32,
    #[serde(default)]
    pub kind: Kind,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub description: String,
}

fn config_version() -> u32 {
    CONFIG_VERSION
}

/// The text of an experiment's TOML file and where it lies.
pub struct Source {
    path: PathBuf,
    text: String,
}

impl Source {
    /// Reads a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self::new(path, text))
    }

    /// Takes `text` as if it lay at `path`, from whose folder its relative paths start.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
        }
    }

    /// Where the file lies.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file gives a dotted key, and does not leave it at its default.
    pub(crate) fn states(&self, key: &str) -> bool {
        self.line_of(key).is_some()
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> String {
        self.path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    pub(crate) fn header(&self) -> Result<Header> {
        let mut header: Header = self.parse_without(&[])?;
        if header.version != CONFIG_VERSION {
            let cause = format!("this program reads version {CONFIG_VERSION} only");
            return Err(self.invalid("version", cause));
        }
        if header.title.is_empty() {
            header.title = self.stem();
        }
        Ok(header)
    }

    /// Everything but the header.
    pub(crate) fn settings<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse_without(&HEADER_KEYS)
    }

    /// Where a path that the file names leads: relative paths start at the file's folder.
    pub(crate) fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
    }

    /// An error about the value of a dotted key, such as `stft.overlap` or `external.0.command`.
    pub(crate) fn invalid(&self, key: &str, cause: impl Display) -> Error {
        let file = self.path.display();
        match self.line_of(key) {
            Some(line) => anyhow!("{file}, line {line}, `{key}`: {cause:#}"),
            None => anyhow!("{file}, `{key}`: {cause:#}"),
        }
    }

    /// Refuses the value of a dotted key unless it lies within `limits`.
    pub(crate) fn check_range<T: PartialOrd + Display>(
        &self,
        key: &str,
        value: T,
        limits: RangeInclusive<T>,
    ) -> Result<()> {
        if limits.contains(&value) {
            return Ok(());
        }
        let (least, most) = limits.into_inner();
        Err(self.invalid(key, format!("must be from {least} to {most}, not {value}")))
    }

    fn line_of(&self, key: &str) -> Option<usize> {
        let table = DeTable::parse(&self.text).ok()?;
        let mut parts = key.split('.');
        let mut value = table.get_ref().get(parts.next()?)?;
        for part in parts {
            value = match part.parse::<usize>() {
                Ok(index) => value.get_ref().get(index)?,
                Err(_) => value.get_ref().get(part)?,
            };
        }
        Some(self.text[..value.span().start].matches('\n').count() + 1)
    }

    fn parse_without<T: DeserializeOwned>(&self, skipped_keys: &[&str]) -> Result<T> {
        DeTable::parse(&self.text)
            .and_then(|mut table| {
                for key in skipped_keys {
                    table.get_mut().remove(*key);
                }
                T::deserialize(Deserializer::from(table))
            })
            .map_err(|mut error| {
                error.set_input(Some(&self.text));
                anyhow!("{}: {}", self.path.display(), error.to_string().trim_end())
            })
    }
}
