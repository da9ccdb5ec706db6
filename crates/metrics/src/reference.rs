//! A clean signal, prepared once and compared with many processed ones.

use std::{borrow::Cow, ops::RangeInclusive, sync::OnceLock};

#[cfg(feature = "pesq")]
use crate::pesq;
use crate::{
    Alignment, Error, Metric, Role, Settings, Warning, alignment::Placement, lsd, signal::Signal,
    snr, stoi,
};

/// The sample rates that can be scored. PESQ and STOI convert to their own rates.
pub const SAMPLE_RATES_HZ: RangeInclusive<u32> = 8_000..=384_000;

pub(crate) fn require_supported_rate(rate_hz: u32) -> Result<(), Error> {
    match SAMPLE_RATES_HZ.contains(&rate_hz) {
        true => Ok(()),
        false => Err(Error::UnsupportedRate { rate_hz }),
    }
}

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
        require_supported_rate(sample_rate_hz)?;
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
        let processed = Signal::new(processed.into(), self.clean.rate_hz, Role::Processed)?;
        Ok(Comparison {
            reference: self,
            placement: alignment.place(&self.clean, &processed),
            processed,
            clean_part: Prepared::new(),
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
    placement: Placement,
    /// Stands in for `reference` where only a part of the clean signal is compared.
    clean_part: Prepared<Reference>,
    envelopes: Prepared<stoi::Envelopes>,
}

impl Comparison<'_> {
    /// The value of `metric`, which is always finite.
    ///
    /// # Errors
    /// If the metric is undefined for these signals; other metrics may still have a value.
    pub fn score(&self, metric: Metric) -> Result<f64, Error> {
        let settings = &self.reference.settings;
        match metric {
            Metric::SegSnr => self.segmental_snr_db(settings.segsnr_active_range_db),
            Metric::SegSnrAll => self.segmental_snr_db(f64::INFINITY),
            Metric::Lsd | Metric::LsdActive => Err(Error::NeedsCoefficients { metric }),
            Metric::LsdWaveform => {
                let (reference, processed) = self.in_step()?;
                let prepare = || lsd::WaveformReference::new(&reference.clean, settings);
                borrow(reference.spectrum.get_or_init(prepare))?.lsd_db(&processed)
            }
            #[cfg(feature = "pesq")]
            Metric::PesqNbRaw => self.pesq(&self.reference.narrowband, pesq::Mode::Narrowband),
            #[cfg(feature = "pesq")]
            Metric::PesqWb => self.pesq(&self.reference.wideband, pesq::Mode::Wideband),
            #[cfg(not(feature = "pesq"))]
            Metric::PesqNbRaw | Metric::PesqWb => Err(Error::PesqNotBuilt),
            Metric::Stoi => self.intelligibility(stoi::Reference::stoi),
            Metric::Estoi => self.intelligibility(stoi::Reference::estoi),
            Metric::SiSdr => {
                let (reference, processed) = self.in_step()?;
                snr::si_sdr_db(&reference.clean, &processed)
            }
        }
    }

    /// By how many samples the processed signal lags the clean one, if a delay was found and taken
    /// out. It is negative for a signal that is early.
    pub fn evident_lag(&self) -> Option<isize> {
        Some(self.placement.lag).filter(|&lag| lag != 0)
    }

    /// What a reader of the scores should be told of delays and lengths.
    pub fn warnings(&self) -> &[Warning] {
        &self.placement.warnings
    }

    /// The clean and the processed samples that every metric but PESQ compares.
    ///
    /// # Errors
    /// If the [`Alignment`] refuses the signals' lengths, or their delay changes.
    pub fn aligned(&self) -> Result<[&[f32]; 2], Error> {
        let [clean, processed] = self.placement.parts.clone()?;
        Ok([
            &self.reference.clean.samples[clean],
            &self.processed.samples[processed],
        ])
    }

    /// The [`aligned`](Self::aligned) samples, as the metrics take them.
    fn in_step(&self) -> Result<(&Reference, Signal<'_>), Error> {
        let [clean, processed] = self.placement.parts.clone()?;
        let whole = self.reference;
        let reference = if clean.len() == whole.clean.samples.len() {
            whole
        } else {
            let samples = &whole.clean.samples[clean];
            let prepare = || Reference::with_settings(samples, whole.clean.rate_hz, whole.settings);
            borrow(self.clean_part.get_or_init(prepare))?
        };
        Ok((reference, self.processed.part(processed)))
    }

    fn segmental_snr_db(&self, range_db: f64) -> Result<f64, Error> {
        let (reference, processed) = self.in_step()?;
        let Reference {
            clean,
            settings,
            segments,
            ..
        } = reference;
        let segments = borrow(segments.get_or_init(|| snr::Segments::new(clean, settings)))?;
        Ok(segments.mean_snr_db(clean, &processed, range_db, settings))
    }

    fn intelligibility(
        &self,
        measure: fn(&stoi::Reference, &stoi::Envelopes) -> f64,
    ) -> Result<f64, Error> {
        let (Reference { clean, stoi, .. }, processed) = self.in_step()?;
        let prepared = borrow(stoi.get_or_init(|| stoi::Reference::new(clean)))?;
        let envelopes = self
            .envelopes
            .get_or_init(|| prepared.envelopes_of(&processed));
        Ok(measure(prepared, borrow(envelopes)?))
    }

    #[cfg(feature = "pesq")]
    fn pesq(&self, prepared: &Prepared<pesq::Reference>, mode: pesq::Mode) -> Result<f64, Error> {
        let (clean, processed) = (&self.reference.clean, &self.processed);
        let longer_len = clean.samples.len().max(processed.samples.len());
        let prepare = || pesq::Reference::new(clean, longer_len, mode);
        if longer_len > clean.samples.len() {
            return prepare()?.score(processed);
        }
        borrow(prepared.get_or_init(prepare))?.score(processed)
    }
}
