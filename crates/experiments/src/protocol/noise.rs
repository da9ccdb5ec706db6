//! The noise that is added to the speech.

use std::path::PathBuf;

use anyhow::Result;
use garchkit_audio::{Noise, Recordings, Utterance, utterance_seed};
use serde::{Deserialize, Serialize};

use crate::source::Source;

/// Babble draws on at most this many utterances, spread over the corpus.
const MAX_BABBLE_UTTERANCES: usize = 256;

/// Any other name is a path, so a new one must be unlikely as a folder's, as `babble` is not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoiseName {
    White,
    Pink,
    SyntheticChanging,
    CorpusBabble,
    /// A recording, or a folder of them.
    #[serde(untagged)]
    Path(PathBuf),
}

impl NoiseName {
    /// Whether a TOML file that gives this name means a path.
    pub fn is_path(name: &str) -> bool {
        matches!(serde_json::from_value(name.into()), Ok(Self::Path(_)))
    }

    pub fn load<'a>(
        &self,
        corpus: impl Iterator<Item = &'a Utterance>,
        source: &Source,
    ) -> Result<NoiseSource> {
        Ok(NoiseSource::Shared(match self {
            Self::White => Noise::White,
            Self::Pink => Noise::Pink,
            Self::SyntheticChanging => Noise::Changing,
            Self::CorpusBabble => {
                let corpus: Vec<Utterance> = corpus.cloned().collect();
                if corpus.windows(2).all(|pair| pair[0].speaker == pair[1].speaker) {
                    let cause = "babble is made of other speakers, and the corpus has only one";
                    return Err(source.invalid("protocol.noise", cause));
                }
                return Ok(NoiseSource::OtherSpeakers(corpus));
            }
            Self::Path(path) => Noise::Recordings(Recordings::load(source.resolve(path)).map_err(|error| {
                let choices = "the choices are white, pink, synthetic-changing, corpus-babble, and a recording or a \
                               folder of them";
                source.invalid("protocol.noise", format!("{error}; {choices}"))
            })?),
        }))
    }
}

pub enum NoiseSource {
    /// Every utterance draws from the same.
    Shared(Noise),
    /// Babble of those in this corpus who are not the utterance's speaker.
    OtherSpeakers(Vec<Utterance>),
}

impl NoiseSource {
    /// An utterance's noise, which does not depend on the order of the work.
    pub fn generate(
        &self,
        utterance: &Utterance,
        length: usize,
        rate_hz: u32,
        run_seed: u64,
    ) -> Result<Vec<f32>> {
        let noise = match self {
            Self::Shared(noise) => noise,
            Self::OtherSpeakers(corpus) => {
                let others = corpus
                    .iter()
                    .filter(|other| other.speaker != utterance.speaker);
                let step = others.clone().count().div_ceil(MAX_BABBLE_UTTERANCES);
                &Noise::Babble(
                    others
                        .step_by(step)
                        .map(|other| other.path.clone())
                        .collect(),
                )
            }
        };
        Ok(noise.generate(length, rate_hz, utterance_seed(run_seed, &utterance.id))?)
    }

    /// Whether its variance is the same throughout.
    pub fn is_stationary(&self) -> bool {
        matches!(self, Self::Shared(Noise::White | Noise::Pink))
    }
}
