//! The list of the metrics.

use std::{fmt, str::FromStr};

use ndarray::ArrayView2;
use num_complex::Complex32;
use serde::{Deserialize, Serialize};

use crate::{
    Error, ReferenceSpectrum, Setting,
    description::{Description, Measure},
    measures,
};

/// Declares [`Metric`] from lines of `Variant => DESCRIPTION,`.
macro_rules! metrics {
    ($($(#[$doc:meta])* $variant:ident => $description:path,)*) => {
        /// One variant of one measure. It is written as its [column](Self::column), and parsed from
        /// that or its [key](Self::key).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(into = "&'static str", try_from = "String")]
        pub enum Metric {
            $($(#[$doc])* $variant,)*
        }

        impl Metric {
            /// Every metric, whether or not it [is available](Self::is_available).
            pub const ALL: [Self; [$(Self::$variant),*].len()] = [$(Self::$variant),*];

            pub(crate) const fn description(self) -> &'static Description {
                match self {
                    $(Self::$variant => &$description,)*
                }
            }
        }
    };
}

metrics! {
    /// Segmental SNR over the frames where the clean signal is active: the form of Cohen (2004).
    SegSnr => measures::segsnr::ACTIVE_FRAMES,
    /// Segmental SNR over all frames: the usual form.
    SegSnrAll => measures::segsnr::ALL_FRAMES,
    /// Log-spectral distortion of the estimated coefficients: the form of Cohen (2004).
    Lsd => measures::lsd::COEFFICIENTS,
    /// Log-spectral distortion of the estimated coefficients, over the strong clean bins alone.
    LsdActive => measures::lsd::ACTIVE_BINS,
    /// Log-spectral distortion of the waveform, by a 32 ms Hamming analysis at half overlap.
    LsdWaveform => measures::lsd::WAVEFORM,
    /// Narrowband PESQ (ITU-T P.862) as the raw score, about −0.5 to 4.5.
    PesqNbRaw => measures::pesq::NARROWBAND,
    /// Wideband PESQ (ITU-T P.862.2) as MOS-LQO, about 1.0 to 4.64.
    PesqWb => measures::pesq::WIDEBAND,
    /// Short-time objective intelligibility (Taal et al., 2011).
    Stoi => measures::stoi::STOI,
    /// Extended STOI (Jensen and Taal, 2016).
    Estoi => measures::stoi::EXTENDED,
    /// Scale-invariant signal-to-distortion ratio, with the means removed.
    SiSdr => measures::si_sdr::SI_SDR,
}

impl Metric {
    /// The usual metrics for a pair of recordings, as far as this build has them.
    pub fn standard() -> impl Iterator<Item = Self> {
        (Self::ALL.into_iter())
            .filter(|metric| metric.description().is_standard && metric.is_available())
    }

    /// The name in an experiment's tables, where `segsnr`, `lsd` and `pesq` are the paper's forms.
    pub const fn column(self) -> &'static str {
        self.description().column
    }

    /// The name outside an experiment, where a bare `pesq` would be ambiguous: `pesq_nb_raw` for
    /// that metric, and the [column](Self::column) for every other.
    pub const fn key(self) -> &'static str {
        self.description().key
    }

    /// A heading that names the variant, without the [unit](Self::unit).
    pub const fn label(self) -> &'static str {
        self.description().label
    }

    /// A heading for a narrow column: the paper's own, for its three metrics.
    pub const fn short_label(self) -> &'static str {
        self.description().short_label
    }

    /// Where it was published.
    pub const fn citation(self) -> &'static str {
        self.description().citation
    }

    /// A sentence for captions, if its scores are easily misread.
    pub const fn caveat(self) -> Option<&'static str> {
        self.description().caveat
    }

    /// The unit, if the metric has one.
    pub const fn unit(self) -> Option<&'static str> {
        self.description().unit
    }

    /// The label and the unit, as for an axis: `SegSNR, all frames (dB)`.
    pub fn label_with_unit(self) -> String {
        match self.unit() {
            Some(unit) => format!("{} ({unit})", self.label()),
            None => self.label().to_owned(),
        }
    }

    /// How many decimals are customarily printed.
    pub const fn decimals(self) -> usize {
        self.description().decimals
    }

    /// Whether a larger value means a better signal.
    pub const fn higher_is_better(self) -> bool {
        self.description().higher_is_better
    }

    /// The settings that can change its value.
    pub const fn settings(self) -> &'static [Setting] {
        self.description().settings
    }

    /// Whether this build can compute the metric: PESQ needs the feature `pesq`.
    pub const fn is_available(self) -> bool {
        self.description().is_available
    }

    /// Whether the metric comes from a [`ReferenceSpectrum`], and not from waveforms.
    pub const fn needs_coefficients(self) -> bool {
        matches!(self.description().measure, Measure::Coefficients(_))
    }

    /// Its value for estimated coefficients; none unless it [needs those](Self::needs_coefficients).
    pub fn of_coefficients(
        self,
        clean: &ReferenceSpectrum,
        estimate: ArrayView2<Complex32>,
    ) -> Option<Result<f64, Error>> {
        match self.description().measure {
            Measure::Coefficients(measure) => Some(measure(clean, estimate)),
            Measure::Waveforms(_) => None,
        }
    }
}

/// A name that no [`Metric`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown metric `{0}`; the choices are {choices}", choices = Metric::ALL.map(Metric::column).join(", "))]
pub struct UnknownMetric(String);

impl FromStr for Metric {
    type Err = UnknownMetric;

    fn from_str(name: &str) -> Result<Self, UnknownMetric> {
        Self::ALL
            .into_iter()
            .find(|metric| name == metric.column() || name == metric.key())
            .ok_or_else(|| UnknownMetric(name.to_owned()))
    }
}

impl TryFrom<String> for Metric {
    type Error = UnknownMetric;

    fn try_from(name: String) -> Result<Self, UnknownMetric> {
        name.parse()
    }
}

impl From<Metric> for &'static str {
    fn from(metric: Metric) -> Self {
        metric.column()
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.column())
    }
}
