//! The search for the highest peak of a series' likelihood.
//!
//! Where clustering is clear, a few starts find it. A short series, or one with outliers or with
//! hardly any clustering, often has many peaks, on different edges of the constraints.

use super::objective::Objective;
use super::objective::TOLERANCE;
use super::specification::mean_of;
use super::{Innovations, Mean, kinks};
use crate::solver::Solution;

/// Enough to tell peaks apart, in nats per observation.
const ROUGH_TOLERANCE: f64 = 1e-9;
/// Chance does not open so wide a gap between two log-likelihoods.
const DECISIVE_NATS: f64 = 25.0;

/// A long series is first searched on a pilot: its opening part, shorter by this factor.
const PILOT_RATIO: usize = 8;
const LEAST_PILOT_LEN: usize = 4_000;

/// Starting values of (Σα, Σβ).
const FIRST_STARTS: [(f64, f64); 3] = [(0.1, 0.8), (0.02, 0.97), (0.3, 0.1)];
/// Tried on each older variance lag, which often has a peak of its own.
const OLDER_LAG_START: (f64, f64) = (0.2, 0.78);
/// Tried on every lag if the others leave doubt.
const FURTHER_STARTS: [(f64, f64); 12] = [
    (0.0, 0.9999),
    (0.0, 0.995),
    (0.0, 0.97),
    (0.0, 0.85),
    (0.003, 0.99),
    (0.01, 0.5),
    (0.02, 0.0),
    (0.05, 0.9),
    (0.2, 0.78),
    (0.3, 0.5),
    (0.6, 0.39),
    (0.95, 0.0),
];

/// Up to this many starts on older lags, as with two lags of each kind, all are climbed in full.
const FEW_STARTS: usize = 24;
/// Beyond that, each lag keeps its likeliest starts, and a shortlist of them is climbed in full.
const STARTS_PER_LAG: usize = 4;
const SHORTLIST_LEN: usize = 8;
const FIRST_SHORTLIST_LEN: usize = 3;
/// Precise enough to rank the peaks for a shortlist.
const SHORTLIST_NATS: f64 = 1e-3;
/// With a value this many standard deviations out, a start's cost says little about its peak.
const OUTLIER_REACH: f64 = 6.5;
const SHORTLIST_LEN_WITH_OUTLIERS: usize = 32;

/// The best of the local optima reached from several starts.
pub(super) fn best_optimum(objective: &Objective, series: &[f64]) -> Solution {
    let mut peaks = first_peaks(objective, series);
    if !are_clear(objective, series, &peaks) {
        peaks.extend(climb(objective, further_starts(objective, series)));
    }
    let best = peaks
        .into_iter()
        .min_by(|a, b| a.cost.total_cmp(&b.cost))
        .expect("there are starts");
    if has_kinks(objective) {
        kinks::polish(objective, best)
    } else {
        objective.minimize(&best.point, &objective.constraints(), TOLERANCE)
    }
}

fn has_kinks(objective: &Objective) -> bool {
    let specification = objective.specification;
    (specification.innovations, specification.mean) == (Innovations::Laplacian, Mean::Constant)
}

fn rough_tolerance(objective: &Objective) -> f64 {
    // Across a kink the slope jumps by about 3/n, which promises a gain that is not there.
    let kink_gain = 10.0 / (objective.length as f64).powi(2);
    if has_kinks(objective) {
        ROUGH_TOLERANCE.max(kink_gain)
    } else {
        ROUGH_TOLERANCE
    }
}

/// The distinct peaks above some starts, the highest first.
fn climb(objective: &Objective, starts: impl IntoIterator<Item = Vec<f64>>) -> Vec<Solution> {
    let (constraints, tolerance) = (objective.constraints(), rough_tolerance(objective));
    let peaks = starts
        .into_iter()
        .map(|start| objective.minimize(&start, &constraints, tolerance));
    distinct(peaks.collect(), 10.0 * tolerance)
}

fn distinct(mut peaks: Vec<Solution>, least_gap: f64) -> Vec<Solution> {
    peaks.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    peaks.dedup_by(|lower, higher| lower.cost - higher.cost < least_gap);
    peaks
}

/// At most `count` starts: the highest peaks that `starts` reach while their zero weights stay zero.
/// Such a climb is cheap at any order, and most of them end on the same few peaks.
fn shortlist(objective: &Objective, starts: Vec<Vec<f64>>, count: usize) -> Vec<Vec<f64>> {
    if starts.len() <= count {
        return starts;
    }
    let tolerance = SHORTLIST_NATS / objective.length as f64;
    let climb_on_face = |start: Vec<f64>| {
        let mut face = objective.constraints();
        let later_weights = objective.layout.weights().skip(1);
        for index in later_weights.filter(|&index| start[index] == 0.0) {
            face.bounds[index] = (0.0, 0.0);
        }
        objective.minimize(&start, &face, tolerance)
    };
    let peaks = distinct(starts.into_iter().map(climb_on_face).collect(), tolerance);
    peaks
        .into_iter()
        .take(count)
        .map(|peak| peak.point)
        .collect()
}

