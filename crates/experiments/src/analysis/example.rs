//! The paper's Figure 1: one utterance, clean, noisy and enhanced in two ways.

use anyhow::Result;
use garchkit_metrics::Metric;
use garchkit_output::{Cell, Table};
use garchkit_plot::{Figure, SignalSketch};
use serde::{Deserialize, Serialize};

use super::common::{Analysis, Common};
use crate::inputs::Inputs;
use crate::protocol::{Clean, Output, check_available};
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;
use crate::speech::examples;
use crate::speech::method::Method;

const FILE: &str = "example.json";

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    metrics: Vec<Metric>,
    note: String,
}

impl Default for Settings {
    fn default() -> Self {
        let metrics = [
            Metric::SegSnr,
            Metric::Lsd,
            Metric::LsdActive,
            Metric::PesqNbRaw,
        ];
        Self {
            metrics: metrics
                .into_iter()
                .filter(|metric| metric.is_available())
                .collect(),
            note: String::new(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Findings {
    utterance: String,
    signals: Vec<Signal>,
}

#[derive(Serialize, Deserialize)]
struct Signal {
    label: String,
    file: String,
    /// By metric. The clean signal has none.
    scores: Vec<f64>,
}

impl Analysis for Settings {
    fn validate(&self, _: &Common, _: &Inputs, source: &Source) -> Result<()> {
        check_available(&self.metrics).map_err(|cause| source.invalid("example.metrics", cause))
    }

    fn compute(&self, common: &Common, inputs: &Inputs, run: &Run) -> Result<()> {
        let protocol = &common.protocol;
        inputs.with_chosen(run, |utterance, samples| {
            let clean = Clean::new(samples, protocol)?;
            let noisy = clean.mix(&inputs.noise, utterance, protocol)?;
            let reference = protocol.reference(samples)?;
            let score = |output: &Output| {
                let scores = clean.score(&reference, &self.metrics, output)?;
                scores
                    .into_iter()
                    .flatten()
                    .collect::<Result<Vec<f64>, _>>()
            };
            let keep = |stem: &str, label: String, waveform: &[f32], scores| -> Result<Signal> {
                let file = format!("audio/{stem}.wav");
                examples::write(
                    &run.path("")?,
                    &file,
                    waveform,
                    samples,
                    protocol.sample_rate_hz,
                )?;
                Ok(Signal {
                    label,
                    file,
                    scores,
                })
            };

            let noisy_scores = score(&noisy.unprocessed())?;
            let mut signals = vec![
                keep("clean", "Clean".to_owned(), samples, Vec::new())?,
                keep(
                    "noisy",
                    format!("Noisy, {} dB SNR", protocol.snr_db),
                    &noisy.samples,
                    noisy_scores,
                )?,
            ];
            for algorithm in common.contenders()? {
                let estimate = noisy.estimate(&noisy.inform(algorithm, protocol)?)?;
                let (method, output) = (Method::Composed(algorithm), clean.output(estimate));
                signals.push(keep(
                    &method.id(),
                    method.label(),
                    &output.waveform,
                    score(&output)?,
                )?);
            }
            run.save_json(
                FILE,
                &Findings {
                    utterance: utterance.id.clone(),
                    signals,
                },
            )
        })
    }

    fn report(&self, common: &Common, saved: &Saved, report: &mut Report) -> Result<()> {
        let Findings { utterance, signals } = saved.load_json(FILE)?;
        let context = format!(
            "{utterance} in {}. {} {}",
            common.protocol.noise_phrase(),
            common.knowledge_sentence(),
            self.note
        );
        let context = context.trim_end();
        report.section("One utterance");

        let mut sketches = Vec::new();
        for signal in &signals {
            let samples = garchkit_audio::read(saved.path(&signal.file))?.into_mono();
            sketches.push(SignalSketch::of(&samples, common.protocol.sample_rate_hz));
        }
        let titles = signals.iter().map(|signal| self.title(signal));
        let figure = Figure::signals(2, titles.zip(&sketches)).lettered();
        report.figure(
            "example",
            &format!("Spectrograms, on one colour scale, and waveforms of {context}"),
            &figure,
        )?;

        let metrics = self.metrics.iter().map(|metric| metric.label_with_unit());
        let mut table = Table::new(["Signal".to_owned()].into_iter().chain(metrics))
            .caption(format!("Scores of {context}"));
        for signal in signals.iter().filter(|signal| !signal.scores.is_empty()) {
            let scores = signal
                .scores
                .iter()
                .zip(&self.metrics)
                .map(|(&score, metric)| Cell::number(score, metric.decimals()));
            table.push_row([Cell::text(&signal.label)].into_iter().chain(scores));
        }
        report.table("example", &table)?;
        signals
            .iter()
            .try_for_each(|signal| report.audio(&signal.label, &saved.path(&signal.file)))
    }
}

impl Settings {
    /// A signal's label, over its scores in pairs.
    fn title(&self, signal: &Signal) -> String {
        let scores = signal
            .scores
            .iter()
            .zip(&self.metrics)
            .map(|(score, &metric)| {
                let name = metric.short_label();
                let unit = metric
                    .unit()
                    .map(|unit| format!(" {unit}"))
                    .unwrap_or_default();
                format!("{name} {score:.*}{unit}", metric.decimals())
            });
        let scores: Vec<String> = scores.collect();
        let lines = scores
            .chunks(2)
            .map(|pair| format!("\n{}", pair.join(", ")));
        signal.label.clone() + &lines.collect::<String>()
    }
}
