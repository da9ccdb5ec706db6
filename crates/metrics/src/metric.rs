//! The names, units and directions of the metrics.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// One variant of one measure. It is written as its [column](Self::column), and parsed from that or
/// its [key](Self::key).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
pub enum Metric {
    /// Segmental SNR over the frames where the clean signal is active: the form of Cohen (2004).
    SegSnr,
    /// Segmental SNR over all frames: the usual form.
    SegSnrAll,
    /// Log-spectral distortion of the estimated coefficients: the form of Cohen (2004).
    Lsd,
    /// Log-spectral distortion of the estimated coefficients, over the strong clean bins alone.
    LsdActive,
    /// Log-spectral distortion of the waveform, by a 32 ms Hamming analysis at half overlap.
    LsdWaveform,
    /// Narrowband PESQ (ITU-T P.862) as the raw score, about −0.5 to 4.5.
    PesqNbRaw,
    /// Wideband PESQ (ITU-T P.862.2) as MOS-LQO, about 1.0 to 4.64.
    PesqWb,
    /// Short-time objective intelligibility (Taal et al., 2011).
    Stoi,
    /// Extended STOI (Jensen and Taal, 2016).
    Estoi,
    /// Scale-invariant signal-to-distortion ratio, with the means removed.
    SiSdr,
}

impl Metric {
    /// Every metric, whether or not it [is available](Self::is_available).
    pub const ALL: [Self; 10] = [
        Self::SegSnr,
        Self::SegSnrAll,
        Self::Lsd,
        Self::LsdActive,
        Self::LsdWaveform,
        Self::PesqNbRaw,
        Self::PesqWb,
        Self::Stoi,
        Self::Estoi,
        Self::SiSdr,
    ];

    /// The usual metrics for a pair of recordings, as far as this build has them.
    pub fn standard() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|&metric| {
            metric != Self::SegSnr && !metric.needs_coefficients() && metric.is_available()
        })
    }

    /// The name in an experiment's tables, where `segsnr`, `lsd` and `pesq` are the paper's forms.
    pub const fn column(self) -> &'static str {
        match self {
            Self::SegSnr => "segsnr",
            Self::SegSnrAll => "segsnr_all",
            Self::Lsd => "lsd",
            Self::LsdActive => "lsd_active",
            Self::LsdWaveform => "lsd_waveform",
            Self::PesqNbRaw => "pesq",
            Self::PesqWb => "pesq_wb",
            Self::Stoi => "stoi",
            Self::Estoi => "estoi",
            Self::SiSdr => "si_sdr",
        }
    }

    /// The name outside an experiment, where a bare `pesq` would be ambiguous: `pesq_nb_raw` for
    /// that metric, and the [column](Self::column) for every other.
    pub const fn key(self) -> &'static str {
        match self {
            Self::PesqNbRaw => "pesq_nb_raw",
            _ => self.column(),
        }
    }

    /// A heading that names the variant, without the [unit](Self::unit).
    pub const fn label(self) -> &'static str {
        match self {
            Self::SegSnr => "SegSNR, active frames",
            Self::SegSnrAll => "SegSNR, all frames",
            Self::Lsd => "LSD, coefficients",
            Self::LsdActive => "LSD, active bins",
            Self::LsdWaveform => "LSD, waveform",
            Self::PesqNbRaw => "PESQ, raw narrowband",
            Self::PesqWb => "PESQ, wideband MOS-LQO",
            Self::Stoi => "STOI",
            Self::Estoi => "ESTOI",
            Self::SiSdr => "SI-SDR",
        }
    }

    /// The unit, if the metric has one.
    pub const fn unit(self) -> Option<&'static str> {
        match self {
            Self::PesqNbRaw | Self::PesqWb | Self::Stoi | Self::Estoi => None,
            _ => Some("dB"),
        }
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
        match self {
            Self::Stoi | Self::Estoi => 3,
            _ => 2,
        }
    }

    /// Whether a larger value means a better signal.
    pub const fn higher_is_better(self) -> bool {
        !matches!(self, Self::Lsd | Self::LsdActive | Self::LsdWaveform)
    }

    /// Whether the metric comes from a [`ReferenceSpectrum`](crate::ReferenceSpectrum), and not from
    /// waveforms.
    pub const fn needs_coefficients(self) -> bool {
        matches!(self, Self::Lsd | Self::LsdActive)
    }

    /// Whether this build can compute the metric: PESQ needs the feature `pesq`.
    pub const fn is_available(self) -> bool {
        cfg!(feature = "pesq") || !matches!(self, Self::PesqNbRaw | Self::PesqWb)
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
