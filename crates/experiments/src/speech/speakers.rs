//! The models that are fitted to all of a speaker's utterances, before any of those is scored.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use garchkit_garch_model::spectral::Likelihood;
use rayon::prelude::*;

use super::config::Config;
use super::plan::Plan;
use crate::protocol::{Clean, FitScope, Fitted, Protocol, Spectrum, Stage};
use crate::results::Run;

/// A fit holds all its speech in memory: about half a gigabyte at this limit, under the paper's framing.
const MAX_SPEAKER_MINUTES: usize = 30;

type Fits = Vec<(Likelihood, Result<Fitted, String>)>;

/// By speaker, and by the run of conditions that agree up to the fit.
pub struct SpeakerFits<'a> {
    fits: HashMap<(&'a str, usize), Fits>,
    run_length: usize,
}

impl<'a> SpeakerFits<'a> {
    /// Fits the speakers of the `pending` utterances, to all that the corpus has of them, in whichever shard.
    pub fn new(config: &Config, plan: &'a Plan, pending: &[usize], run: &Run) -> Self {
        let (grid, items) = (&plan.design.grid, &plan.corpus.items);
        let run_length = grid.run_length(Stage::Fit);
        let mut wanted: BTreeMap<usize, (Protocol, Vec<Likelihood>)> = BTreeMap::new();
        for task in &plan.design.tasks {
            let protocol = config.protocol.at(grid.positions(task.condition));
            if protocol.fit_scope == FitScope::Speaker
                && let Some(likelihood) = plan.design.methods[task.method].fitted_under(&protocol)
            {
                let (_, likelihoods) = wanted
                    .entry(task.condition / run_length)
                    .or_insert((protocol, Vec::new()));
                if !likelihoods.contains(&likelihood) {
                    likelihoods.push(likelihood);
                }
            }
        }
        let mut files: BTreeMap<&str, Vec<&Path>> = (pending
            .iter()
            .map(|&index| (&*items[index].clean.speaker, Vec::new())))
        .collect();
        for item in items {
            files
                .entry(&item.clean.speaker)
                .and_modify(|paths| paths.push(&item.clean.path));
        }

        let jobs: Vec<_> = (files.iter())
            .flat_map(|speaker| wanted.iter().map(move |fits| (speaker, fits)))
            .collect();
        let mut fits = HashMap::new();
        if !jobs.is_empty() {
            let progress = run.progress(jobs.len());
            fits.par_extend(jobs.into_par_iter().map(
                |((&speaker, paths), (&number, (protocol, likelihoods)))| {
                    let fits = fit_speaker(paths, protocol, likelihoods);
                    progress.advance(1);
                    ((speaker, number), fits)
                },
            ));
        }
        Self { fits, run_length }
    }

    /// Gives an utterance its speaker's models under a condition, if that has any.
    pub fn hand_to(&self, clean: &mut Clean, speaker: &'a str, condition: usize) {
        let fits = self.fits.get(&(speaker, condition / self.run_length));
        for (likelihood, fitted) in fits.into_iter().flatten() {
            clean.adopt_fit(*likelihood, fitted.as_ref());
        }
    }
}

fn fit_speaker(paths: &[&Path], protocol: &Protocol, likelihoods: &[Likelihood]) -> Fits {
    let spectra = analyse(paths, protocol);
    let fit = |likelihood| {
        let views: Vec<_> = (spectra.as_ref()?.iter())
            .map(|it| (it.coefficients.view(), it.presence.view()))
            .collect();
        protocol.fit(&views, likelihood)
    };
    likelihoods
        .iter()
        .map(|&likelihood| (likelihood, fit(likelihood)))
        .collect()
}

fn analyse(paths: &[&Path], protocol: &Protocol) -> Result<Vec<Spectrum>, String> {
    let framing = protocol.framing().map_err(|cause| cause.to_string())?;
    let rate_hz = protocol.sample_rate_hz;
    let (mut spectra, mut sample_count) = (Vec::new(), 0);
    // A file that fails here is named when its own turn comes.
    let read = |path| garchkit_audio::read(path).ok()?.into_mono_at(rate_hz).ok();
    for samples in paths.iter().filter_map(read) {
        sample_count += samples.len();
        if sample_count > MAX_SPEAKER_MINUTES * 60 * rate_hz as usize {
            return Err(format!(
                "the speaker has over {MAX_SPEAKER_MINUTES} minutes of speech; choose less with `per_speaker`"
            ));
        }
        spectra.push(protocol.analyse(&framing, &samples));
    }
    Ok(spectra)
}
