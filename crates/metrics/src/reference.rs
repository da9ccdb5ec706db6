//! A clean signal, prepared once and compared with many processed ones.

use std::borrow::Cow;

use crate::{
    Alignment, Error, Metric, Role, SAMPLE_RATES_HZ, Settings, Warning,
    alignment::Placement,
    description::Measure,
    pair::{Clean, Pair},
    signal::Signal,
};

pub(crate) fn require_supported_rate(rate_hz: u32) -> Result<(), Error> {
    match SAMPLE_RATES_HZ.contains(&rate_hz) {
        true => Ok(()),
        false => Err(Error::UnsupportedRate { rate_hz }),
    }
}

/// A clean mono signal to score others against.
///
/// What depends on the clean signal alone is computed when a metric first needs it, and kept.
/// Threads can share one reference.
pub struct Reference {
    clean: Clean,
}

impl Reference {
    /// Takes a slice, which is copied, or a `Vec`. The samples may have any scale.
    ///
    /// # Errors
    /// If the rate is outside [`SAMPLE_RATES_HZ`] or a sample is not finite.
    pub fn new<'a>(clean: impl Into<Cow<'a, [f32]>>, sample_rate_hz: u32) -> Result<Self, Error> {
        Self::with_settings(clean, sample_rate_hz, Settings::default())
    }

    /// As [`new`](Self::new), with other settings for SegSNR and LSD.
    pub fn with_settings<'a>(
        clean: impl Into<Cow<'a, [f32]>>,
        sample_rate_hz: u32,
        settings: Settings,
    ) -> Result<Self, Error> {
        settings.validate()?;
        require_supported_rate(sample_rate_hz)?;
        let clean = Clean::new(clean.into().into_owned(), sample_rate_hz, settings)?;
        Ok(Self { clean })
    }

    /// Pairs the reference with a processed signal at the same rate, to take several metrics. A
    /// delay is taken out, and [`Comparison::warnings`] names it.
    ///
    /// # Errors
    /// If a sample is not finite.
    pub fn compare<'a>(&'a self, processed: &'a [f32]) -> Result<Comparison<'a>, Error> {
        self.compare_with(processed, Alignment::default())
    }

    /// As [`compare`](Self::compare), with other rules for delays and lengths.
    pub fn compare_with<'a>(
        &'a self,
        processed: &'a [f32],
        alignment: Alignment,
    ) -> Result<Comparison<'a>, Error> {
        let clean = &self.clean.signal;
        let processed = Signal::new(processed.into(), clean.rate_hz, Role::Processed)?;
        let Placement {
            lag,
            parts,
            warnings,
        } = alignment.place(clean, &processed);
        Ok(Comparison {
            pair: Pair::new(&self.clean, processed, parts),
            lag,
            warnings,
        })
    }

    /// One metric of one processed signal: [`compare`](Self::compare), then
    /// [`score`](Comparison::score).
    pub fn score(&self, metric: Metric, processed: &[f32]) -> Result<f64, Error> {
        self.compare(processed)?.score(metric)
    }
}

/// A processed signal beside its [`Reference`]. Metrics taken from it share their common work.
pub struct Comparison<'a> {
    pair: Pair<'a>,
    lag: isize,
    warnings: Vec<Warning>,
}

impl Comparison<'_> {
    /// The value of `metric`, which is always finite.
    ///
    /// # Errors
    /// If the metric is undefined for these signals; other metrics may still have a value.
    pub fn score(&self, metric: Metric) -> Result<f64, Error> {
        match metric.description().measure {
            Measure::Waveforms(measure) => measure(&self.pair),
            Measure::Coefficients(_) => Err(Error::NeedsCoefficients {
                metric: metric.column(),
            }),
        }
    }

    /// By how many samples the processed signal lags the clean one, if a delay was found and taken
    /// out. It is negative for a signal that is early.
    pub fn evident_lag(&self) -> Option<isize> {
        Some(self.lag).filter(|&lag| lag != 0)
    }

    /// What a reader of the scores should be told of delays and lengths.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The clean and the processed samples that every metric but PESQ compares.
    ///
    /// # Errors
    /// If the [`Alignment`] refuses the signals' lengths, or their delay changes.
    pub fn aligned(&self) -> Result<[&[f32]; 2], Error> {
        let [clean, processed] = self.pair.parts.clone()?;
        Ok([
            &self.pair.clean.signal.samples[clean],
            &self.pair.processed.samples[processed],
        ])
    }
}
