//! Learns from the examples which peaks look like targets, without overruling the screen.
//!
//! Two logistic regressions tell hits from false peaks: one on the screen's score alone, and one
//! that also sees the peak's features and its likeness to each hit. Their odds are mixed, since
//! some targets will resemble no example, and turned back into the screen's units.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use crate::peaks::Peak;
use crate::{Error, linalg};

/// With fewer hits or false peaks than this, the screen's score stands.
const MIN_PEAKS: usize = 5;
const MAX_PROTOTYPES: usize = 100;
const MAX_FALSE_PEAKS: usize = 3000;
/// All false peaks together weigh this many times the hits, however many there are.
const FALSE_WEIGHT: f64 = 10.0;
/// Ridge penalties: the score is nearly free, so the rest shrinks towards it.
const SCORE_RIDGE: f64 = 0.3;
const FEATURE_RIDGE: f64 = 10.0;
const LIKENESS_RIDGE: f64 = 0.1;
/// The share of targets that are taken to resemble no example.
const NOVEL_SHARE: f64 = 0.1;
/// Standardised features are clipped here, so that an unseen kind of clutter cannot run away.
const FEATURE_LIMIT: f64 = 4.0;

pub(crate) struct Ranker {
    encoder: Encoder,
    /// Intercept and slope of the log-odds given the score alone.
    plain: [f64; 2],
    weights: Array1<f64>,
}

/// Turns a peak into regressors: 1, its score, its features, and its likeness to each prototype.
struct Encoder {
    means: Array1<f64>,
    deviations: Array1<f64>,
    /// Standardised features of hits, each with its sum of squares.
    prototypes: Vec<(Array1<f64>, f64)>,
}

impl Encoder {
    fn standardise(&self, peak: &Peak) -> Array1<f64> {
        let features: Array1<f64> = peak
            .features
            .iter()
            .map(|&value| f64::from(value))
            .collect();
        ((features - &self.means) / &self.deviations).clamp(-FEATURE_LIMIT, FEATURE_LIMIT)
    }

    /// A Gaussian kernel on the mean squared difference.
    fn likeness<'a>(&'a self, features: ArrayView1<'a, f64>) -> impl Iterator<Item = f64> + 'a {
        let own = features.dot(&features);
        self.prototypes.iter().map(move |(prototype, its_own)| {
            let distance = own - 2.0 * prototype.dot(&features) + its_own;
            (-distance / features.len() as f64).exp()
        })
    }

    fn encode(&self, peak: &Peak) -> Array1<f64> {
        let features = self.standardise(peak);
        let leading = [1.0, f64::from(peak.score)].into_iter();
        leading
            .chain(features.iter().copied())
            .chain(self.likeness(features.view()))
            .collect()
    }

    fn penalty(&self) -> Array2<f64> {
        let first_prototype = 2 + self.means.len();
        let size = first_prototype + self.prototypes.len();
        let mut penalty = Array2::from_diag(&Array1::from_shape_fn(size, |index| match index {
            0 => 1e-6,
            1 => SCORE_RIDGE,
            _ if index < first_prototype => FEATURE_RIDGE,
            // Two prototypes may be identical.
            _ => 1e-3 * LIKENESS_RIDGE,
        }));
        for (row, (prototype, _)) in (first_prototype..).zip(&self.prototypes) {
            for (column, likeness) in (first_prototype..).zip(self.likeness(prototype.view())) {
                penalty[(row, column)] += LIKENESS_RIDGE * likeness;
            }
        }
        penalty
    }
}

