//! Measures an algorithm's output against the clean signal.

use std::borrow::Cow;

use garchkit_metrics::{Alignment, Error, Metric, Reference, ReferenceSpectrum};
use garchkit_stft::Complex32;
use ndarray::Array2;

use super::settings::Protocol;
use super::signals::{Clean, Noisy};

/// Refuses metrics that this build cannot compute.
pub fn check_available(metrics: &[Metric]) -> Result<(), String> {
    match metrics.iter().find(|metric| !metric.is_available()) {
        Some(metric) => Err(format!(
            "this build leaves PESQ out, so remove `{metric}` from the list"
        )),
        None => Ok(()),
    }
}

/// What an algorithm gives. One that has its own framing gives no coefficients.
pub struct Output<'a> {
    pub waveform: Cow<'a, [f32]>,
    coefficients: Option<Cow<'a, Array2<Complex32>>>,
    /// Known to be so throughout, as is the output of every algorithm but another program.
    is_in_step: bool,
}

impl Output<'_> {
    pub fn of_waveform(waveform: Vec<f32>) -> Self {
        Self {
            waveform: waveform.into(),
            coefficients: None,
            is_in_step: true,
        }
    }

    pub fn of_other_program(waveform: Vec<f32>) -> Self {
        Self {
            is_in_step: false,
            ..Self::of_waveform(waveform)
        }
    }
}

impl Protocol {
    /// What the metrics need of a clean waveform. It serves every framing.
    pub fn reference(&self, samples: &[f32]) -> Result<Reference, Error> {
        Reference::with_settings(samples, self.sample_rate_hz, self.measures())
    }
}

impl Noisy<'_> {
    pub fn unprocessed(&self) -> Output<'_> {
        Output {
            waveform: Cow::Borrowed(&self.samples),
            coefficients: Some(Cow::Borrowed(&self.spectrum)),
            is_in_step: true,
        }
    }
}

impl Clean<'_> {
    /// Estimated coefficients with their waveform, which is as long as this signal.
    pub fn output(&self, coefficients: Array2<Complex32>) -> Output<'static> {
        Output {
            waveform: self.synthesize(coefficients.view()).into(),
            coefficients: Some(Cow::Owned(coefficients)),
            is_in_step: true,
        }
    }

    /// The score by each metric; none where it needs coefficients that the output lacks.
    pub fn score(
        &self,
        reference: &Reference,
        metrics: &[Metric],
        output: &Output,
    ) -> Result<Vec<Option<Result<f64, Error>>>, Error> {
        let alignment = Alignment {
            keep_delay: output.is_in_step,
            trim: false,
        };
        let comparison = reference.compare_with(&output.waveform, alignment)?;
        let measure = |&metric: &Metric| {
            if !metric.needs_coefficients() {
                return Some(comparison.score(metric));
            }
            let coefficients = output.coefficients.as_ref()?.view();
            match self.reference_spectrum() {
                Ok(clean) => metric.of_coefficients(clean, coefficients),
                Err(cause) => Some(Err(cause)),
            }
        };
        Ok(metrics.iter().map(measure).collect())
    }

    fn reference_spectrum(&self) -> Result<&ReferenceSpectrum, Error> {
        let prepare = || ReferenceSpectrum::new(self.spectrum.view(), self.protocol.measures());
        self.reference_spectrum
            .get_or_init(prepare)
            .as_ref()
            .map_err(Clone::clone)
    }
}
