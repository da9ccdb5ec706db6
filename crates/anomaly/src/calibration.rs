//! From a false-alarm rate to a threshold.

use crate::recipe::{Kind, Recipe};

/// Fewer false peaks than this give no steady quantile.
const STEADY_COUNT: usize = 10;
/// The false peaks that set the tail's decay.
const TAIL_COUNT: usize = 30;

/// How often clutter passes each score. Areas are in working pixels.
#[derive(Debug, Clone)]
pub(crate) enum Calibration {
    /// The false peaks of the examples, best first, each scored by a detector that had not seen it.
    Measured { false_scores: Vec<f64>, area: f64 },
    /// The thresholds for 16 and for 160 false alarms in a million pixels.
    BuiltIn([f64; 2]),
}

impl Calibration {
    /// `None` if there are too few false peaks to tell.
    pub fn measured(false_scores: &[f64], area: f64) -> Option<Self> {
        (false_scores.len() > STEADY_COUNT).then(|| Self::Measured {
            false_scores: false_scores.to_vec(),
            area,
        })
    }

    /// Measured without examples on the side-scan tiles of SDVDs, as the manual describes.
    pub fn built_in(recipe: &Recipe) -> Self {
        Self::BuiltIn(match (recipe.kind, recipe.is_small()) {
            (Kind::Guarded, _) => [6.51, 5.85],
            (Kind::Ratio { .. }, _) => [4.56, 3.54],
            (Kind::Matched { is_garch: true, .. }, false) => [5.94, 5.22],
            (Kind::Matched { is_garch: true, .. }, true) => [4.76, 3.65],
            (
                Kind::Matched {
                    is_garch: false, ..
                },
                false,
            ) => [6.96, 6.16],
            (
                Kind::Matched {
                    is_garch: false, ..
                },
                true,
            ) => [4.87, 3.95],
            (Kind::Rx, false) => [4.50, 3.60],
            (Kind::Rx, true) => [4.05, 2.92],
            (Kind::Cfar, false) => [2.50, 1.69],
            (Kind::Cfar, true) => [3.63, 2.54],
        })
    }

    /// The score that clutter passes `rate` times a working pixel. Beyond what was measured, the
    /// tail is taken to be exponential in the score, that is a power law in the statistic.
    pub fn threshold(&self, rate: f64) -> f64 {
        match self {
            Self::BuiltIn([rare, common]) => rare + (common - rare) * (rate / 16e-6).log10(),
            Self::Measured { false_scores, area } => {
                let allowed = rate * area;
                if allowed >= STEADY_COUNT as f64 {
                    return false_scores
                        .get(allowed as usize)
                        .copied()
                        .unwrap_or(f64::NEG_INFINITY);
                }
                let tail = &false_scores[..false_scores.len().min(TAIL_COUNT + 1)];
                let last = tail.len() - 1;
                let decay = tail.iter().map(|score| score - tail[last]).sum::<f64>() / last as f64;
                tail[STEADY_COUNT] + decay * (STEADY_COUNT as f64 / allowed).ln()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_an_exponential_tail_within_and_beyond_the_sample() {
        let false_scores = (0..1000)
            .map(|rank| -((f64::from(rank) + 0.5) / 1000.0).ln())
            .collect();
        let calibration = Calibration::Measured {
            false_scores,
            area: 1000.0,
        };
        for rate in [0.3, 0.02, 0.005, 1e-4] {
            assert!(
                (calibration.threshold(rate) + rate.ln()).abs() < 0.1,
                "{rate}"
            );
        }
        assert_eq!(calibration.threshold(2.0), f64::NEG_INFINITY);
    }
}
