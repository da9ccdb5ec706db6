//! What the paper's protocol takes from the clean signal and from the noise itself.

use garchkit_stft::Complex32;
use ndarray::{Array1, Array2, ArrayView2, Zip};

/// Where speech is present: the bins whose clean power is within `range_db` of the largest.
pub fn presence(clean: ArrayView2<Complex32>, range_db: f32) -> Array2<bool> {
    let peak = clean.fold(0.0, |peak: f32, x| peak.max(x.norm_sqr()));
    let threshold = peak * 10_f32.powf(-range_db / 10.0);
    clean.map(|x| x.norm_sqr() >= threshold && peak > 0.0)
}

/// σ² for each bin: the mean over frames of the noise's own power.
pub fn noise_variance(noise: ArrayView2<Complex32>) -> Array1<f32> {
    let mut sums = Array1::<f64>::zeros(noise.ncols());
    for frame in noise.rows() {
        sums.zip_mut_with(&frame, |sum, d| *sum += f64::from(d.norm_sqr()));
    }
    sums.mapv(|sum| (sum / noise.nrows().max(1) as f64) as f32)
}

/// A control with no estimator at all: the noisy coefficient where speech is present, and Gmin
/// times it elsewhere.
///
/// # Panics
/// If the shapes differ.
pub fn mask(
    noisy: ArrayView2<Complex32>,
    presence: ArrayView2<bool>,
    gain_floor_db: f32,
) -> Array2<Complex32> {
    let gain_floor = 10_f32.powf(gain_floor_db / 20.0);
    Zip::from(noisy)
        .and(presence)
        .map_collect(|&y, &present| if present { y } else { y * gain_floor })
}
