//! The slides' spectral analysis: how coefficients in one bin correlate from frame to frame.

mod findings;
mod settings;
mod view;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use garchkit_audio::{Noise, utterance_seed};
use garchkit_stft::Complex32;
use ndarray::{Array2, ArrayView1, s};

use self::findings::{Correlations, Findings, Mean};
use self::settings::Quantity;
pub use self::settings::Settings;
use super::common::{Analysis, Common, decibels};
use crate::inputs::{Inputs, sample_phrase, speaker_numbers};
use crate::phrases;
use crate::protocol::{MAX_OVERLAP, Protocol, check_list};
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;
use crate::statistics::{Sampling, compare};

const FILE: &str = "spectral.json";
/// A scatter plot shows no more points than these, from the first utterances.
const MAX_SCATTER_POINTS: usize = 3000;

impl Analysis for Settings {
    fn validate(&self, common: &Common, _: &Inputs, source: &Source) -> Result<()> {
        let protocol = &common.protocol;
        let check_overlap = |key: &str, overlap| {
            source.check_range(key, overlap, 0.0..=MAX_OVERLAP)?;
            at_overlap(protocol, overlap)
                .framing()
                .map(drop)
                .map_err(|cause| source.invalid(key, cause))
        };
        protocol.check_frequency(source, "spectral.scatter_hz", self.scatter_hz)?;
        source.check_range("spectral.max_lag_frames", self.max_lag_frames, 1..=1000)?;
        check_list(&self.sequences).map_err(|cause| source.invalid("spectral.sequences", cause))?;
        for (index, sequence) in self.sequences.iter().enumerate() {
            let key = format!("spectral.sequences.{index}");
            protocol.check_frequency(
                source,
                &format!("{key}.frequency_hz"),
                sequence.frequency_hz,
            )?;
            check_overlap(&format!("{key}.overlap"), sequence.overlap)?;
        }
        let (overlaps, frequencies) = ("spectral.overlaps", "spectral.overlap_frequencies_hz");
        check_list(&self.overlaps).map_err(|cause| source.invalid(overlaps, cause))?;
        check_list(&self.overlap_frequencies_hz)
            .map_err(|cause| source.invalid(frequencies, cause))?;
        self.overlaps
            .iter()
            .try_for_each(|&overlap| check_overlap(overlaps, overlap))?;
        self.overlap_frequencies_hz
            .iter()
            .try_for_each(|&hz| protocol.check_frequency(source, frequencies, hz))
    }

    fn compute(&self, common: &Common, inputs: &Inputs, run: &Run) -> Result<()> {
        let protocol = &common.protocol;
        let rows = inputs.with_each(run, |utterance, speech| {
            let seed = utterance_seed(protocol.seed, &utterance.id);
            let noise = Noise::White.generate(speech.len(), protocol.sample_rate_hz, seed)?;
            Ok([
                self.correlate(speech, protocol)?,
                self.correlate(&noise, protocol)?,
            ])
        })?;
        let speakers = speaker_numbers(&rows);
        let mut samplings = BTreeSet::new();
        let [speech, noise] = [0, 1].map(|signal| {
            let each: Vec<&Correlations<f64>> =
                rows.iter().map(|row| &row.findings[signal]).collect();
            summarise(&each, &speakers, common, &mut samplings)
        });
        run.save_json(
            FILE,
            &Findings {
                sample: sample_phrase(&rows),
                samplings,
                speech,
                noise,
            },
        )
    }

    fn report(&self, common: &Common, saved: &Saved, report: &mut Report) -> Result<()> {
        view::draw(self, &common.protocol, &saved.load_json(FILE)?, report)
    }
}

impl Settings {
    fn correlate(&self, signal: &[f32], protocol: &Protocol) -> Result<Correlations<f64>> {
        let spectrum = whole_frames(signal, protocol)?;
        let successive =
            |bin: ArrayView1<Complex32>| autocorrelation(&Quantity::Magnitude.along(bin), 1)[1];
        let sequences = self.sequences.iter().map(|sequence| {
            let spectrum = whole_frames(signal, &at_overlap(protocol, sequence.overlap))?;
            let values = sequence
                .of
                .along(spectrum.column(protocol.nearest_bin(sequence.frequency_hz)));
            Ok(autocorrelation(&values, self.max_lag_frames))
        });
        let mut by_overlap = vec![Vec::new(); self.overlap_frequencies_hz.len()];
        for &overlap in &self.overlaps {
            let spectrum = whole_frames(signal, &at_overlap(protocol, overlap))?;
            for (curve, &hz) in by_overlap.iter_mut().zip(&self.overlap_frequencies_hz) {
                curve.push(successive(spectrum.column(protocol.nearest_bin(hz))));
            }
        }
        let powers = spectrum
            .column(protocol.nearest_bin(self.scatter_hz))
            .mapv(|x| f64::from(x.norm_sqr()));
        let mean_power = powers.sum() / powers.len() as f64;
        let levels: Vec<f32> = powers
            .iter()
            .map(|power| decibels(power / mean_power) as f32)
            .collect();
        Ok(Correlations {
            sequences: sequences.collect::<Result<_>>()?,
            by_bin: spectrum.columns().into_iter().map(successive).collect(),
            by_overlap,
            pairs_db: levels.windows(2).map(|pair| (pair[0], pair[1])).collect(),
        })
    }
}

