//! The two signals as a metric sees them.

use std::{ops::Range, sync::OnceLock};

use crate::{Error, Role, Settings, cache::Cache, signal::Signal};

/// A clean signal, with what the metrics have prepared from it alone.
pub(crate) struct Clean {
    pub signal: Signal<'static>,
    pub settings: Settings,
    pub prepared: Cache,
}

impl Clean {
    pub fn new(samples: Vec<f32>, rate_hz: u32, settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            signal: Signal::new(samples.into(), rate_hz, Role::Clean)?,
            settings,
            prepared: Cache::default(),
        })
    }
}

/// A clean and a processed signal, each whole.
pub(crate) struct Pair<'a> {
    pub clean: &'a Clean,
    pub processed: Signal<'a>,
    /// The clean and the processed samples that answer to each other.
    pub parts: Result<[Range<usize>; 2], Error>,
    /// What the metrics have prepared from both signals.
    pub prepared: Cache,
    /// Stands in for `clean` where only a part of it is compared.
    clean_part: OnceLock<Result<Clean, Error>>,
}

impl<'a> Pair<'a> {
    pub fn new(
        clean: &'a Clean,
        processed: Signal<'a>,
        parts: Result<[Range<usize>; 2], Error>,
    ) -> Self {
        Self {
            clean,
            processed,
            parts,
            prepared: Cache::default(),
            clean_part: OnceLock::new(),
        }
    }

    /// The `parts`, for a metric that compares sample with sample.
    pub fn in_step(&self) -> Result<(&Clean, Signal<'_>), Error> {
        let [clean_range, processed_range] = self.parts.clone()?;
        let Clean {
            signal, settings, ..
        } = self.clean;
        let clean = if clean_range.len() == signal.samples.len() {
            self.clean
        } else {
            let cut = || {
                Clean::new(
                    signal.samples[clean_range].to_vec(),
                    signal.rate_hz,
                    *settings,
                )
            };
            self.clean_part
                .get_or_init(cut)
                .as_ref()
                .map_err(Error::clone)?
        };
        Ok((clean, self.processed.part(processed_range)))
    }
}
