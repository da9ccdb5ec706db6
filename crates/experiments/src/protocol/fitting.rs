//! Fits the model to the clean speech of one utterance, or of several.

use garchkit_estimators::oracle;
use garchkit_garch_model::spectral::{Fit, Likelihood, fit_jointly};
use garchkit_stft::{Complex32, Framing};
use ndarray::{Array2, ArrayView2};

use super::settings::Protocol;

/// An utterance's clean coefficients, and where they hold speech.
pub struct Spectrum {
    pub coefficients: Array2<Complex32>,
    pub presence: Array2<bool>,
}

pub struct Fitted {
    pub fit: Fit,
    pub likelihood: Likelihood,
    /// The largest |X|² of the speech that was fitted.
    pub peak_power: f64,
}

impl Protocol {
    pub fn analyse(&self, framing: &Framing, samples: &[f32]) -> Spectrum {
        let coefficients = framing.analyze(samples);
        let presence = oracle::presence(coefficients.view(), self.presence_range_db as f32);
        Spectrum {
            coefficients,
            presence,
        }
    }

    /// One model for all these coefficients and their presence masks, or the reason why there is none.
    pub fn fit(
        &self,
        spectra: &[(ArrayView2<Complex32>, ArrayView2<bool>)],
        likelihood: Likelihood,
    ) -> Result<Fitted, String> {
        let peak = |most: f32, x: &Complex32| most.max(x.norm_sqr());
        let peak_power = (spectra.iter())
            .fold(0.0, |most, (spectrum, _)| spectrum.fold(most, peak))
            .into();
        let fit = fit_jointly(
            spectra,
            &self.fit_settings(likelihood),
            &self.fixed(peak_power),
        );
        Ok(Fitted {
            fit: fit.map_err(|cause| cause.to_string())?,
            likelihood,
            peak_power,
        })
    }
}