/// The highest first.
fn first_peaks(objective: &Objective, series: &[f64]) -> Vec<Solution> {
    let older_lag_starts = (1..objective.specification.order.variance_lags)
        .map(|lag| starting_point(objective, OLDER_LAG_START, 1.0, (0, lag)));
    let older_lag_starts = shortlist(objective, older_lag_starts.collect(), FIRST_SHORTLIST_LEN);
    peaks_near_pilots(objective, series, older_lag_starts.iter().cloned()).unwrap_or_else(|| {
        let starts = FIRST_STARTS.map(|sums| starting_point(objective, sums, 1.0, (0, 0)));
        climb(objective, starts.into_iter().chain(older_lag_starts))
    })
}

/// Starts from the pilot's peaks, and from `other_starts`. `None` if the series is too short for a
/// pilot, or the pilot's peaks are in doubt, or the rest of the series is unlike it.
fn peaks_near_pilots(
    objective: &Objective,
    series: &[f64],
    other_starts: impl Iterator<Item = Vec<f64>>,
) -> Option<Vec<Solution>> {
    let opening = &series[..series.len() / PILOT_RATIO];
    if opening.len() < LEAST_PILOT_LEN {
        return None;
    }
    let pilot = Objective::new(opening, objective.specification).ok()?;
    let pilot_peaks = first_peaks(&pilot, opening);
    if !are_clear(&pilot, opening, &pilot_peaks) {
        return None;
    }
    let starts = pilot_peaks
        .iter()
        .map(|peak| objective.point(&pilot.parameters(&peak.point)));
    let peaks = climb(objective, starts.chain(other_starts));
    let cost_in_pilot = pilot.cost(&pilot.point(&objective.parameters(&peaks[0].point)));
    ((cost_in_pilot - pilot_peaks[0].cost) * (opening.len() as f64) < DECISIVE_NATS)
        .then_some(peaks)
}

/// Whether the highest peak beats constant variance by more than chance or one outlier could.
///
/// An observation z standard deviations out costs z²/2 nats, which a freak model may save.
fn are_clear(objective: &Objective, series: &[f64], peaks: &[Solution]) -> bool {
    let mut constant = objective.constraints();
    constant.bounds[objective.layout.weights()].fill((0.0, 0.0));
    let start = starting_point(objective, (0.0, 0.0), 1.0, (0, 0));
    // One nat is precise enough for this comparison.
    let nat = (series.len() as f64).recip();
    let flat = objective.minimize(&start, &constant, nat);
    let needed_nats = DECISIVE_NATS.max(reach(objective, series).powi(2));
    peaks.iter().all(|peak| peak.converged) && flat.cost - peaks[0].cost > needed_nats * nat
}

/// How many standard deviations out the furthest value lies.
fn reach(objective: &Objective, series: &[f64]) -> f64 {
    let distances = series.iter().map(|value| (value - objective.centre).abs());
    distances.fold(0.0, f64::max) / objective.scale
}

fn further_starts(objective: &Objective, series: &[f64]) -> Vec<Vec<f64>> {
    // Outliers inflate the sample variance, but hardly the mean absolute step.
    let steps: Vec<f64> = series.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let calm_variance =
        (mean_of(&steps, f64::abs) / objective.scale).powi(2) * std::f64::consts::FRAC_PI_4;
    let order = objective.specification.order;
    let older_lags = (1..order.innovation_lags).map(|lag| (lag, 0));
    let older_lags = older_lags.chain((1..order.variance_lags).map(|lag| (0, lag)));
    let starts_on = |lags, known: &[Vec<f64>]| {
        let mut starts = Vec::new();
        for sums in FURTHER_STARTS {
            let start = starting_point(objective, sums, calm_variance, lags);
            if !starts.contains(&start) && !known.contains(&start) {
                starts.push(start);
            }
        }
        starts
    };
    let latest = starts_on((0, 0), &[]);
    let older: Vec<_> = older_lags.map(|lags| starts_on(lags, &latest)).collect();
    let older = if older.iter().map(Vec::len).sum::<usize>() <= FEW_STARTS {
        older.concat()
    } else if reach(objective, series) > OUTLIER_REACH {
        shortlist(objective, older.concat(), SHORTLIST_LEN_WITH_OUTLIERS)
    } else {
        let likeliest = |starts: Vec<Vec<f64>>| {
            let mut costed: Vec<_> = starts
                .into_iter()
                .map(|at| (objective.cost(&at), at))
                .collect();
            costed.sort_by(|a, b| a.0.total_cmp(&b.0));
            costed.into_iter().take(STARTS_PER_LAG).map(|(_, at)| at)
        };
        shortlist(
            objective,
            older.into_iter().flat_map(likeliest).collect(),
            SHORTLIST_LEN,
        )
    };
    [latest, older].concat()
}

/// A point with the given unconditional variance, and all of each sum of weights on one lag.
fn starting_point(
    objective: &Objective,
    (alpha, beta): (f64, f64),
    variance: f64,
    (innovation_lag, variance_lag): (usize, usize),
) -> Vec<f64> {
    let layout = objective.layout;
    let mut point = vec![0.0; layout.size()];
    point[layout.power_weight(innovation_lag)] = alpha;
    if layout.order.variance_lags > 0 {
        point[layout.variance_weight(variance_lag)] = beta;
    }
    point[0] = variance * (1.0 - point.iter().sum::<f64>());
    point.extend(
        (objective.specification.innovations == Innovations::StudentT).then_some(1.0 / 8.0),
    );
    point
}
