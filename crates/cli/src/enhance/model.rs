//! The weights that `--model` names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use garchkit_estimators::{Model, ModelError};

/// Reads no further than a model can reach, however long the file.
pub fn read(path: &Path) -> Result<Model> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?
            .take(Model::FILE_LEN as u64 + 1)
            .read_to_end(&mut bytes)?;
        match Model::from_bytes(&bytes) {
            Err(ModelError::Length(len)) if len > Model::FILE_LEN => {
                bail!(
                    "the model file is longer than a model's {} bytes",
                    Model::FILE_LEN
                )
            }
            outcome => Ok(outcome?),
        }
    };
    read().with_context(|| path.display().to_string())
}
