//! Steers the bins above 8 kHz, which the network does not hear.
//!
//! They take the logit that it proposes for its top bands, moved by the log of their own SNR over
//! the SNR there: the logit of a Wiener gain is ln ξ.

use std::ops::Range;

use ndarray::aview1;

use super::features::NETWORK_BINS;

/// 5.4 to 7.3 kHz. The bins above them were often empty in training.
const TOP_BINS: Range<usize> = 172..234;
/// Bins that share an SNR: 1 kHz.
const BAND_BINS: usize = 32;
/// A lower SNR cannot be told from noise, and a higher one changes no gain.
const SNR_LIMITS: [f32; 2] = [0.25, 10.0];

/// Fills in `logits` from [`NETWORK_BINS`] on, if there are such bins.
pub fn extend_logits(logits: &mut [f32], power: &[f32], noise: &[f32]) {
    if logits.len() <= NETWORK_BINS {
        return;
    }
    let log_snr = |bins: Range<usize>| {
        let gamma = aview1(&power[bins.clone()]).sum() / aview1(&noise[bins]).sum();
        (gamma - 1.0).clamp(SNR_LIMITS[0], SNR_LIMITS[1]).ln()
    };
    let offset = aview1(&logits[TOP_BINS]).sum() / TOP_BINS.len() as f32 - log_snr(TOP_BINS);
    for start in (NETWORK_BINS..logits.len()).step_by(BAND_BINS) {
        let bins = start..logits.len().min(start + BAND_BINS);
        logits[bins.clone()].fill(offset + log_snr(bins));
    }
}
