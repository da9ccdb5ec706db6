//! Tests the paper's claim that GARCH keeps weak and unvoiced sounds better, by class of phone.

mod labels;
mod stored;
mod view;

use std::fs;

use anyhow::{Context, Result};
use garchkit_audio::Utterance;
use garchkit_stft::Complex32;
use ndarray::{ArrayView1, Zip};

use self::labels::{CLASSES, Phone};
use self::stored::Class;
pub use self::stored::Settings;
use super::common::{Analysis, Common, decibels};
use crate::inputs::Inputs;
use crate::protocol::{Choice, Clean, Noisy, ParameterOrigin, Protocol};
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;

const FILE: &str = "phone-classes.json";

impl Analysis for Settings {
    fn validate(&self, _: &Common, inputs: &Inputs, source: &Source) -> Result<()> {
        source.check_range(
            "phone_classes.weak_below_db",
            self.weak_below_db,
            0.0..=100.0,
        )?;
        match inputs
            .utterances
            .iter()
            .find_map(|utterance| labels::path_beside(&utterance.path))
        {
            Some(_) => Ok(()),
            None => {
                Err(source.invalid("corpus", "no recording has a .phn file of phones beside it"))
            }
        }
    }

    fn compute(&self, common: &Common, inputs: &Inputs, run: &Run) -> Result<()> {
        let rows = inputs.with_each(run, |utterance, samples| {
            let phones = read_phones(utterance, run)?;
            let clean = Clean::new(samples, &common.protocol)?;
            let noisy = clean.mix(&inputs.noise, utterance, &common.protocol)?;
            measure(
                common,
                &noisy,
                &self.frames_by_class(common, &clean, &phones),
            )
        })?;
        run.save_json(FILE, &rows)
    }

    fn report(&self, common: &Common, saved: &Saved, report: &mut Report) -> Result<()> {
        view::draw(self, common, &saved.load_json::<Vec<_>>(FILE)?, report)
    }
}

impl Settings {
    /// The frames centred in a phone of each class, and then the weak frames of all classes.
    fn frames_by_class(&self, common: &Common, clean: &Clean, phones: &[Phone]) -> Vec<Vec<usize>> {
        let energies: Vec<f64> = clean.spectrum.outer_iter().map(energy).collect();
        let loudest = energies.iter().copied().fold(0.0, f64::max);
        let to_label_rate = labels::RATE_HZ / f64::from(common.protocol.sample_rate_hz);
        let mut classes = vec![Vec::new(); CLASSES.len() + 1];
        for (frame, &energy) in energies
            .iter()
            .enumerate()
            .filter(|(_, energy)| **energy > 0.0)
        {
            let centre = clean.framing.frame_centre(frame) * to_label_rate;
            if let Some(phone) = phones.iter().find(|phone| phone.samples.contains(&centre)) {
                classes[phone.class].push(frame);
                if decibels(loudest / energy) > self.weak_below_db {
                    classes[CLASSES.len()].push(frame);
                }
            }
        }
        classes
    }
}

fn read_phones(utterance: &Utterance, run: &Run) -> Result<Vec<Phone>> {
    let path = labels::path_beside(&utterance.path).context("it has no .phn file beside it")?;
    run.record_input(format!("{}.phn", utterance.id), &path)?;
    let read = || labels::parse(&fs::read_to_string(&path)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Enhances the utterance in each run, and measures each class that has a frame in it.
fn measure(common: &Common, noisy: &Noisy, classes: &[Vec<usize>]) -> Result<Vec<Option<Class>>> {
    let [baseline, algorithm] = common.contenders()?;
    let told = &common.protocol;
    let blind = Protocol {
        presence: Choice::BLIND,
        noise_variance: Choice::BLIND,
        parameters: ParameterOrigin::Blind,
        ..told.clone()
    };
    let estimates = [
        noisy.estimate(&noisy.inform(baseline, told)?)?,
        noisy.estimate(&noisy.inform(algorithm, told)?)?,
        noisy.estimate(&noisy.inform_with(baseline, told, ParameterOrigin::Oracle)?)?,
        noisy.estimate(&noisy.inform(baseline, &blind)?)?,
        noisy.estimate(&noisy.inform(algorithm, &blind)?)?,
    ];
    let (x, y) = (
        |frame| noisy.clean.spectrum.row(frame),
        |frame| noisy.spectrum.row(frame),
    );
    let class = |frames: &Vec<usize>| {
        let mean_db = |ratio: &dyn Fn(usize) -> f64| {
            frames
                .iter()
                .map(|&frame| decibels(ratio(frame)))
                .sum::<f64>()
                / frames.len() as f64
        };
        (!frames.is_empty()).then(|| Class {
            frame_count: frames.len(),
            input_snr_db: mean_db(&|t| energy(x(t)) / error_energy(x(t), y(t))),
            speech_kept_db: estimates.each_ref().map(|estimate| {
                mean_db(&|t| kept_energy(x(t), y(t), estimate.row(t)) / energy(x(t)))
            }),
            snr_gain_db: estimates.each_ref().map(|estimate| {
                mean_db(&|t| error_energy(x(t), y(t)) / error_energy(x(t), estimate.row(t)))
            }),
        })
    };
    Ok(classes.iter().map(class).collect())
}

fn energy(spectrum: ArrayView1<Complex32>) -> f64 {
    spectrum.iter().map(|x| f64::from(x.norm_sqr())).sum()
}

fn error_energy(clean: ArrayView1<Complex32>, estimate: ArrayView1<Complex32>) -> f64 {
    energy((&estimate - &clean).view()).max(f32::MIN_POSITIVE.into())
}

/// The energy that the gains |estimate/noisy| would leave of the clean signal alone.
fn kept_energy(
    clean: ArrayView1<Complex32>,
    noisy: ArrayView1<Complex32>,
    estimate: ArrayView1<Complex32>,
) -> f64 {
    Zip::from(clean)
        .and(noisy)
        .and(estimate)
        .fold(0.0, |sum, x, y, estimate| {
            let power_gain = estimate.norm_sqr() / y.norm_sqr().max(f32::MIN_POSITIVE);
            sum + f64::from(power_gain * x.norm_sqr())
        })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn residual_noise_does_not_count_as_speech_kept() {
        let clean = array![Complex32::new(0.0, 2.0), Complex32::ZERO];
        let noisy = array![Complex32::new(3.0, 4.0), Complex32::new(9.0, 0.0)];
        let estimate = array![0.5 * noisy[0], noisy[1]];
        assert_eq!(
            kept_energy(clean.view(), noisy.view(), estimate.view()),
            1.0
        );
        assert_eq!(
            error_energy(clean.view(), estimate.view()),
            1.5 * 1.5 + 81.0
        );
    }
}
