//! What a user can choose.

use crate::{algorithm::Algorithm, error::Error, model::Model, named::Request};

/// The default of [`Options::max_attenuation_db`].
pub const DEFAULT_MAX_ATTENUATION_DB: f32 = 50.0;

/// How to enhance.
#[derive(Clone, Debug)]
pub struct Options {
    /// The algorithm.
    pub algorithm: Algorithm,
    /// No bin is turned down by more than this. At 0 dB the input comes back.
    pub max_attenuation_db: f32,
    /// The algorithm's weights or recipe, in place of the one that ships.
    pub model: Option<Model>,
    /// Whether all channels share their gains, taken from their mean power. That suits only one
    /// source in similar noise. Otherwise each channel has its own.
    pub link_channels: bool,
}

impl Options {
    /// Refuses a model that the algorithm cannot use, before any recording is open.
    pub fn check(&self) -> Result<(), Error> {
        let Some(model) = &self.model else {
            return Ok(());
        };
        let request = Request {
            rate_hz: 16_000,
            channels: 1,
            model: Some(model),
        };
        self.algorithm.build(&request).map(drop)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::default(),
            max_attenuation_db: DEFAULT_MAX_ATTENUATION_DB,
            model: None,
            link_channels: false,
        }
    }
}
