//! What the echoes say about a swath's geometry: which end is near, and where the seabed starts.

use std::ops::Range;

/// The seabed must be this many times brighter than the water just before it.
const MIN_RISE: f64 = 1.4;

/// The recorded height above the seabed, in samples.
#[derive(Clone, Copy)]
pub(super) struct Altitude {
    pub samples: f64,
    /// How many samples passed before recording started.
    pub delay: f64,
}

impl Altitude {
    /// The index of the sample at this multiple of the altitude.
    fn index(self, multiple: f64) -> usize {
        (multiple * self.samples - self.delay) as usize
    }
}

/// The first sample of the seabed in an echo that runs from near to far.
///
/// It is the sharpest rise from dark water to bright seabed. A recorded altitude narrows the
/// search but does not replace it: altimeters drop out, and misread when the vehicle pitches.
pub(super) fn first_return(echo: &[f32], altitude: Option<Altitude>) -> usize {
    let recorded = altitude.map_or(0, |altitude| altitude.index(1.0));
    (sharpest_rise(echo, altitude).0).unwrap_or(recorded.min(echo.len()))
}

/// Where the water ends, if it is seen to, and how many times brighter the seabed is there.
fn sharpest_rise(echo: &[f32], altitude: Option<Altitude>) -> (Option<usize>, f64) {
    /// Water is at most this bright, as a share of the whole echo.
    const MAX_WATER_LEVEL: f64 = 0.5;
    let span = (echo.len() / 48).max(2);
    let search: Range<usize> = match altitude {
        Some(altitude) => altitude.index(0.8)..altitude.index(1.5).saturating_add(2 * span),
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
    (best, best_rise)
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

/// One ping's opinion of whether an echo is stored from far to near. `None` if it has none.
pub(super) type Vote = Option<bool>;

/// Far to near if the stored `port` mirrors `starboard` better than it copies it.
pub(super) fn vote_by_likeness(port: &[f32], starboard: &[f32]) -> Vote {
    let mirrored = port.iter().rev();
    let errors = (port.iter().zip(mirrored).zip(starboard))
        .map(|((same, mirrored), starboard)| [same, mirrored].map(|port| (port - starboard).abs()))
        .filter(|[same, mirrored]| (same + mirrored).is_finite());
    let [same, mirrored] = errors.fold([0.0; 2], |sums, errors| {
        [0, 1].map(|index| sums[index] + f64::from(errors[index]))
    });
    compare(same, mirrored, 1.001)
}

/// Far to near if the water column is plainer at the stored echo's end than at its start.
pub(super) fn vote_by_water(stored: &[f32], altitude: Option<Altitude>) -> Vote {
    let reversed: Vec<f32> = stored.iter().rev().copied().collect();
    let rise = |echo| sharpest_rise(echo, altitude).1;
    compare(rise(&reversed), rise(stored), 1.25)
}

/// Whether `a` is the larger, if either exceeds the other by `factor`.
fn compare(a: f64, b: f64, factor: f64) -> Vote {
    (a.max(b) > factor * a.min(b)).then_some(a > b)
}

/// The pings' opinion, if its majority is over three standard deviations of a tossed coin's, or
/// among few pings nearly all of them.
pub(super) fn consensus(votes: &[Vote]) -> Vote {
    let count = |vote| votes.iter().filter(|&&cast| cast == Some(vote)).count() as f64;
    let (majority, pings) = (count(true) - count(false), votes.len() as f64);
    (majority.abs() > (3.0 * pings.sqrt()).min(0.75 * pings)).then_some(majority > 0.0)
}
