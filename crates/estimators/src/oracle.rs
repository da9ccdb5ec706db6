//! What the paper's protocol takes from the clean signal and from the noise itself.

use garchkit_stft::Complex32;
use ndarray::{Array1, Array2, ArrayView2, Axis, Zip};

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

/// σ² for each frame and bin, for noise that changes: the noise's own power, averaged over the
/// frames on both sides with weights that fall by 1/e every 50 ms. That spans a syllable of babble,
/// and is long enough not to give away each coefficient's own noise.
pub fn noise_variance_by_frame(noise: ArrayView2<Complex32>, hop_seconds: f32) -> Array2<f32> {
    const TIME_CONSTANT_SECONDS: f32 = 0.05;
    let retention = (-hop_seconds / TIME_CONSTANT_SECONDS).exp();
    let two_sided_sums = |mut values: Array2<f32>| {
        // A one-sided exponential run each way makes the two-sided one.
        for _ in 0..2 {
            values.accumulate_axis_inplace(Axis(0), |&last, value| *value += retention * last);
            values.invert_axis(Axis(0));
        }
        values
    };
    two_sided_sums(noise.map(Complex32::norm_sqr))
        / two_sided_sums(Array2::ones((noise.nrows(), 1)))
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
