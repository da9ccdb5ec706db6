//! What an algorithm is told beyond the noisy signal.

use garchkit_garch_parameters::Region;
use garchkit_stft::Complex32;
use ndarray::ArrayView2;

use crate::{error::Error, settings::Settings};

/// Where the speech variance estimator's parameters come from.
#[derive(Clone, Copy, Debug, Default)]
pub enum ParameterSource<'a> {
    /// Its tuned [`Recipe`](crate::Recipe), under which the floor λmin follows the noise.
    /// Decision-directed estimation keeps α and ξmin from the [`Settings`].
    #[default]
    Blind,
    /// Fitted to the clean signal, in regions that tile the spectrogram: the paper's GARCH.
    /// Decision-directed estimation takes λmin as its floor, which makes a control for GARCH.
    Fitted(&'a [Region]),
    /// The [`Settings`] alone: the paper's decision-directed estimation. GARCH becomes the
    /// slides' special case, with μ = 1, δ = 0 and ξmin as a lower bound.
    Stated,
}

/// The settings, and the data for those parts that are oracles. Arrays are frames × bins.
#[derive(Clone, Copy, Debug, Default)]
pub struct Knowledge<'a> {
    /// The clean coefficients.
    pub clean: Option<ArrayView2<'a, Complex32>>,
    /// Where speech is, as from [`oracle::presence`](crate::oracle::presence).
    pub presence: Option<ArrayView2<'a, bool>>,
    /// σ². A single row stands for every frame.
    pub noise_variance: Option<ArrayView2<'a, f32>>,
    /// The speech variance estimator's parameters.
    pub parameters: ParameterSource<'a>,
    /// The hand-set constants.
    pub settings: Settings,
}

impl Knowledge<'_> {
    /// Refuses data that is not for a spectrogram of this shape.
    pub(crate) fn check_shape(&self, shape: &[usize]) -> Result<(), Error> {
        if let Some(clean) = self.clean {
            Error::check_shape("clean spectrogram", clean.shape(), shape)?;
        }
        if let Some(presence) = self.presence {
            Error::check_shape("presence mask", presence.shape(), shape)?;
        }
        if let Some(variance) = self.noise_variance {
            let frames = if variance.nrows() == 1 { 1 } else { shape[0] };
            Error::check_shape("noise variance", variance.shape(), &[frames, shape[1]])?;
        }
        if let ParameterSource::Fitted(regions) = self.parameters {
            let extent = regions.iter().fold([0, 0], |[frames, bins], region| {
                [
                    frames.max(region.frames.end),
                    bins.max(region.bins.start).max(region.bins.end),
                ]
            });
            Error::check_shape("fitted regions", &extent, shape)?;
        }
        Ok(())
    }
}
