//! The slides' α_tk: the weight with which GARCH is a decision-directed estimator, over an onset.

use anyhow::{Context, Result, ensure};
use garchkit_estimators::{
    Composition,
    parts::{noise, presence},
    trace,
};
use garchkit_output::{Cell, Column, Table};
use garchkit_plot::{Axis, Dash, Figure, Panel, Series};
use serde::{Deserialize, Serialize};

use super::common::{Analysis, Common, decibels};
use crate::inputs::Inputs;
use crate::protocol::{Choice, Clean, Noisy, ParameterOrigin, Protocol};
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;

const FILE: &str = "decision-weight.json";
/// An onset is the greatest rise from this many frames to as many after them.
const ONSET_FRAMES: usize = 6;
const FLOOR_DB: f64 = -25.0;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    frequency_hz: f64,
    onset_s: Option<f64>,
    before_s: f64,
    after_s: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            frequency_hz: 500.0,
            onset_s: None,
            before_s: 0.15,
            after_s: 0.35,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Findings {
    utterance: String,
    frames: Vec<Frame>,
}

/// One bin in one frame. Levels are relative to the noise variance.
#[derive(Serialize, Deserialize)]
struct Frame {
    time_s: f64,
    clean_db: f64,
    noisy_db: f64,
    garch_db: f64,
    directed_db: f64,
    weight: f64,
}

impl Analysis for Settings {
    fn validate(&self, common: &Common, _: &Inputs, source: &Source) -> Result<()> {
        common.protocol.check_frequency(
            source,
            "decision_weight.frequency_hz",
            self.frequency_hz,
        )?;
        let times = [
            ("onset_s", self.onset_s.unwrap_or(0.0)),
            ("before_s", self.before_s),
            ("after_s", self.after_s),
        ];
        times.into_iter().try_for_each(|(key, time_s)| {
            source.check_range(&format!("decision_weight.{key}"), time_s, 0.0..=3600.0)
        })
    }

    fn compute(&self, common: &Common, inputs: &Inputs, run: &Run) -> Result<()> {
        let protocol = &common.protocol;
        inputs.with_chosen(run, |utterance, samples| {
            let clean = Clean::new(samples, protocol)?;
            let noisy = clean.mix(&inputs.noise, utterance, protocol)?;
            let mut frames = follow_bin(&noisy, protocol, protocol.nearest_bin(self.frequency_hz))?;
            let onset_s = self
                .onset_s
                .or_else(|| steepest_onset_s(&frames))
                .context("it is too short to hold an onset")?;
            frames.retain(|frame| {
                (-self.before_s..=self.after_s).contains(&(frame.time_s - onset_s))
            });
            ensure!(!frames.is_empty(), "it has no frame near {onset_s} s");
            run.save_json(
                FILE,
                &Findings {
                    utterance: utterance.id.clone(),
                    frames,
                },
            )
        })
    }

    fn report(&self, common: &Common, saved: &Saved, report: &mut Report) -> Result<()> {
        let Findings { utterance, frames } = saved.load_json(FILE)?;
        let protocol = &common.protocol;
        let caption = format!(
            "An onset at {:.0} Hz in {utterance}, in {}. GARCH is the slides' special case (μ = 1, \
             δ = 0, ξmin = {} dB), a decision-directed estimator whose weight αₜₖ varies. The noise \
             variance is an oracle, and speech is assumed present everywhere.",
            protocol.bin_hz(protocol.nearest_bin(self.frequency_hz)),
            common.protocol.noise_phrase(),
            protocol.xi_min_db,
        );
        report.section("The weight αₜₖ");
        report.figure(
            "decision-weight",
            &caption,
            &figure(&frames, protocol.alpha.per_frame(protocol.hop_ms())),
        )?;

        let levels = ["Clean", "Noisy", "GARCH", "Decision-directed"]
            .map(|title| Column::new(title).group("Over the noise (dB)"));
        let columns = [Column::new("Time (s)")]
            .into_iter()
            .chain(levels)
            .chain(["αₜₖ".into()]);
        let mut table = Table::new(columns).caption(caption);
        for frame in &frames {
            let levels = [
                frame.clean_db,
                frame.noisy_db,
                frame.garch_db,
                frame.directed_db,
            ]
            .map(|level| Cell::number(level, 1));
            table.push_row(
                [Cell::number(frame.time_s, 3)]
                    .into_iter()
                    .chain(levels)
                    .chain([Cell::number(frame.weight, 3)]),
            );
        }
        report.table("decision-weight", &table)
    }
}

