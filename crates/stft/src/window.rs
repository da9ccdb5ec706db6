//! The analysis windows.

use std::{f64::consts::TAU, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// The shape of a periodic analysis window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Window {
    /// 0.54 − 0.46·cos(2πn/N), the paper's window.
    Hamming,
    /// 0.5 − 0.5·cos(2πn/N).
    Hann,
    /// The square root of [`Window::Hann`].
    SqrtHann,
}

/// A name that belongs to no [`Window`].
#[derive(Debug, thiserror::Error)]
#[error("unknown window `{0}`; the choices are hamming, hann and sqrt-hann")]
pub struct UnknownWindow(String);

impl Window {
    /// Every window.
    pub const ALL: [Self; 3] = [Self::Hamming, Self::Hann, Self::SqrtHann];

    /// The window's `len` samples.
    pub fn samples(self, len: usize) -> impl Iterator<Item = f64> {
        (0..len).map(move |n| {
            let cosine = (TAU * n as f64 / len as f64).cos();
            match self {
                Self::Hamming => 0.54 - 0.46 * cosine,
                Self::Hann => 0.5 - 0.5 * cosine,
                Self::SqrtHann => (0.5 - 0.5 * cosine).sqrt(),
            }
        })
    }
}

impl fmt::Display for Window {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Hamming => "hamming",
            Self::Hann => "hann",
            Self::SqrtHann => "sqrt-hann",
        })
    }
}

impl FromStr for Window {
    type Err = UnknownWindow;

    fn from_str(name: &str) -> Result<Self, UnknownWindow> {
        let found = Self::ALL
            .into_iter()
            .find(|window| window.to_string() == name);
        found.ok_or_else(|| UnknownWindow(name.to_owned()))
    }
}
