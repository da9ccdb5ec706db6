//! The ratios that are taken sample by sample: segmental SNR and SI-SDR.

use crate::{
    Error, Settings,
    settings::power_ratio_below,
    signal::Signal,
    vector::{energy, sum, sum_pairs},
};

/// SI-SDR is held within this many dB of zero, about the resolution of `f32` samples, so that a
/// perfect copy has a finite score.
const SI_SDR_LIMIT_DB: f64 = 150.0;

/// The clean side of the segmental SNR: rectangular frames at half overlap, whole frames only.
pub(crate) struct Segments {
    hop: usize,
    energies: Vec<f64>,
}

impl Segments {
    pub fn new(clean: &Signal, settings: &Settings) -> Result<Self, Error> {
        let rate_hz = f64::from(clean.rate_hz);
        let hop = (settings.segsnr_frame_ms / 2000.0 * rate_hz).round() as usize;
        clean.require_seconds(2.0 * hop as f64 / rate_hz)?;
        clean.require_sound()?;
        let energies = frame_sums(clean.samples.chunks_exact(hop).map(energy));
        Ok(Self { hop, energies })
    }

    /// The mean of the clamped SNRs of the frames whose clean energy is within `range_db` of the
    /// loudest. An infinite range takes every frame.
    pub fn mean_snr_db(
        &self,
        clean: &Signal,
        processed: &Signal,
        range_db: f64,
        settings: &Settings,
    ) -> f64 {
        let hops = clean
            .samples
            .chunks_exact(self.hop)
            .zip(processed.samples.chunks(self.hop));
        let errors = frame_sums(hops.map(|(x, y)| sum_pairs(x, y, |x, y| (x - y) * (x - y))));
        let threshold =
            self.energies.iter().copied().fold(0.0, f64::max) * power_ratio_below(range_db);
        let (mut total_db, mut count) = (0.0, 0.0);
        for (&energy, error) in self.energies.iter().zip(errors) {
            if energy >= threshold {
                // A frame without error is perfect, even a silent one.
                let ratio = if error == 0.0 {
                    f64::INFINITY
                } else {
                    energy / error
                };
                total_db += decibels(ratio).clamp(settings.segsnr_min_db, settings.segsnr_max_db);
                count += 1.0;
            }
        }
        total_db / count
    }
}

/// Joins sums over hops into sums over frames of two hops.
fn frame_sums(hop_sums: impl Iterator<Item = f64>) -> Vec<f64> {
    let hop_sums: Vec<f64> = hop_sums.collect();
    hop_sums.windows(2).map(|pair| pair[0] + pair[1]).collect()
}

/// 10 log₁₀(‖αx‖² / ‖y − αx‖²) with α = ⟨x, y⟩ / ‖x‖², where x is the clean signal and y the
/// processed one, each less its mean.
pub(crate) fn si_sdr_db(clean: &Signal, processed: &Signal) -> Result<f64, Error> {
    clean.require_sound()?;
    processed.require_sound()?;
    let (x, y) = (&*clean.samples, &*processed.samples);
    let (x_mean, y_mean) = (sum(x) / x.len() as f64, sum(y) / y.len() as f64);
    let clean_energy = sum_pairs(x, x, |x, _| (x - x_mean).powi(2));
    let alpha = sum_pairs(x, y, |x, y| (x - x_mean) * (y - y_mean)) / clean_energy;
    let distortion = sum_pairs(x, y, |x, y| (y - y_mean - alpha * (x - x_mean)).powi(2));
    let ratio = alpha * alpha * clean_energy / distortion;
    Ok(decibels(ratio).clamp(-SI_SDR_LIMIT_DB, SI_SDR_LIMIT_DB))
}

fn decibels(power_ratio: f64) -> f64 {
    10.0 * power_ratio.log10()
}
