//! Log-spectral distortion.

use std::f64::consts::LN_10;

use garchkit_simd::{LANES, blocks, dispatch, level, ln, load, store};
use garchkit_stft::{Framing, Window};
use ndarray::ArrayView2;
use num_complex::Complex32;

use crate::{
    Error, Role, Settings,
    signal::{Signal, finite_peak},
    vector::sum_pairs,
};

/// Turns the natural logarithm of a power into decibels.
const DB_PER_LN: f64 = 10.0 / LN_10;
/// An active bin that was set to zero counts as this far under the clean peak, about the resolution
/// of `f32`.
const DEEPEST_DB: f64 = 150.0;
const WAVEFORM_HOP_SECONDS: f64 = 0.016;

/// The STFT coefficients of a clean signal, as frames × bins, to score estimates of them against.
///
/// It gives [`Metric::Lsd`](crate::Metric::Lsd) and [`Metric::LsdActive`](crate::Metric::LsdActive).
/// Both depend on the framing, so they compare only estimates that share one.
pub struct ReferenceSpectrum {
    shape: (usize, usize),
    /// Brings the coefficients to a scale at which `f32` holds their powers.
    gain: f32,
    log_powers: Vec<f32>,
    log_peak: f64,
    settings: Settings,
}

impl ReferenceSpectrum {
    /// # Errors
    /// If a setting is out of range, a coefficient is not finite, or there is no sound above DC.
    pub fn new(clean: ArrayView2<Complex32>, settings: Settings) -> Result<Self, Error> {
        settings.validate()?;
        let (log_powers, gain) = log_powers(clean, None, Role::Clean)?;
        if clean.ncols() < 2 || !gain.is_finite() {
            return Err(Error::Silent { role: Role::Clean });
        }
        let log_peak = log_powers.iter().copied().fold(f32::MIN, f32::max).into();
        Ok(Self {
            shape: clean.dim(),
            gain,
            log_powers,
            log_peak,
            settings,
        })
    }

    /// The paper's distortion, in dB: both spectra are clipped from below at
    /// [`Settings::lsd_range_db`] under the clean peak; the RMS of their difference over all bins but
    /// DC is averaged over the frames.
    ///
    /// # Errors
    /// If the shapes differ or a coefficient is not finite.
    pub fn lsd(&self, estimate: ArrayView2<Complex32>) -> Result<f64, Error> {
        let estimate = self.log_powers_of(estimate)?;
        let floor = self.under_peak(self.settings.lsd_range_db);
        let (frames, bins) = self.shape;
        let rows = self.log_powers.chunks(bins).zip(estimate.chunks(bins));
        let frame_rms = |(clean, estimate): (&[f32], &[f32])| {
            let squares = sum_pairs(&clean[1..], &estimate[1..], |x, y| {
                (x.max(floor) - y.max(floor)).powi(2)
            });
            (squares / (bins - 1) as f64).sqrt()
        };
        Ok(DB_PER_LN * rows.map(frame_rms).sum::<f64>() / frames as f64)
    }

    /// The slides' distortion, in dB: one RMS of the difference over the bins whose clean power is
    /// within [`Settings::lsd_active_range_db`] of the peak. It measures damage to speech alone, so
    /// unprocessed audio can score best.
    ///
    /// # Errors
    /// If the shapes differ or a coefficient is not finite.
    pub fn lsd_active(&self, estimate: ArrayView2<Complex32>) -> Result<f64, Error> {
        let (clean, estimate) = (&self.log_powers, self.log_powers_of(estimate)?);
        let threshold = self.under_peak(self.settings.lsd_active_range_db);
        let floor = self.under_peak(DEEPEST_DB);
        let weight = |x| if x >= threshold { 1.0 } else { 0.0 };
        let squares = sum_pairs(clean, &estimate, |x, y| {
            weight(x) * (x - y.max(floor)).powi(2)
        });
        Ok(DB_PER_LN * (squares / sum_pairs(clean, clean, |x, _| weight(x))).sqrt())
    }

    fn under_peak(&self, range_db: f64) -> f64 {
        self.log_peak - range_db / DB_PER_LN
    }

    fn log_powers_of(&self, estimate: ArrayView2<Complex32>) -> Result<Vec<f32>, Error> {
        if estimate.dim() != self.shape {
            return Err(Error::ShapeMismatch {
                clean: self.shape,
                processed: estimate.dim(),
            });
        }
        Ok(log_powers(estimate, Some(self.gain), Role::Processed)?.0)
    }
}

/// ln |gain · X|², row by row, and the gain, which by default brings the peak near 1.
fn log_powers(
    spectrum: ArrayView2<Complex32>,
    gain: Option<f32>,
    role: Role,
) -> Result<(Vec<f32>, f32), Error> {
    let spectrum = spectrum.as_standard_layout();
    let coefficients = spectrum.as_slice().expect("the layout is standard");
    let peak = finite_peak(coefficients.iter().map(Complex32::l1_norm), role)?;
    let gain = gain.unwrap_or(peak.recip());
    let mut values = vec![0.0; coefficients.len().next_multiple_of(LANES)];
    dispatch!(level(), simd => {
        for (value, coefficient) in values.iter_mut().zip(coefficients) {
            *value = (coefficient * gain).norm_sqr();
        }
        for at in blocks(values.len()) {
            store(ln(load(simd, &values, at)), &mut values, at);
        }
    });
    values.truncate(coefficients.len());
    Ok((values, gain))
}

/// The clean side of the distortion between waveforms, which has a framing of its own.
pub(crate) struct WaveformReference {
    framing: Framing,
    spectrum: ReferenceSpectrum,
}

impl WaveformReference {
    pub fn new(clean: &Signal, settings: &Settings) -> Result<Self, Error> {
        clean.require_seconds(2.0 * WAVEFORM_HOP_SECONDS)?;
        clean.require_sound()?;
        let hop = (WAVEFORM_HOP_SECONDS * f64::from(clean.rate_hz)).round() as usize;
        let framing =
            Framing::new(Window::Hamming, 2 * hop, hop).expect("Hamming allows half overlap");
        let spectrum = ReferenceSpectrum::new(framing.analyze(&clean.samples).view(), *settings)?;
        Ok(Self { framing, spectrum })
    }

    pub fn lsd_db(&self, processed: &Signal) -> Result<f64, Error> {
        self.spectrum
            .lsd(self.framing.analyze(&processed.samples).view())
    }
}
