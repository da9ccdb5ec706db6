//! Where audio comes from and where it goes.

use std::fmt;
use std::io::{self, IsTerminal};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use garchkit_audio::{Container, Reader};

use crate::files::create_folder;

/// The path that stands for standard input or output.
pub const PIPE: &str = "-";

pub enum Input<'a> {
    Stdin,
    File(&'a Path),
}

impl<'a> Input<'a> {
    pub fn new(path: &'a Path) -> Self {
        if path == PIPE {
            Self::Stdin
        } else {
            Self::File(path)
        }
    }

    pub fn path(&self) -> Option<&'a Path> {
        match self {
            Self::Stdin => None,
            Self::File(path) => Some(path),
        }
    }

    pub fn open(&self) -> Result<Reader> {
        let reader = match self {
            Self::Stdin if io::stdin().is_terminal() => {
                bail!("standard input is a terminal: pipe audio in, or name a file")
            }
            Self::Stdin => Reader::from_pipe(io::stdin()),
            Self::File(path) => Reader::open(path),
        };
        reader.with_context(|| self.to_string())
    }
}

impl fmt::Display for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("standard input"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

pub struct Output {
    /// Standard output has none.
    path: Option<PathBuf>,
    pub container: Container,
}

impl Output {
    /// The output that the user named.
    pub fn new(path: &Path, format: Option<Container>) -> Result<Self> {
        if path == PIPE {
            ensure!(
                !io::stdout().is_terminal(),
                "standard output is a terminal: pipe the audio on, or name a file"
            );
            return Ok(Self {
                path: None,
                container: format.unwrap_or(Container::Wav),
            });
        }
        let name = path.display();
        ensure!(
            !names_folder(path),
            "{name} is a folder, and standard input has no name to give a file in it"
        );
        let container = match (Container::from_path(path), format) {
            (Some(named), Some(asked)) if named != asked => {
                bail!("{name} does not match --format {}", asked.extension())
            }
            (Some(container), _) | (_, Some(container)) => container,
            _ if is_device(path) => Container::Wav,
            _ => bail!("cannot write {name}: the name must end in .wav or .flac"),
        };
        Ok(Self {
            path: Some(path.to_owned()),
            container,
        })
    }

    /// The output for `reader` below `folder`, whose subfolders are created. `stem` gains an extension.
    pub fn in_folder(
        folder: &Path,
        stem: &Path,
        format: Option<Container>,
        reader: &Reader,
    ) -> Result<Self> {
        let container = format.unwrap_or(reader.nearest_container());
        let path = folder
            .join(stem)
            .with_added_extension(container.extension());
        create_folder(path.parent().unwrap_or(folder))?;
        Ok(Self {
            path: Some(path),
            container,
        })
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            None => f.write_str("standard output"),
            Some(path) => path.display().fmt(f),
        }
    }
}

/// Whether the path is a folder, or ends as only a folder's does.
pub fn names_folder(path: &Path) -> bool {
    path != PIPE && (path.is_dir() || path.to_string_lossy().ends_with(path::is_separator))
}

/// Whether the path is a named pipe or the like, in which nothing can be sought.
pub fn is_device(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}
