//! A clean signal, prepared once and compared with many processed ones.

use std::{borrow::Cow, ops::RangeInclusive, sync::OnceLock};

#[cfg(feature = "pesq")]
use crate::pesq;
use crate::{Error, Metric, Role, Settings, lag, lsd, signal::Signal, snr, stoi};

/// The sample rates that can be scored. PESQ and STOI convert to their own rates.
pub const SAMPLE_RATES_HZ: RangeInclusive<u32> = 8_000..=384_000;

/// A part of a metric, or the reason why there is none, computed on first use.
type Prepared<T> = OnceLock<Result<T, Error>>;

fn borrow<T>(result: &Result<T, Error>) -> Result<&T, Error> {
    result.as_ref().map_err(Error::clone)
}

/// A clean mono signal to score others against.
///
/// What depends on the clean signal alone is computed when a metric first needs it, and kept.
/// Threads can share one reference.
pub struct Reference {
    clean: Signal<'static>,
    settings: Settings,
    segments: Prepared<snr::Segments>,
    spectrum: Prepared<lsd::WaveformReference>,
    stoi: Prepared<stoi::Reference>,
    #[cfg(feature = "pesq")]
    narrowband: Prepared<pesq::Reference>,
    #[cfg(feature = "pesq")]
    wideband: Prepared<pesq::Reference>,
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
        if !SAMPLE_RATES_HZ.contains(&sample_rate_hz) {
            return Err(Error::UnsupportedRate {
                rate_hz: sample_rate_hz,
            });
        }
        Ok(Self {
            clean: Signal::new(
                clean.into().into_owned().into(),
                sample_rate_hz,
                Role::Clean,
            )?,
            settings,
            segments: Prepared::new(),
            spectrum: Prepared::new(),
            stoi: Prepared::new(),
            #[cfg(feature = "pesq")]
            narrowband: Prepared::new(),
            #[cfg(feature = "pesq")]
            wideband: Prepared::new(),
        })
    }

    /// Pairs the reference with a processed signal at the same rate, to take several metrics.
    ///
    /// # Errors
    /// If the lengths differ or a sample is not finite.
    pub fn compare<'a>(&'a self, processed: &'a [f32]) -> Result<Comparison<'a>, Error> {
        if processed.len() != self.clean.samples.len() {
            let clean = self.clean.samples.len();
            return Err(Error::LengthMismatch {
                clean,
                processed: processed.len(),
            });
        }
        Ok(Comparison {
            reference: self,
            processed: Signal::new(processed.into(), self.clean.rate_hz, Role::Processed)?,
            envelopes: Prepared::new(),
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
    reference: &'a Reference,
    processed: Signal<'a>,
    envelopes: Prepared<stoi::Envelopes>,
}

impl Comparison<'_> {
    /// The value of `metric`, which is always finite.
    ///
    /// # Errors
    /// If the metric is undefined for these signals; other metrics may still have a value.
    pub fn score(&self, metric: Metric) -> Result<f64, Error> {
        let Self {
            reference,
            processed,
            ..
        } = self;
        let Reference {
            clean, settings, ..
        } = reference;
        match metric {
            Metric::SegSnr => self.segmental_snr_db(settings.segsnr_active_range_db),
            Metric::SegSnrAll => self.segmental_snr_db(f64::INFINITY),
            Metric::Lsd | Metric::LsdActive => Err(Error::NeedsCoefficients { metric }),
            Metric::LsdWaveform => {
                let prepare = || lsd::WaveformReference::new(clean, settings);
                borrow(reference.spectrum.get_or_init(prepare))?.lsd_db(processed)
            }
            #[cfg(feature = "pesq")]
            Metric::PesqNbRaw => self.pesq(&reference.narrowband, pesq::Mode::Narrowband),
            #[cfg(feature = "pesq")]
            Metric::PesqWb => self.pesq(&reference.wideband, pesq::Mode::Wideband),
            #[cfg(not(feature = "pesq"))]
            Metric::PesqNbRaw | Metric::PesqWb => Err(Error::PesqNotBuilt),
            Metric::Stoi => self.intelligibility(stoi::Reference::stoi),
            Metric::Estoi => self.intelligibility(stoi::Reference::estoi),
            Metric::SiSdr => snr::si_sdr_db(clean, processed),
        }
    }

    /// By how many samples the processed signal lags the clean one, if they are evidently out of
    /// step by up to a quarter of a second. Every metric but PESQ counts a lag as distortion.
    pub fn evident_lag(&self) -> Option<isize> {
        lag::evident_lag(&self.reference.clean, &self.processed)
    }

    fn segmental_snr_db(&self, range_db: f64) -> Result<f64, Error> {
        let Reference {
            clean,
            settings,
            segments,
            ..
        } = self.reference;
        let segments = borrow(segments.get_or_init(|| snr::Segments::new(clean, settings)))?;
        Ok(segments.mean_snr_db(clean, &self.processed, range_db, settings))
    }

    fn intelligibility(
        &self,
        measure: fn(&stoi::Reference, &stoi::Envelopes) -> f64,
    ) -> Result<f64, Error> {
        let Reference { clean, stoi, .. } = self.reference;
        let prepared = borrow(stoi.get_or_init(|| stoi::Reference::new(clean)))?;
        let envelopes = self
            .envelopes
            .get_or_init(|| prepared.envelopes_of(&self.processed));
        Ok(measure(prepared, borrow(envelopes)?))
    }

    #[cfg(feature = "pesq")]
    fn pesq(&self, prepared: &Prepared<pesq::Reference>, mode: pesq::Mode) -> Result<f64, Error> {
        let prepare = || pesq::Reference::new(&self.reference.clean, mode);
        borrow(prepared.get_or_init(prepare))?.score(&self.processed)
    }
}
