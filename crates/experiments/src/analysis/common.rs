//! What every analysis does, and what they share.

use anyhow::Result;
use garchkit_estimators::{Algorithm, Composition};

use crate::inputs::Inputs;
use crate::phrases;
use crate::protocol::Protocol;
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;
use crate::speech::method::Method;
use crate::statistics::Bootstrap;

/// One analysis, as its table of settings.
pub trait Analysis {
    /// Refuses settings that cannot work on these inputs.
    fn validate(&self, common: &Common, inputs: &Inputs, source: &Source) -> Result<()>;

    /// Saves all that [`Analysis::report`] needs.
    fn compute(&self, common: &Common, inputs: &Inputs, run: &Run) -> Result<()>;

    fn report(&self, common: &Common, saved: &Saved, report: &mut Report) -> Result<()>;
}

/// The settings outside the analyses' own tables.
pub struct Common {
    pub algorithm: Algorithm,
    pub baseline: Algorithm,
    pub bootstrap: Bootstrap,
    pub protocol: Protocol,
}

impl Common {
    /// The baseline and the algorithm that is compared with it.
    pub fn contenders(&self) -> Result<[Composition; 2]> {
        let composed = |algorithm| match algorithm {
            Algorithm::Composed(composition) => Ok(composition),
            Algorithm::Named(_) => Err(anyhow::anyhow!(
                "`{algorithm}` takes no oracles; choose one that is made of parts, such as garch-gaussian-lsa"
            )),
        };
        Ok([composed(self.baseline)?, composed(self.algorithm)?])
    }

    /// What the algorithms were told, for a caption.
    pub fn knowledge_sentence(&self) -> String {
        phrases::knowledge(Method::Composed(Composition::GARCH_LSA).sources(&self.protocol))
    }
}

/// A power ratio in dB, which stays finite for silence.
pub fn decibels(power_ratio: f64) -> f64 {
    10.0 * power_ratio.max(1e-20).log10()
}

impl Protocol {
    pub fn bin_hz(&self, bin: usize) -> f64 {
        bin as f64 * f64::from(self.sample_rate_hz) / self.frame_samples as f64
    }

    pub fn nearest_bin(&self, frequency_hz: f64) -> usize {
        ((frequency_hz / self.bin_hz(1)).round() as usize).min(self.frame_samples / 2)
    }

    pub fn check_frequency(&self, source: &Source, key: &str, frequency_hz: f64) -> Result<()> {
        source.check_range(
            key,
            frequency_hz,
            0.0..=f64::from(self.sample_rate_hz) / 2.0,
        )
    }
}
