//! Runs and scores every task on one utterance.
//!
//! The tasks are in the order of the protocol's stages, so each level below does its stage once for
//! a run of tasks, and hands the result to the next.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, bail};
use garchkit_audio::Mixture;
use garchkit_estimators::{Options, enhance, oracle};
use garchkit_metrics::Reference;
use rayon::prelude::*;

use super::config::Config;
use super::corpus::{Item, NoisyVersion};
use super::design::Task;
use super::examples;
use super::method::Method;
use super::plan::Plan;
use super::record::{FittedRegion, Outcome, Record};
use super::speakers::SpeakerFits;
use crate::events::Progress;
use crate::protocol::{Clean, Noisy, Output, ParameterOrigin, Protocol, Stage};

/// Scores the utterance at `index` in the corpus, and writes its kept signals in `audio_folder`.
pub fn evaluate(
    config: &Config,
    plan: &Plan,
    speaker_fits: &SpeakerFits,
    index: usize,
    audio_folder: &Path,
    progress: &Progress,
) -> Record {
    let item = &plan.corpus.items[index];
    let mut kept_tasks = BTreeSet::new();
    if index < config.audio.utterances {
        for condition in examples::conditions(config, &plan.design) {
            let methods = 0..plan.design.methods.len();
            kept_tasks.extend(methods.map(|method| plan.design.task(condition, method)));
        }
    }
    let record = Mutex::new(Record {
        index,
        utterance: item.clean.id.clone(),
        speaker: item.clean.speaker.clone(),
        ..Record::default()
    });
    let job = Job {
        config,
        plan,
        speaker_fits,
        index,
        item,
        audio_folder,
        kept_tasks,
        progress,
        record,
    };
    let outcomes = job.by_stage(Stage::Signal, &plan.design.tasks, |tasks| {
        job.with_signal(tasks)
    });
    let mut record = job.record.into_inner().expect("no holder panics");
    record.fitted.sort_by_key(|region| region.condition);
    match outcomes {
        Ok(outcomes) => record.outcomes = outcomes,
        Err(error) => {
            progress.advance(plan.design.tasks.len());
            record.failure = Some(format!("{error:#}"));
        }
    }
    record
}

struct Job<'a> {
    config: &'a Config,
    plan: &'a Plan,
    speaker_fits: &'a SpeakerFits<'a>,
    index: usize,
    item: &'a Item,
    audio_folder: &'a Path,
    kept_tasks: BTreeSet<usize>,
    progress: &'a Progress,
    record: Mutex<Record>,
}

