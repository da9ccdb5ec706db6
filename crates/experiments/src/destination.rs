//! What a run may replace in its folder without `--force`: its own earlier results.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::manifest::{MANIFEST_FILE, Manifest};

/// Without a manifest, any of these shows that the folder holds results of some kind.
const SIGNS_OF_RESULTS: [&str; 3] = ["scores.csv", "scores.parquet", "report.html"];

/// The folder of results, and whether anything in it may be replaced.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub folder: &'a Path,
    pub force: bool,
}

impl Destination<'_> {
    /// The way from the folder to an experiment's file, if both exist.
    pub fn way_to(self, file: &Path) -> Option<String> {
        let way = pathdiff::diff_paths(file.canonicalize().ok()?, self.folder.canonicalize().ok()?);
        Some(way?.to_string_lossy().into_owned())
    }

    /// Refuses, before any work, a folder that holds results other than this experiment's.
    pub fn check_results(self, manifest: &Manifest) -> Result<()> {
        if self.folder.join(MANIFEST_FILE).exists() {
            return match Manifest::read(self.folder) {
                Ok(earlier) => self.check_owner(&earlier, manifest, "the results"),
                Err(cause) => self.refuse(&format!("results of another program ({cause:#})")),
            };
        }
        (SIGNS_OF_RESULTS.iter()).try_for_each(|name| self.check_absent(Path::new(name)))
    }

    /// Refuses to replace `what` if it belongs to another experiment.
    pub fn check_owner(self, earlier: &Manifest, manifest: &Manifest, what: &str) -> Result<()> {
        let (old, new) = (&earlier.experiment, &manifest.experiment);
        let is_same = match (&earlier.file, &manifest.file) {
            (Some(earlier), Some(file)) => earlier == file,
            // A manifest that names no file has only its title, and a copied file may keep that.
            _ => {
                let has_its_name = manifest.file_stem() == Some(&new.title);
                (old.kind, &old.title) == (new.kind, &new.title)
                    && (has_its_name
                        || self.is_named_after(manifest)
                        || earlier.config == manifest.config)
            }
        };
        match is_same {
            true => Ok(()),
            false => self.refuse(&format!("{what} of another experiment, “{}”", old.title)),
        }
    }

    /// Refuses to write any of `names` over a file that the `earlier` manifest does not list.
    pub fn check_files(
        self,
        names: &[PathBuf],
        earlier: Option<&Manifest>,
        manifest: &Manifest,
    ) -> Result<()> {
        let is_own = |name: &PathBuf| match earlier {
            Some(earlier) => earlier.results.contains(name) || earlier.report.contains(name),
            // A repository keeps the tables and figures of `results/NAME` without their manifest.
            None => self.is_named_after(manifest) && manifest.report.contains(name),
        };
        let mut others = names.iter().filter(|name| !is_own(name));
        others.try_for_each(|name| self.check_absent(name))
    }

    fn is_named_after(self, manifest: &Manifest) -> bool {
        (manifest.file_stem()).is_some_and(|stem| self.folder.ends_with(stem))
    }

    fn check_absent(self, name: &Path) -> Result<()> {
        match self.folder.join(name).symlink_metadata() {
            Ok(_) => self.refuse(&format!("{}, which no manifest lists", name.display())),
            Err(_) => Ok(()),
        }
    }

    fn refuse(self, what: &str) -> Result<()> {
        if !self.force {
            let folder = self.folder.display();
            bail!("{folder} holds {what}; cannot replace that without --force");
        }
        Ok(())
    }
}
