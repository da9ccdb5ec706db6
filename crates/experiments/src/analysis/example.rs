//! The paper's Figure 1: one utterance, clean, noisy and enhanced in two ways.

use anyhow::Result;
use garchkit_metrics::{Metric, Reference, ReferenceSpectrum};
use garchkit_output::{Cell, Table};
use garchkit_plot::{Figure, SignalSketch};
use garchkit_stft::Complex32;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::{Analysis, Config, Inputs};
use crate::protocol::Clean;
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
    fn validate(&self, _: &Config, _: &Inputs, source: &Source) -> Result<()> {
        match self.metrics.iter().find(|metric| !metric.is_available()) {
            Some(metric) => {
                Err(source.invalid("example.metrics", format!("this build has no `{metric}`")))
            }
            None => Ok(()),
        }
    }

    fn compute(&self, config: &Config, inputs: &Inputs, run: &Run) -> Result<()> {
        let protocol = &config.protocol;
        inputs.with_chosen(run, |utterance, samples| {
            let clean = Clean::new(samples, protocol)?;
            let noisy = clean.mix(&inputs.noise, &utterance.id, protocol)?;
            let reference =
                Reference::with_settings(samples, protocol.sample_rate_hz, protocol.measures())?;
            let spectrum = ReferenceSpectrum::new(clean.spectrum.view(), protocol.measures())?;
            let score = |waveform: &[f32], coefficients: ArrayView2<Complex32>| {
                let scores = self.metrics.iter().map(|&metric| match metric {
                    Metric::Lsd => spectrum.lsd(coefficients),
                    Metric::LsdActive => spectrum.lsd_active(coefficients),
                    _ => reference.score(metric, waveform),
                });
                scores.collect::<Result<Vec<f64>, _>>()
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

            let noisy_scores = score(&noisy.samples, noisy.spectrum.view())?;
            let mut signals = vec![
                keep("clean", "Clean".to_owned(), samples, Vec::new())?,
                keep(
                    "noisy",
                    format!("Noisy, {} dB SNR", protocol.snr_db),
                    &noisy.samples,
                    noisy_scores,
                )?,
            ];
            for algorithm in config.contenders()? {
                let estimate = noisy.estimate(algorithm, &noisy.knowledge(algorithm, protocol)?)?;
                let waveform = clean.synthesize(estimate.view());
                let (method, scores) = (
                    Method::Classical(algorithm),
                    score(&waveform, estimate.view())?,
                );
                signals.push(keep(&method.id(), method.label(), &waveform, scores)?);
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

    fn report(&self, config: &Config, saved: &Saved, report: &mut Report) -> Result<()> {
        let Findings { utterance, signals } = saved.load_json(FILE)?;
        let context = format!(
            "{utterance} in {}. {} {}",
            config.protocol.noise_phrase(),
            config.knowledge_sentence(),
            self.note
        );
        let context = context.trim_end();
        report.section("One utterance");

        let mut sketches = Vec::new();
        for signal in &signals {
            let samples = garchkit_audio::read(saved.path(&signal.file))?.into_mono();
            sketches.push(SignalSketch::of(&samples, config.protocol.sample_rate_hz));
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
                let name = match metric {
                    Metric::SegSnr => "SegSNR",
                    Metric::Lsd => "LSD",
                    Metric::LsdActive => "active-bin LSD",
                    Metric::PesqNbRaw => "PESQ",
                    _ => metric.label(),
                };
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
