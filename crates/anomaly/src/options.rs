//! What a user may choose.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Defines an enum whose variants have one name in text, options and stored files.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($(#[$variant_doc:meta])* $variant:ident = $id:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $id)] $variant,)*
        }

        impl $name {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in options and files.
            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$variant => $id,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.id())
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                let known = Self::ALL.iter().copied().find(|choice| choice.id() == text);
                known.ok_or_else(|| Error::Choice {
                    what: $what,
                    value: text.into(),
                    choices: [$($id),*].join(", "),
                })
            }
        }
    };
}

choice! {
    /// A detector.
    Method, "method" {
        /// GARCH-based, and good on both small and large targets.
        Default = "default",
        /// Noiboar and Cohen's multiscale matched subspace detector in GARCH clutter.
        Paper = "paper",
        /// The same detector with a constant variance: a Gauss-Markov random field.
        Gmrf = "gmrf",
        /// Reed and Xiaoli's local Mahalanobis distance, on the wavelet layers.
        Rx = "rx",
        /// Cell-averaging constant false-alarm rate: a local contrast.
        Cfar = "cfar",
    }
}

choice! {
    /// The scale on which grey levels are compared.
    Intensity, "intensity" {
        /// As stored.
        Linear = "linear",
        /// Their logarithm, which turns changes of lighting into offsets.
        Log = "log",
    }
}

choice! {
    /// Background shapes that `paper` and `gmrf` must not take for a target.
    Interference, "interference" {
        /// None.
        None = "none",
        /// An offset.
        Constant = "constant",
        /// An offset and a slope.
        Plane = "plane",
    }
}

/// The settings of a [`Detector`](crate::Detector).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    /// The detector.
    pub method: Method,
    /// The side of a square as large as a target, in input pixels. `None` takes it from the
    /// examples, or else is [`Options::DEFAULT_TARGET_SIZE_PX`].
    pub target_size_px: Option<f64>,
    /// `None` takes whichever finds more of the examples, or else is linear.
    pub intensity: Option<Intensity>,
    /// The interference subspace of `paper` and `gmrf`.
    pub interference: Interference,
    /// Sets the threshold. `None` reports every peak.
    pub false_alarms_per_megapixel: Option<f64>,
}

impl Options {
    /// The size of a person or a mine in a typical side-scan image.
    pub const DEFAULT_TARGET_SIZE_PX: f64 = 40.0;
    /// About one false alarm in fifteen tiles of 256 × 256 pixels.
    pub const DEFAULT_FALSE_ALARMS_PER_MEGAPIXEL: f64 = 1.0;

    /// Refuses settings that are out of range.
    pub fn validate(&self) -> Result<(), Error> {
        if let Some(size) = self.target_size_px {
            let is_valid = (1.0..=10_000.0).contains(&size);
            Error::require(is_valid, "the target size", "from 1 to 10000 pixels", size)?;
        }
        if let Some(rate) = self.false_alarms_per_megapixel {
            let is_valid = rate > 0.0 && rate.is_finite();
            Error::require(is_valid, "the false-alarm rate", "a positive number", rate)?;
        }
        let is_used = matches!(self.method, Method::Paper | Method::Gmrf);
        Error::require(
            is_used || self.interference == Interference::None,
            "the interference",
            "none unless the method is paper or gmrf",
            self.interference,
        )
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Default,
            target_size_px: None,
            intensity: None,
            interference: Interference::None,
            false_alarms_per_megapixel: Some(Self::DEFAULT_FALSE_ALARMS_PER_MEGAPIXEL),
        }
    }
}
