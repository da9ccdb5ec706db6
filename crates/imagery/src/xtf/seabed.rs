//! What the echoes say about a swath's geometry: which end is near, and where the seabed starts.

use std::ops::Range;

/// The first sample of the seabed in an echo that runs from near to far.
///
/// It is the sharpest rise from dark water to bright seabed. A recorded altitude narrows the
/// search but does not replace it: altimeters drop out, and misread when the vehicle pitches.
pub(super) fn first_return(echo: &[f32], altitude_samples: Option<f32>) -> usize {
    /// The seabed must be this many times brighter than the water just before it.
    const MIN_RISE: f64 = 1.4;
    /// Water is at most this bright, as a share of the whole echo.
    const MAX_WATER_LEVEL: f64 = 0.5;
    let span = (echo.len() / 48).max(2);
    let search: Range<usize> = match altitude_samples {
        Some(altitude) => (0.8 * altitude) as usize..(1.5 * altitude) as usize + 2 * span,
        None => 0..echo.len() * 2 / 3,
    };
    let mut sums = vec![0.0; echo.len() + 1];
    for (index, &sample) in echo.iter().enumerate() {
        sums[index + 1] = sums[index] + f64::from(sample.max(0.0));
    }
    let mean = |range: Range<usize>| (sums[range.end] - sums[range.start]) / range.len() as f64;
    let level = mean(0..echo.len());
    // Keeps the ratio of two quiet stretches from passing for an edge.
    let floor = 0.1 * level;
    let (mut best_rise, mut best) = (MIN_RISE, None);
    for at in search.start.max(span)..search.end.min(echo.len().saturating_sub(span)) {
        // The nearest third may hold the transmitted pulse. Testing all the rest tells the end of
        // the water from the end of a shadow.
        if mean(at / 3..at) < MAX_WATER_LEVEL * level {
            let rise = (mean(at..at + span) + floor) / (mean(at - span..at) + floor);
            if rise > best_rise {
                (best_rise, best) = (rise, Some(at));
            }
        }
        if best.is_some_and(|best| at > best + 2 * span) {
            break;
        }
    }
    best.unwrap_or(altitude_samples.unwrap_or(0.0) as usize)
}

/// A running median, which removes the pings where a fish or a wake passed for the seabed.
pub(super) fn smooth(track: &[usize]) -> Vec<usize> {
    const REACH: usize = 7;
    (0..track.len())
        .map(|at| {
            let mut near =
                track[at.saturating_sub(REACH)..track.len().min(at + REACH + 1)].to_vec();
            let middle = near.len() / 2;
            *near.select_nth_unstable(middle).1
        })
        .collect()
}

/// How much better `port` mirrors `starboard` than it copies it: positive if stored far to near.
pub(super) fn mirror_evidence(port: &[f32], starboard: &[f32]) -> f64 {
    let mirrored = port.iter().rev();
    (port.iter().zip(mirrored).zip(starboard))
        .map(|((&same, &mirrored), &starboard)| {
            f64::from((same - starboard).abs() - (mirrored - starboard).abs())
        })
        .filter(|evidence| evidence.is_finite())
        .sum()
}
