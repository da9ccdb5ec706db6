//! Detection rate against false alarms.

use serde::{Deserialize, Serialize};

use crate::{Detection, Target};

/// What one image contributes to a [`Roc`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// For each target, the best score of a detection on it.
    pub target_scores: Vec<Option<f64>>,
    /// The scores of the detections that lie on no target.
    pub false_scores: Vec<f64>,
}

impl Outcome {
    /// A target is found by any detection in its box grown by `pad_px`. Further detections there,
    /// and those in an ignored box, count for nothing.
    pub fn new(detections: &[Detection], targets: &[Target], pad_px: f64) -> Self {
        let is_on = |detection: &Detection, target: &Target| {
            target.contains(detection.x, detection.y, pad_px)
        };
        let best_on = |target: &Target| {
            let hits = detections
                .iter()
                .filter(|detection| is_on(detection, target));
            hits.map(|detection| detection.score).reduce(f64::max)
        };
        Self {
            target_scores: targets
                .iter()
                .filter(|target| !target.is_ignored)
                .map(best_on)
                .collect(),
            false_scores: detections
                .iter()
                .filter(|detection| !targets.iter().any(|target| is_on(detection, target)))
                .map(|detection| detection.score)
                .collect(),
        }
    }
}

/// The free-response operating characteristic of a set of images under one threshold.
#[derive(Debug, Clone)]
pub struct Roc {
    images: usize,
    targets: usize,
    /// Both best first.
    hit_scores: Vec<f64>,
    false_scores: Vec<f64>,
}

impl Roc {
    /// Pools the outcomes of some images.
    pub fn new<'a>(outcomes: impl IntoIterator<Item = &'a Outcome>) -> Self {
        let mut roc = Self {
            images: 0,
            targets: 0,
            hit_scores: Vec::new(),
            false_scores: Vec::new(),
        };
        for outcome in outcomes {
            roc.images += 1;
            roc.targets += outcome.target_scores.len();
            roc.hit_scores
                .extend(outcome.target_scores.iter().flatten());
            roc.false_scores.extend(&outcome.false_scores);
        }
        roc.hit_scores.sort_unstable_by(|a, b| b.total_cmp(a));
        roc.false_scores.sort_unstable_by(|a, b| b.total_cmp(a));
        roc
    }

    /// The share of the targets found at the lowest threshold that allows this many false alarms.
    /// Tied scores pass or fail together. NaN if there is no target.
    pub fn detection_rate(&self, false_alarms_per_image: f64) -> f64 {
        let allowed = (false_alarms_per_image * self.images as f64 + 1e-9) as usize;
        let threshold = self.false_scores.get(allowed).unwrap_or(&f64::NEG_INFINITY);
        self.hit_scores.partition_point(|score| score > threshold) as f64 / self.targets as f64
    }

    pub(crate) fn false_scores(&self) -> &[f64] {
        &self.false_scores
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_protocol_on_repeats_ignored_boxes_and_ties() {
        let target = |left: f64, is_ignored| Target {
            left,
            top: 0.0,
            right: left + 10.0,
            bottom: 10.0,
            is_ignored,
        };
        let targets = [
            target(0.0, false),
            target(100.0, false),
            target(200.0, true),
            target(300.0, false),
        ];
        let detections = [
            (12.0, 9.0),
            (5.0, 8.0),
            (205.0, 7.0),
            (50.0, 6.0),
            (105.0, 4.0),
            (12.5, 4.0),
        ]
        .map(|(x, score)| Detection { x, y: 5.0, score });
        let outcome = Outcome::new(&detections, &targets, 2.0);
        assert_eq!(outcome.target_scores, [Some(9.0), Some(4.0), None]);
        assert_eq!(outcome.false_scores, [6.0, 4.0]);
        let roc = Roc::new([&outcome, &Outcome::default()]);
        assert_eq!(
            [0.0, 0.5, 1.0].map(|rate| roc.detection_rate(rate)),
            [1.0 / 3.0, 1.0 / 3.0, 2.0 / 3.0]
        );
    }
}