impl Ranker {
    /// `None` if the peaks have no features, are too few, or show the score to be of no use.
    pub fn learn(hits: &[&Peak], false_peaks: &[&Peak]) -> Result<Option<Self>, Error> {
        if hits.len().min(false_peaks.len()) < MIN_PEAKS || hits[0].features.is_empty() {
            return Ok(None);
        }
        let mut hardest = false_peaks.to_vec();
        hardest.sort_by(|a, b| b.score.total_cmp(&a.score));
        hardest.truncate(MAX_FALSE_PEAKS);
        let peaks = [hits, &hardest].concat();

        let shape = (peaks.len(), hits[0].features.len());
        let features = Array2::from_shape_fn(shape, |(peak, feature)| {
            f64::from(peaks[peak].features[feature])
        });
        let mut encoder = Encoder {
            means: features.sum_axis(Axis(0)) / peaks.len() as f64,
            deviations: features.std_axis(Axis(0), 0.0) + 1e-6,
            prototypes: Vec::new(),
        };
        for hit in hits.iter().step_by(hits.len().div_ceil(MAX_PROTOTYPES)) {
            let prototype = encoder.standardise(hit);
            let squares = prototype.dot(&prototype);
            encoder.prototypes.push((prototype, squares));
        }
        let penalty = encoder.penalty();
        let mut regressors = Array2::zeros((0, penalty.nrows()));
        for peak in &peaks {
            regressors
                .push_row(encoder.encode(peak).view())
                .expect("equal lengths");
        }

        let plain = regress(
            regressors.slice(s![.., ..2]),
            hits.len(),
            penalty.slice(s![..2, ..2]),
            Array1::zeros(2),
        )?;
        if plain[1] < 0.1 {
            return Ok(None);
        }
        let mut start = Array1::zeros(penalty.nrows());
        start.slice_mut(s![..2]).assign(&plain);
        Ok(Some(Self {
            weights: regress(regressors.view(), hits.len(), penalty.view(), start)?,
            plain: [plain[0], plain[1]],
            encoder,
        }))
    }

    /// The score that a peak would need to be as likely a target on its score alone.
    pub fn rescore(&self, peak: &Peak) -> f32 {
        let [intercept, slope] = self.plain;
        let novel = intercept + slope * f64::from(peak.score) + NOVEL_SHARE.ln();
        let familiar = self.encoder.encode(peak).dot(&self.weights) + (1.0 - NOVEL_SHARE).ln();
        ((novel + softplus(familiar - novel) - intercept) / slope) as f32
    }
}

/// `ln(1 + eˣ)`.
fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Penalised logistic regression by Newton's method. The first `hit_count` rows are the hits.
fn regress(
    regressors: ArrayView2<f64>,
    hit_count: usize,
    penalty: ArrayView2<f64>,
    mut weights: Array1<f64>,
) -> Result<Array1<f64>, Error> {
    const MAX_STEPS: usize = 30;
    const TOLERANCE_NATS: f64 = 1e-2;
    let count = regressors.nrows();
    let false_weight = FALSE_WEIGHT * hit_count as f64 / (count - hit_count) as f64;
    let labels = Array1::from_shape_fn(count, |row| f64::from(row < hit_count));
    let importance = labels.mapv(|label| if label > 0.0 { 1.0 } else { false_weight });
    let cost = |weights: &Array1<f64>| {
        let log_odds = regressors.dot(weights);
        importance.dot(&(log_odds.mapv(softplus) - &labels * log_odds))
            + 0.5 * weights.dot(&penalty.dot(weights))
    };
    for _ in 0..MAX_STEPS {
        let chances = regressors
            .dot(&weights)
            .mapv(|log_odds| 1.0 / (1.0 + (-log_odds).exp()));
        let gradient =
            ((&chances - &labels) * &importance).dot(&regressors) + penalty.dot(&weights);
        let curvature = (&chances * (1.0 - &chances) * &importance).insert_axis(Axis(1));
        let hessian = regressors.t().dot(&(&regressors * &curvature)) + penalty;
        let step = linalg::solve(hessian, gradient.clone())?;
        let before = cost(&weights);
        let better = (0..20)
            .map(|halvings| &weights - &step * 0.5_f64.powi(halvings))
            .find(|trial| cost(trial) < before);
        let Some(better) = better else { break };
        weights = better;
        if step.dot(&gradient) < TOLERANCE_NATS {
            break;
        }
    }
    Ok(weights)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn regression_finds_the_log_odds_of_each_group() {
        // Two hits and twenty false peaks, so each counts once: odds 1:4 in one group, 1:16 in the other.
        let group = |row: usize| f64::from(row == 0 || (2..6).contains(&row));
        let regressors = Array2::from_shape_fn(
            (22, 2),
            |(row, column)| if column == 0 { 1.0 } else { group(row) },
        );
        let weights = regress(
            regressors.view(),
            2,
            Array2::zeros((2, 2)).view(),
            Array1::zeros(2),
        )
        .unwrap();
        let expected = array![-16_f64.ln(), 4_f64.ln()];
        assert!((weights - expected).iter().all(|error| error.abs() < 1e-2));
    }
}
