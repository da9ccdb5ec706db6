//! What the echoes say about a swath's geometry: which end is near, and where the seabed starts.

use std::ops::Range;

/// The first sample of the seabed in an echo that runs from near to far.
///
/// It is the sharpest rise from dark water to bright seabed. A recorded altitude narrows the
/// search but does not replace it: altimeters drop out, and misread when the vehicle pitches.
pub(super) fn first_return(echo: &[f32], altitude_samples: Option<f32>) -> usize {
    /// The seabed must be this many times brighter than the water before it.
    const MIN_RISE: f64 = 2.0;
    let span = (echo.len() / 48).max(2);
    let search: Range<usize> = match altitude_samples {
        Some(altitude) => (0.8 * altitude) as usize..(1.5 * altitude) as usize + 2 * span,
        None => 0..echo.len() * 2 / 3,
    };
    let mut sums = vec![0.0; echo.len() + 1];
    for (index, &sample) in echo.iter().enumerate() {
        sums[index + 1] = sums[index] + f64::from(sample.max(0.0));
    }
    // Keeps the ratio of two quiet stretches from passing for an edge.
    let floor = 0.1 * sums[echo.len()] / echo.len() as f64 * span as f64;
    let mut best = (
        MIN_RISE,
        altitude_samples.map_or(0, |altitude| altitude as usize),
    );
    let mut darkest = f64::INFINITY;
    for at in span..search.end.min(echo.len().saturating_sub(span)) {
        let (before, after) = (sums[at] - sums[at - span], sums[at + span] - sums[at]);
        let rise = (after + floor) / (before + floor);
        if at >= search.start && rise > best.0 {
            best = (rise, at);
        }
        // Once the seabed has been reached, a later rise is only the end of a shadow.
        darkest = darkest.min(before + floor);
        if best.0 > MIN_RISE && at > best.1 + 2 * span && before > MIN_RISE * darkest {
            break;
        }
    }
    best.1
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
