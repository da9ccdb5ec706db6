//! The level of a signal that is written as a file.

/// The largest magnitude, which is never zero.
pub fn peak(samples: &[f32]) -> f32 {
    samples
        .iter()
        .fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs()))
}
