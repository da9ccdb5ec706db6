//! Loads speech and noise, and holds some speakers and recordings out of training.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use garchkit_audio::{read, scan_corpus, utterance_seed};
use garchkit_estimators::{Composition, Options, enhance};
use rayon::prelude::*;

use super::{RATE_HZ, mean_square};

/// One speaker or noise recording in this many is held out.
const HELD_OUT_EVERY: usize = 10;
/// Speech that is noisier than this would teach the network to leave noise in.
const MIN_SPEECH_SNR_DB: f32 = 24.0;
/// The rest is cleaned towards this SNR, by at most [`MAX_CLEANING_DB`].
const WANTED_SPEECH_SNR_DB: f32 = 52.0;
const MAX_CLEANING_DB: f32 = 18.0;
const MIN_SAMPLES: usize = RATE_HZ as usize / 2;

#[derive(clap::Args)]
pub struct Folders {
    /// Clean speech. A speaker is a subfolder, or else the file name up to its first `-` or second `_`
    pub speech_dir: PathBuf,
    /// Noise without speech. Pieces of one recording are grouped in the same way
    pub noise_dir: PathBuf,
}

pub struct Speech {
    /// At unit power.
    pub recorded: Vec<f32>,
    /// With the recording's own background turned down.
    pub cleaned: Vec<f32>,
    pub snr_db: f32,
}

pub struct Corpus {
    pub speech: Vec<Speech>,
    /// Each at unit power.
    pub noise: Vec<Vec<f32>>,
}

pub struct Split {
    pub training: Corpus,
    pub held_out: Corpus,
}

impl Folders {
    pub fn load(&self) -> Result<Split> {
        let [training_speech, held_out_speech] =
            load_split(&self.speech_dir, "speakers with clean speech", Speech::new)?;
        let [training_noise, held_out_noise] =
            load_split(&self.noise_dir, "noise recordings", Some)?;
        Ok(Split {
            training: Corpus {
                speech: training_speech,
                noise: training_noise,
            },
            held_out: Corpus {
                speech: held_out_speech,
                noise: held_out_noise,
            },
        })
    }
}

impl Corpus {
    /// Samples of speech and of noise, by which a resumed run knows its data.
    pub fn size(&self) -> [usize; 2] {
        [
            self.speech.iter().map(|speech| speech.recorded.len()).sum(),
            self.noise.iter().map(Vec::len).sum(),
        ]
    }
}

impl Speech {
    fn new(recorded: Vec<f32>) -> Option<Self> {
        // The quietest twentieth of the 32 ms frames stands for the background.
        let mut powers: Vec<f32> = recorded.chunks_exact(512).map(mean_square).collect();
        powers.sort_by(f32::total_cmp);
        let snr_db = -10.0 * powers[powers.len() / 20].max(1e-10).log10();
        if snr_db < MIN_SPEECH_SNR_DB {
            return None;
        }
        let max_attenuation_db = (WANTED_SPEECH_SNR_DB - snr_db).clamp(0.0, MAX_CLEANING_DB);
        let options = Options {
            algorithm: Composition::GARCH_LSA.into(),
            max_attenuation_db,
            ..Options::default()
        };
        let cleaned = enhance(&recorded, RATE_HZ, 1, &options).ok()?;
        Some(Self {
            recorded,
            cleaned,
            snr_db,
        })
    }
}

/// Scales `samples` to unit power, and returns the RMS that they had.
fn normalise(samples: &mut [f32]) -> f32 {
    let rms = mean_square(samples).sqrt();
    samples.iter_mut().for_each(|sample| *sample /= rms);
    rms
}

/// The speaker or recording that a file belongs to.
fn group_of(id: &str) -> &str {
    if let Some((folder, _)) = id.split_once('/') {
        return folder;
    }
    let ends = id
        .find('-')
        .into_iter()
        .chain(id.match_indices('_').nth(1).map(|(at, _)| at));
    &id[..ends.min().unwrap_or(id.len())]
}

/// The usable recordings below `folder`: those for training, and those held out.
fn load_split<T: Send>(
    folder: &Path,
    what: &str,
    prepare: fn(Vec<f32>) -> Option<T>,
) -> Result<[Vec<T>; 2]> {
    let files = scan_corpus(folder)?;
    let prepared: Vec<Option<T>> = (files.par_iter())
        .map(|file| {
            let mut samples = read(&file.path)?.into_mono_at(RATE_HZ)?;
            let usable = samples.len() >= MIN_SAMPLES && normalise(&mut samples) > 0.0;
            Ok(usable.then(|| prepare(samples)).flatten())
        })
        .collect::<Result<_>>()?;
    let usable: Vec<(u64, T)> = (files.iter().zip(prepared))
        .filter_map(|(file, item)| Some((utterance_seed(0, group_of(&file.id)), item?)))
        .collect();

    let groups: BTreeSet<u64> = usable.iter().map(|(group, _)| *group).collect();
    ensure!(
        groups.len() >= 2,
        "{}: at least 2 {what} are needed, so that one can be held out, but there are {}",
        folder.display(),
        groups.len()
    );
    let held_out: BTreeSet<u64> = groups.iter().copied().step_by(HELD_OUT_EVERY).collect();
    eprintln!(
        "{}: {} {what}, {} of them held out; {} of {} files left out as too short, silent or noisy",
        folder.display(),
        groups.len(),
        held_out.len(),
        files.len() - usable.len(),
        files.len(),
    );
    let mut halves = [Vec::new(), Vec::new()];
    for (group, item) in usable {
        halves[usize::from(held_out.contains(&group))].push(item);
    }
    Ok(halves)
}

#[cfg(test)]
impl Corpus {
    /// One bundled sentence, and white noise.
    pub fn tiny() -> Self {
        let mut samples = read("../../data/timit/dr1-fvmh0/si1466.sph")
            .unwrap()
            .into_mono();
        normalise(&mut samples);
        let noise = super::effects::white_noise(4 * RATE_HZ as usize, &mut super::random(0, 0));
        Self {
            speech: vec![Speech::new(samples).unwrap()],
            noise: vec![noise],
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_group_is_the_folder_or_the_start_of_the_name() {
        let ids = ["103/1240/a-1", "f_103-1240-0000", "rain-2", "f_june_demo-1"];
        assert_eq!(ids.map(super::group_of), ["103", "f_103", "rain", "f_june"]);
    }
}