impl Job<'_> {
    /// Splits tasks into runs that agree up to `stage`, and does the runs in parallel.
    fn by_stage(
        &self,
        stage: Stage,
        tasks: &[Task],
        run: impl Fn(&[Task]) -> Result<Vec<Outcome>> + Sync + Send,
    ) -> Result<Vec<Outcome>> {
        let length = self.plan.design.grid.run_length(stage);
        let runs = tasks.par_chunk_by(|a, b| a.condition / length == b.condition / length);
        // Collecting every result first makes the error that is reported the earliest one.
        let results: Vec<_> = runs.map(run).collect();
        Ok(results.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    fn protocol(&self, task: Task) -> Protocol {
        self.config
            .protocol
            .at(self.plan.design.grid.positions(task.condition))
    }

    fn note(&self, change: impl FnOnce(&mut Record)) {
        change(&mut self.record.lock().expect("no holder panics"));
    }

    fn read(&self, path: &Path, sample_rate_hz: u32) -> Result<Vec<f32>> {
        let audio = garchkit_audio::read(path)?;
        self.note(|record| {
            record
                .warnings
                .extend(audio.warnings.iter().map(|w| w.to_string()))
        });
        Ok(audio.into_mono_at(sample_rate_hz)?)
    }

    fn with_signal(&self, tasks: &[Task]) -> Result<Vec<Outcome>> {
        let protocol = self.protocol(tasks[0]);
        let rate_hz = protocol.sample_rate_hz;
        let samples = self.read(&self.item.clean.path, rate_hz)?;
        let (samples, recorded) = match &self.item.noisy {
            NoisyVersion::Mixed => (samples, None),
            NoisyVersion::File(path) => {
                let [clean, noisy] = self.align(samples, &self.read(path, rate_hz)?, rate_hz)?;
                let mixture = self.separate(&clean, noisy);
                (clean, Some(mixture))
            }
            NoisyVersion::Missing => bail!("no noisy file has this name"),
        };
        let reference = protocol.reference(&samples)?;
        if !self.kept_tasks.is_empty() && tasks[0] == self.plan.design.tasks[0] {
            self.keep(None, &samples, &samples, rate_hz)?;
        }
        self.by_stage(Stage::Fit, tasks, |tasks| {
            self.with_analysis(tasks, &samples, recorded.as_ref(), &reference)
        })
    }

    /// The parts of a ready-made pair that answer to each other.
    fn align(&self, clean: Vec<f32>, noisy: &[f32], rate_hz: u32) -> Result<[Vec<f32>; 2]> {
        let reference = Reference::new(clean, rate_hz)?;
        let comparison = reference.compare(noisy)?;
        let warnings = comparison.warnings().iter();
        self.note(|record| record.warnings.extend(warnings.map(|w| w.to_string())));
        Ok(comparison.aligned()?.map(<[f32]>::to_vec))
    }

    /// Takes the noise of a ready-made pair to be the difference of its signals.
    fn separate(&self, clean: &[f32], noisy: Vec<f32>) -> Mixture {
        let noise: Vec<f32> = noisy
            .iter()
            .zip(clean)
            .map(|(noisy, clean)| noisy - clean)
            .collect();
        let energy = |signal: &[f32]| signal.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>();
        let snr_db =
            Some(10.0 * (energy(clean) / energy(&noise)).log10()).filter(|x| x.is_finite());
        // With several sample rates, the result must not depend on which finishes last.
        self.note(|record| {
            record.recorded_snr_db = snr_db
                .into_iter()
                .chain(record.recorded_snr_db)
                .reduce(f64::min);
        });
        Mixture { noisy, noise }
    }

    fn with_analysis(
        &self,
        tasks: &[Task],
        samples: &[f32],
        recorded: Option<&Mixture>,
        reference: &Reference,
    ) -> Result<Vec<Outcome>> {
        let protocol = self.protocol(tasks[0]);
        let mut clean = Clean::new(samples, &protocol)?;
        self.speaker_fits
            .hand_to(&mut clean, &self.item.clean.speaker, tasks[0].condition);
        let outcomes = self.by_stage(Stage::Mixture, tasks, |tasks| {
            let noisy = match recorded {
                Some(mixture) => clean.pair(mixture.clone()),
                None => {
                    let noise = self.plan.noise(tasks[0].condition);
                    clean.mix(noise, &self.item.clean, &self.protocol(tasks[0]))?
                }
            };
            Ok(tasks
                .par_iter()
                .map(|&task| self.outcome(task, &noisy, reference))
                .collect())
        })?;
        self.note(|record| {
            for fitted in clean.fits() {
                record
                    .fitted
                    .extend(FittedRegion::all_of(fitted, tasks[0].condition));
                if !fitted.fit.converged() {
                    record.warnings.insert("a fit did not converge".to_owned());
                }
            }
        });
        Ok(outcomes)
    }

    fn outcome(&self, task: Task, noisy: &Noisy, reference: &Reference) -> Outcome {
        let (protocol, method) = (self.protocol(task), &self.plan.design.methods[task.method]);
        let outcome = self.enhance(method, noisy, &protocol).and_then(|output| {
            let number = self
                .plan
                .design
                .tasks
                .partition_point(|other| *other < task);
            if self.kept_tasks.contains(&number) {
                let clean = noisy.clean.samples;
                self.keep(
                    Some(number),
                    &output.waveform,
                    clean,
                    protocol.sample_rate_hz,
                )?;
            }
            self.score(noisy.clean, reference, &output)
        });
        self.progress.advance(1);
        outcome.unwrap_or_else(|error| Outcome::Failed(format!("{error:#}")))
    }

    fn enhance<'a>(
        &self,
        method: &Method,
        noisy: &'a Noisy,
        protocol: &Protocol,
    ) -> Result<Output<'a>> {
        let (clean, rate_hz) = (noisy.clean, protocol.sample_rate_hz);
        Ok(match *method {
            Method::Noisy => noisy.unprocessed(),
            Method::Composed(algorithm) => {
                clean.output(noisy.estimate(&noisy.inform(algorithm, protocol)?)?)
            }
            Method::FittedFloor(algorithm) => clean.output(noisy.estimate(&noisy.inform_with(
                algorithm,
                protocol,
                ParameterOrigin::Oracle,
            )?)?),
            Method::Recorded(ref own) => bail!("this program does not have `{}`", own.id),
            Method::OracleMask => clean.output(oracle::mask(
                noisy.spectrum.view(),
                clean.presence.view(),
                protocol.gain_min_db as f32,
            )),
            Method::Streaming(algorithm) => {
                let model = self.plan.models.get(&method.id()).cloned();
                let options = Options {
                    algorithm,
                    model,
                    ..Options::default()
                };
                Output::of_waveform(enhance(&noisy.samples, rate_hz, 1, &options)?)
            }
            Method::External(ref external) => {
                let (waveform, delay) =
                    external.enhance(&noisy.samples, rate_hz, &self.plan.folder)?;
                if let Some(samples) = delay {
                    let delay_us = samples as i64 * 1_000_000 / i64::from(rate_hz);
                    self.note(|record| {
                        let delays = record.delays_us.entry(external.name.clone());
                        delays.or_default().insert(delay_us);
                    });
                }
                Output::of_other_program(waveform)
            }
        })
    }

    fn score(&self, clean: &Clean, reference: &Reference, output: &Output) -> Result<Outcome> {
        let metrics = &self.config.metrics;
        let (mut scores, mut causes) = (Vec::new(), Vec::new());
        for (score, metric) in clean
            .score(reference, metrics, output)?
            .into_iter()
            .zip(metrics)
        {
            scores.push(score.transpose().unwrap_or_else(|cause| {
                causes.push(format!("no {metric}: {cause}"));
                None
            }));
        }
        let causes = (!causes.is_empty()).then(|| causes.join("; "));
        Ok(Outcome::Scored(scores, causes))
    }

    fn keep(&self, task: Option<usize>, signal: &[f32], clean: &[f32], rate_hz: u32) -> Result<()> {
        let name = examples::file_name(&self.plan.design, self.index, task);
        examples::write(self.audio_folder, &name, signal, clean, rate_hz)
    }
}