impl Quantity {
    fn along(self, bin: ArrayView1<Complex32>) -> Vec<f64> {
        let value = |x: &Complex32| match self {
            Self::Magnitude => x.norm_sqr().sqrt(),
            Self::Phase => x.arg(),
        };
        bin.iter().map(value).map(f64::from).collect()
    }
}

fn at_overlap(protocol: &Protocol, overlap: f64) -> Protocol {
    Protocol {
        overlap,
        ..protocol.clone()
    }
}

/// The frames that hold no padding, which would pass for a change of level.
fn whole_frames(signal: &[f32], protocol: &Protocol) -> Result<Array2<Complex32>> {
    let framing = protocol.framing()?;
    let (first, end) = (
        framing.overlap().div_ceil(framing.hop()),
        signal.len() / framing.hop(),
    );
    ensure!(first + 2 < end, "it is shorter than three frames");
    Ok(framing.analyze(signal).slice_move(s![first..end, ..]))
}

/// The sample autocorrelation coefficients at lags 0 to `max_lag`: NaN for constant values, and at
/// lags that are not shorter than the series.
fn autocorrelation(values: &[f64], max_lag: usize) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let covariance = |lag: usize| match values.get(lag..) {
        Some(later @ [_, ..]) => values
            .iter()
            .zip(later)
            .map(|(a, b)| (a - mean) * (b - mean))
            .sum(),
        _ => f64::NAN,
    };
    let variance = covariance(0);
    (0..=max_lag)
        .map(|lag| covariance(lag) / variance)
        .collect()
}

fn summarise(
    each: &[&Correlations<f64>],
    speakers: &[usize],
    common: &Common,
    samplings: &mut BTreeSet<Sampling>,
) -> Correlations<Mean> {
    let mut curve = |of: &dyn Fn(&Correlations<f64>) -> &[f64]| -> Vec<Mean> {
        let scores =
            (0..of(each[0]).len()).map(|point| each.iter().map(|&one| of(one)[point]).collect());
        let comparison = compare(
            &scores.collect::<Vec<_>>(),
            speakers,
            None,
            &common.bootstrap,
        );
        samplings.extend(phrases::samplings([&comparison]));
        let means = comparison.means.into_iter().map(|estimate| Mean {
            value: estimate.map(|estimate| estimate.mean as f32),
            interval: estimate
                .and_then(|estimate| estimate.interval)
                .map(|(low, high)| (low as f32, high as f32)),
        });
        means.collect()
    };
    Correlations {
        sequences: (0..each[0].sequences.len())
            .map(|index| curve(&|one| &one.sequences[index]))
            .collect(),
        by_bin: curve(&|one| &one.by_bin),
        by_overlap: (0..each[0].by_overlap.len())
            .map(|index| curve(&|one| &one.by_overlap[index]))
            .collect(),
        pairs_db: each
            .iter()
            .flat_map(|one| one.pairs_db.iter().copied())
            .take(MAX_SCATTER_POINTS)
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_PI_4;

    use super::*;

    #[test]
    fn autocorrelation_follows_its_definition() {
        let coefficients = autocorrelation(&[1.0, 2.0, 3.0, 4.0], 4);
        assert_eq!(coefficients[..4], [1.0, 0.25, -0.3, -0.45]);
        assert!(coefficients[4].is_nan());
    }

    /// Complex Gaussians that correlate by c have magnitudes that correlate by
    /// (π/4)·(₂F₁(−½, −½; 1; c²) − 1)/(1 − π/4), where c is the window's overlap with itself.
    #[test]
    fn white_noise_correlates_as_its_windows_overlap() {
        let noise = Noise::White.generate(160_000, 16_000, 1).unwrap();
        for overlap in [0.0, 0.5, 0.75] {
            let protocol = at_overlap(&Protocol::default(), overlap);
            let window: Vec<f64> = protocol.window.samples(512).collect();
            let product = |lag: usize| {
                window
                    .iter()
                    .zip(&window[lag..])
                    .map(|(a, b)| a * b)
                    .sum::<f64>()
            };
            let c_squared = (product(protocol.framing().unwrap().hop()) / product(0)).powi(2);
            let terms = (0..50).map(f64::from).scan(1.0, |term, n| {
                *term *= ((n - 0.5) / (n + 1.0)).powi(2) * c_squared;
                Some(*term)
            });
            let expected = FRAC_PI_4 * terms.sum::<f64>() / (1.0 - FRAC_PI_4);

            let by_bin = Settings::default()
                .correlate(&noise, &protocol)
                .unwrap()
                .by_bin;
            let measured = by_bin[2..255].iter().sum::<f64>() / 253.0;
            // 312 frames of some 150 independent bins leave a standard error of 0.005.
            assert!(
                (measured - expected).abs() < 0.02,
                "{measured} against {expected}"
            );
        }
    }
}
