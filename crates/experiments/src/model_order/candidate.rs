//! One of the models that are compared.

use anyhow::{Result, ensure};
use garchkit_garch_model::Order;
use garchkit_garch_model::spectral::{FitSettings, Likelihood};
use serde::{Deserialize, Serialize};

use crate::phrases;
use crate::protocol::Protocol;

/// The settings in which a model departs from the protocol's.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    innovation_lags: Option<usize>,
    variance_lags: Option<usize>,
    subbands: Option<usize>,
    segment_ms: Option<f64>,
    likelihood: Option<Likelihood>,
}

impl Candidate {
    pub fn validate(&self, protocol: &Protocol, bin_count: usize) -> Result<()> {
        ensure!(
            self.segment_ms.is_none_or(|ms| ms >= 0.0),
            "segment_ms must be 0 or more"
        );
        Ok(self.fit_settings(protocol).validate(bin_count)?)
    }

    pub fn fit_settings(&self, protocol: &Protocol) -> FitSettings {
        let protocol = Protocol {
            innovation_lags: self.innovation_lags.unwrap_or(protocol.innovation_lags),
            variance_lags: self.variance_lags.unwrap_or(protocol.variance_lags),
            subbands: self.subbands.unwrap_or(protocol.subbands),
            segment_ms: self.segment_ms.unwrap_or(protocol.segment_ms),
            ..protocol.clone()
        };
        let settings = protocol.fit_settings(Likelihood::Gaussian);
        FitSettings {
            likelihood: self.likelihood.unwrap_or(settings.likelihood),
            ..settings
        }
    }

    /// Such as `Gaussian, 2μ 1δ, 4 bands`. The paper's order goes without saying.
    pub fn label(&self, protocol: &Protocol) -> String {
        let FitSettings {
            likelihood,
            order,
            subbands,
            segment_frames,
        } = self.fit_settings(protocol);
        let mut parts = vec![phrases::density(likelihood).to_owned()];
        if order != Order::default() {
            parts.push(format!(
                "{}μ {}δ",
                order.innovation_lags, order.variance_lags
            ));
        }
        parts.extend((subbands > 1).then(|| format!("{subbands} bands")));
        parts.extend(
            segment_frames.map(|frames| format!("{:.0} ms", frames as f64 * protocol.hop_ms())),
        );
        parts.join(", ")
    }
}