/// Runs both variance estimators as the slides state them, and keeps one bin.
fn follow_bin(noisy: &Noisy, protocol: &Protocol, bin: usize) -> Result<Vec<Frame>> {
    let as_stated = Protocol {
        presence: Choice::of(&presence::everywhere::PART),
        noise_variance: Choice::of(&noise::oracle::PART),
        parameters: ParameterOrigin::Stated,
        ..protocol.clone()
    };
    let knowledge = noisy.inform(Composition::DD_LSA, &as_stated)?.knowledge;
    let (framing, rate_hz) = (&noisy.clean.framing, protocol.sample_rate_hz);
    let run = |algorithm| {
        trace(
            as_stated.complete(algorithm),
            noisy.spectrum.view(),
            framing,
            rate_hz,
            &knowledge,
        )
    };
    let (garch, directed) = (run(Composition::GARCH_LSA)?, run(Composition::DD_LSA)?);
    let weights = garch.decision_weight();
    let frames = (0..weights.nrows()).map(|frame| {
        let at = [frame, bin];
        let level_db = |power: f32| decibels((power / garch.noise_variance[at]).into());
        Frame {
            time_s: framing.frame_centre(frame) / f64::from(rate_hz),
            clean_db: level_db(noisy.clean.spectrum[at].norm_sqr()),
            noisy_db: level_db(noisy.spectrum[at].norm_sqr()),
            garch_db: level_db(garch.speech_variance[at]),
            directed_db: level_db(directed.speech_variance[at]),
            weight: weights[at].into(),
        }
    });
    Ok(frames.collect())
}

/// Where the clean level rises most. Changes below the noise do not count.
fn steepest_onset_s(frames: &[Frame]) -> Option<f64> {
    let level = |frames: &[Frame]| {
        frames
            .iter()
            .map(|frame| frame.clean_db.max(0.0))
            .sum::<f64>()
    };
    let rise = |span: &[Frame]| level(&span[ONSET_FRAMES..]) - level(&span[..ONSET_FRAMES]);
    let steepest = frames
        .windows(2 * ONSET_FRAMES)
        .max_by(|a, b| rise(a).total_cmp(&rise(b)))?;
    Some(steepest[ONSET_FRAMES].time_s)
}

fn figure(frames: &[Frame], fixed_weight: f64) -> Figure {
    let points = |of: fn(&Frame) -> f64| frames.iter().map(move |frame| (frame.time_s, of(frame)));
    let levels = frames
        .iter()
        .flat_map(|frame| [frame.clean_db, frame.noisy_db]);
    let top_db = levels.fold(0.0, f64::max) + 4.0;
    let variances = Panel::new(
        "Time (s)",
        Axis::new("Level over the noise (dB)").range(FLOOR_DB, top_db),
    )
    .with(
        Series::line(points(|frame| frame.clean_db))
            .style(3)
            .dash(Dash::Solid)
            .thin()
            .label("Clean |X|²"),
    )
    .with(
        Series::markers(points(|frame| frame.noisy_db))
            .grey()
            .hollow()
            .label("Noisy |Y|²"),
    )
    .with(
        Series::line(points(|frame| frame.directed_db))
            .style(1)
            .label("Decision-directed"),
    )
    .with(
        Series::line_with_markers(points(|frame| frame.garch_db))
            .style(0)
            .label("GARCH"),
    )
    .title("The estimated speech variance");
    let weights = Panel::new(
        "Time (s)",
        Axis::new("Weight of the past").range(-0.05, 1.05),
    )
    .with(
        Series::line(frames.iter().map(|frame| (frame.time_s, fixed_weight)))
            .style(1)
            .label("Decision-directed"),
    )
    .with(
        Series::line_with_markers(points(|frame| frame.weight))
            .style(0)
            .label("GARCH"),
    )
    .title("The fixed α and GARCH's αₜₖ");
    Figure::grid(2, [variances, weights]).lettered()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_onset_is_the_greatest_rise_above_the_noise() {
        let levels = [-90.0, -5.0, 0.0, 20.0, 25.0]
            .into_iter()
            .flat_map(|level| [level; 10]);
        let frame = |(clean_db, index): (f64, u32)| Frame {
            time_s: index.into(),
            clean_db,
            noisy_db: 0.0,
            garch_db: 0.0,
            directed_db: 0.0,
            weight: 0.0,
        };
        let frames: Vec<Frame> = levels.zip(0..).map(frame).collect();
        assert_eq!(steepest_onset_s(&frames), Some(30.0));
        assert_eq!(steepest_onset_s(&frames[..5]), None);
    }
}
