//! The files to search, and their masks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use garchkit_imagery::{Contents, Mask};

use crate::notice::Notice;

pub struct Input {
    pub path: PathBuf,
    /// The path below the folder that was named, or else the file's name.
    pub name: PathBuf,
}

/// `notices` gets what is left out.
pub fn list(arguments: &[PathBuf], notices: &mut Vec<Notice>) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for argument in arguments {
        let (root, paths) = if argument.is_dir() {
            let contents = Contents::list(argument)?;
            notices.extend(contents.passed_over().into_iter().map(Notice::Note));
            notices.extend(
                contents
                    .warnings
                    .iter()
                    .map(|it| Notice::Warning(it.to_string())),
            );
            notices.extend(
                contents
                    .failures
                    .iter()
                    .map(|it| Notice::Failure(it.to_string())),
            );
            (argument.as_path(), contents.inputs)
        } else {
            let parent = argument.parent().unwrap_or(argument);
            (parent, vec![argument.clone()])
        };
        for path in paths {
            // Among several arguments, only the whole path tells two files of one name apart.
            let name = if arguments.len() > 1 {
                &path
            } else {
                path.strip_prefix(root)?
            }
            .to_owned();
            inputs.push(Input { path, name });
        }
    }
    Ok(inputs)
}

pub enum Masks {
    None,
    Shared(PathBuf, Arc<Mask>),
    /// By the path below the folder, both with and without its extension.
    Each(HashMap<PathBuf, PathBuf>),
}

impl Masks {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        Ok(match path {
            None => Self::None,
            Some(folder) if folder.is_dir() => {
                let mut paths = HashMap::new();
                for path in Contents::list(folder)?.inputs {
                    let name = path.strip_prefix(folder)?;
                    paths.insert(name.with_extension(""), path.clone());
                    paths.insert(name.to_owned(), path.clone());
                }
                Self::Each(paths)
            }
            Some(file) => Self::Shared(file.to_owned(), Mask::open(file)?.into()),
        })
    }

    pub fn paths(&self) -> Vec<&PathBuf> {
        match self {
            Self::None => Vec::new(),
            Self::Shared(path, _) => vec![path],
            Self::Each(paths) => paths.values().collect(),
        }
    }

    pub fn of(&self, input: &Input) -> Result<Option<Arc<Mask>>> {
        let paths = match self {
            Self::None => return Ok(None),
            Self::Shared(_, mask) => return Ok(Some(mask.clone())),
            Self::Each(paths) => paths,
        };
        let find = |name: &Path| paths.get(name).or(paths.get(&name.with_extension("")));
        let by_file_name = || find(input.name.file_name()?.as_ref());
        let Some(path) = find(&input.name).or_else(by_file_name) else {
            let name = input.name.with_extension("");
            bail!("the mask folder has no image named {}", name.display());
        };
        Ok(Some(Mask::open(path)?.into()))
    }
}
