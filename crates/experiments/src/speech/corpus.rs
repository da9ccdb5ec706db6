//! The utterances that an experiment runs on.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use garchkit_audio::{Utterance, pair_folders, scan_corpus};

use super::config::Config;
use crate::inputs::corpus_folder;
use crate::source::Source;

pub struct Item {
    pub clean: Utterance,
    pub noisy: NoisyVersion,
}

/// Where an utterance's noisy version comes from.
pub enum NoisyVersion {
    /// The protocol adds noise.
    Mixed,
    /// A corpus of pairs holds it.
    File(PathBuf),
    /// A corpus of pairs lacks it.
    Missing,
}

pub struct Corpus {
    pub items: Vec<Item>,
    /// The noisy files of a corpus of pairs that have no clean one.
    pub orphans: Vec<Utterance>,
    /// The folders that were searched.
    pub folders: Vec<PathBuf>,
}

impl Corpus {
    pub fn find(config: &Config, source: &Source) -> Result<Self> {
        let folder = corpus_folder(config.corpus.as_deref(), source)?;
        let mut corpus =
            Self::scan(config, folder).map_err(|error| source.invalid("corpus", error))?;
        let is_selected = |utterance: &Utterance| {
            let name = utterance
                .id
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .to_lowercase();
            let prefixes = &config.name_prefixes;
            prefixes.is_empty() || prefixes.iter().any(|p| name.starts_with(&p.to_lowercase()))
        };
        corpus.orphans.retain(is_selected);
        corpus.items.retain(|item| is_selected(&item.clean));
        if corpus.items.is_empty() {
            return Err(source.invalid("name_prefixes", "no file of the corpus starts so"));
        }
        if config.per_speaker > 0 {
            let mut counts: HashMap<String, usize> = HashMap::new();
            corpus.items.retain(|item| {
                let count = counts.entry(item.clean.speaker.clone()).or_default();
                *count += 1;
                *count <= config.per_speaker
            });
        }
        Ok(corpus)
    }

    fn scan(config: &Config, folder: PathBuf) -> Result<Self> {
        let Some(pairs) = &config.pairs else {
            let mixed = |clean| Item {
                clean,
                noisy: NoisyVersion::Mixed,
            };
            let items = scan_corpus(&folder)?.into_iter().map(mixed).collect();
            return Ok(Self {
                items,
                orphans: Vec::new(),
                folders: vec![folder],
            });
        };
        let folders = vec![folder.join(&pairs.clean), folder.join(&pairs.noisy)];
        let pairing = pair_folders(&folders[0], &folders[1])?;
        ensure!(
            !pairing.pairs.is_empty(),
            "no noisy file has the name of a clean one"
        );
        let paired = (pairing.pairs.into_iter()).map(|pair| Item {
            clean: pair.clean,
            noisy: NoisyVersion::File(pair.degraded),
        });
        let unpaired = pairing.only_clean.into_iter().map(|clean| Item {
            clean,
            noisy: NoisyVersion::Missing,
        });
        Ok(Self {
            items: paired.chain(unpaired).collect(),
            orphans: pairing.only_degraded,
            folders,
        })
    }
}
