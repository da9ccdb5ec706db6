//! Local maxima of a score map.

use std::collections::HashMap;

use crate::plane::Plane;

/// Peaks this near, in working pixels, are one detection.
const SEPARATION: usize = 8;

/// A place that may hold a target.
#[derive(Debug, Clone)]
pub(crate) struct Peak {
    /// Row and column, in working pixels.
    pub at: (usize, usize),
    /// `ln(1 + statistic)`, until a ranker replaces it.
    pub score: f32,
    /// What a ranker may use. Empty for most screens.
    pub features: Vec<f32>,
}

/// The positive 3 × 3 maxima of `statistic`, best first, more than [`SEPARATION`] apart.
pub(crate) fn find(statistic: &Plane) -> Vec<Peak> {
    let (rows, columns) = statistic.dim();
    let values = statistic.as_standard_layout();
    let values = values.as_slice().expect("standard layout");
    let row_of = |row: usize| &values[row * columns..][..columns];
    let mut peaks = Vec::new();
    let mut tallest = vec![0.0; columns + 2];
    for row in 0..rows {
        let (above, below) = (
            row_of(row.saturating_sub(1)),
            row_of((row + 1).min(rows - 1)),
        );
        for (((tallest, &above), &here), &below) in tallest[1..]
            .iter_mut()
            .zip(above)
            .zip(row_of(row))
            .zip(below)
        {
            *tallest = above.max(here).max(below);
        }
        for (column, (&value, near)) in row_of(row).iter().zip(tallest.windows(3)).enumerate() {
            if value > 0.0 && value >= near[0].max(near[1]).max(near[2]) {
                peaks.push(Peak {
                    at: (row, column),
                    score: value.min(f32::MAX).ln_1p(),
                    features: Vec::new(),
                });
            }
        }
    }
    suppress(peaks)
}

/// Sorts the peaks, best first, and drops each that has a better one within [`SEPARATION`].
pub(crate) fn suppress(peaks: Vec<Peak>) -> Vec<Peak> {
    thin(peaks, SEPARATION, 0.0)
}

/// Drops the peaks that a far stronger target raises wherever the window still touches it.
pub(crate) fn drop_side_lobes(peaks: Vec<Peak>) -> Vec<Peak> {
    /// Half a window and half a target.
    const REACH: usize = 12;
    const LEAST_LEAD: f32 = 1.0;
    thin(peaks, REACH, LEAST_LEAD)
}

/// Sorts the peaks, best first, and drops each that trails one within `reach` by `lead` or more.
fn thin(mut peaks: Vec<Peak>, reach: usize, lead: f32) -> Vec<Peak> {
    peaks.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.at.cmp(&b.at)));
    // Cells twice the reach wide: the neighbours of a peak lie in at most four.
    let cell = |index: usize| index / (2 * reach + 1);
    let cells_near = |index: usize| cell(index.saturating_sub(reach))..=cell(index + reach);
    let mut kept: HashMap<_, Vec<(usize, usize, f32)>> = HashMap::new();
    peaks.retain(|peak| {
        let (row, column) = peak.at;
        let is_hidden = cells_near(row)
            .flat_map(|r| cells_near(column).map(move |c| (r, c)))
            .filter_map(|key| kept.get(&key))
            .flatten()
            .any(|&(r, c, score)| {
                r.abs_diff(row).pow(2) + c.abs_diff(column).pow(2) <= reach * reach
                    && score >= peak.score + lead
            });
        if !is_hidden {
            kept.entry((cell(row), cell(column)))
                .or_default()
                .push((row, column, peak.score));
        }
        !is_hidden
    });
    peaks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_better_of_two_near_peaks_and_every_far_one() {
        let mut map = Plane::zeros((20, 20));
        for (at, value) in [
            ((0, 0), 1.0),
            ((8, 8), 5.0),
            ((11, 12), 4.0),
            ((8, 17), 3.0),
            ((19, 19), 2.0),
        ] {
            map[at] = value;
        }
        let places: Vec<_> = find(&map).iter().map(|peak| peak.at).collect();
        assert_eq!(places, [(8, 8), (8, 17), (19, 19), (0, 0)]);
    }
}
