//! Means, their bootstrap intervals and paired tests. The speaker is the unit of sampling, since
//! one speaker's utterances are not independent, unless there are too few: see [`Sampling`].

use std::collections::HashMap;
use std::ops::RangeInclusive;

use garchkit_output::Cell;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::{Data, OrderStatistics, Statistics};

/// The percentile bootstrap's 95% interval covers 90% with this many units, and 50% with two.
pub const FEWEST_TO_RESAMPLE: usize = 10;

/// What intervals and tests take to be the random sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sampling {
    #[default]
    Speakers,
    /// The speakers are too few to resample, so the result holds for them alone.
    Utterances,
    /// The utterances too are too few to resample, and intervals come from Student's t.
    FewUtterances,
}

/// A mean over utterances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    /// The 95% interval, given at least two utterances.
    pub interval: Option<(f64, f64)>,
}

/// One algorithm's scores less the baseline's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub estimate: Estimate,
    /// Two-sided, by a paired t test on the means of the units of [`Sampling`].
    pub p_value: Option<f64>,
}

impl Estimate {
    /// The mean and the ends of its interval, for a table.
    pub fn cells(self, decimals: usize) -> [Cell; 3] {
        let (low, high) = self.interval.unwrap_or((f64::NAN, f64::NAN));
        [self.mean, low, high].map(|value| Cell::number(value, decimals))
    }
}

impl Difference {
    pub fn p_cell(self) -> Cell {
        match self.p_value {
            Some(p) if p < 1e-4 => Cell::numeric("<0.0001"),
            Some(p) => Cell::number(p, 4),
            None => Cell::empty(),
        }
    }
}

/// Several algorithms under one condition and one metric.
#[derive(Debug)]
pub struct Comparison {
    /// The utterances on which every algorithm that has any score has one.
    pub utterance_count: usize,
    pub left_out_count: usize,
    pub sampling: Sampling,
    /// By algorithm; none for one without scores.
    pub means: Vec<Option<Estimate>>,
    /// By algorithm; none for the baseline too.
    pub differences: Vec<Option<Difference>>,
}

pub struct Bootstrap {
    pub resamples: usize,
    pub seed: u64,
}

/// Numbers names, such as the speakers', in the order in which they first appear.
#[derive(Default)]
pub struct Numbering(HashMap<String, usize>);

impl Numbering {
    pub fn of(&mut self, name: &str) -> usize {
        let next = self.count();
        *self.0.entry(name.to_owned()).or_insert(next)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// Compares `scores[algorithm][utterance]`, in which NaN marks a missing score.
pub fn compare(
    scores: &[Vec<f64>],
    speakers: &[usize],
    baseline: Option<usize>,
    bootstrap: &Bootstrap,
) -> Comparison {
    let has_scores = |row: &Vec<f64>| row.iter().any(|score| !score.is_nan());
    let scored: Vec<&Vec<f64>> = scores.iter().filter(|row| has_scores(row)).collect();
    let mut common: Vec<usize> = (0..speakers.len())
        .filter(|&utterance| scored.iter().all(|row| !row[utterance].is_nan()))
        .filter(|_| !scored.is_empty())
        .collect();
    common.sort_by_key(|&utterance| speakers[utterance]);
    let mut groups: Vec<&[usize]> = common
        .chunk_by(|&a, &b| speakers[a] == speakers[b])
        .collect();
    let sampling = match (groups.len(), common.len()) {
        (FEWEST_TO_RESAMPLE.., _) => Sampling::Speakers,
        (_, FEWEST_TO_RESAMPLE..) => Sampling::Utterances,
        _ => Sampling::FewUtterances,
    };
    if sampling != Sampling::Speakers {
        groups = common.chunks(1).collect();
    }
    let sizes: Vec<f64> = groups.iter().map(|group| group.len() as f64).collect();

    let unit_sums = |row: &Vec<f64>| -> Vec<f64> {
        groups
            .iter()
            .map(|group| group.iter().map(|&utterance| row[utterance]).sum())
            .collect()
    };
    let sums: Vec<Vec<f64>> = scores.iter().map(unit_sums).collect();
    let replicates = bootstrap.means(&sums, &sizes);
    let is_usable = |algorithm: usize| !common.is_empty() && has_scores(&scores[algorithm]);
    let estimate = |sums: &[f64], replicates: Vec<f64>| Estimate {
        mean: sums.iter().sum::<f64>() / common.len() as f64,
        interval: if sampling == Sampling::FewUtterances {
            t_interval(sums)
        } else {
            let mut replicates = Data::new(replicates);
            Some((replicates.quantile(0.025), replicates.quantile(0.975)))
        },
    };
    let difference = |algorithm: usize| {
        let baseline = baseline.filter(|&baseline| {
            baseline != algorithm && is_usable(baseline) && is_usable(algorithm)
        })?;
        let less_baseline = |rows: &[Vec<f64>]| -> Vec<f64> {
            rows[algorithm]
                .iter()
                .zip(&rows[baseline])
                .map(|(a, b)| a - b)
                .collect()
        };
        let sums = less_baseline(&sums);
        let unit_means: Vec<f64> = sums.iter().zip(&sizes).map(|(sum, n)| sum / n).collect();
        Some(Difference {
            estimate: estimate(&sums, less_baseline(&replicates)),
            p_value: t_test(&unit_means),
        })
    };
    Comparison {
        utterance_count: common.len(),
        left_out_count: speakers.len() - common.len(),
        sampling,
        means: (0..scores.len())
            .map(|row| is_usable(row).then(|| estimate(&sums[row], replicates[row].clone())))
            .collect(),
        differences: (0..scores.len()).map(difference).collect(),
    }
}

impl Bootstrap {
    pub const RESAMPLE_LIMITS: RangeInclusive<usize> = 100..=100_000;

    /// Each algorithm's mean in each resample of the units, all from the same draws.
    fn means(&self, unit_sums: &[Vec<f64>], unit_sizes: &[f64]) -> Vec<Vec<f64>> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let mut means = vec![Vec::with_capacity(self.resamples); unit_sums.len()];
        let unit_count = unit_sizes.len();
        let mut drawn = vec![0; unit_count];
        for _ in 0..self.resamples {
            drawn.fill_with(|| random.random_range(0..unit_count));
            let total = |values: &[f64]| drawn.iter().map(|&unit| values[unit]).sum::<f64>();
            let utterance_count = total(unit_sizes);
            for (means, sums) in means.iter_mut().zip(unit_sums) {
                means.push(total(sums) / utterance_count);
            }
        }
        means
    }
}

/// The 95% interval of the mean, unless the values are too few.
fn t_interval(values: &[f64]) -> Option<(f64, f64)> {
    let count = values.len() as f64;
    let distribution = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    let margin = distribution.inverse_cdf(0.975) * (values.variance() / count).sqrt();
    Some((values.mean() - margin, values.mean() + margin))
}

/// The two-sided p-value of a mean of zero, unless the values are too few or all equal.
fn t_test(values: &[f64]) -> Option<f64> {
    let count = values.len() as f64;
    let t = values.mean() / (values.variance() / count).sqrt();
    let distribution = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    t.is_finite().then(|| 2.0 * distribution.sf(t.abs()))
}

#[cfg(test)]
mod tests {
    use rand_distr::StandardNormal;

    use super::*;

    const BOOTSTRAP: Bootstrap = Bootstrap {
        resamples: 1000,
        seed: 0,
    };

    #[test]
    fn the_paired_test_gives_students_own_result() {
        // The sleep data of Student (1908), for which R's t.test gives p = 0.002833.
        let scores = [
            vec![0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0],
            vec![1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4],
        ];
        let speakers: Vec<usize> = (0..10).collect();
        let comparison = compare(&scores, &speakers, Some(0), &BOOTSTRAP);
        let difference = comparison.differences[1].unwrap();
        assert!((difference.estimate.mean - 1.58).abs() < 1e-12);
        assert!((difference.p_value.unwrap() - 0.002833).abs() < 5e-7);
        assert_eq!(comparison.differences[0], None);
    }

    #[test]
    fn algorithms_are_compared_on_the_same_utterances() {
        let scores = [
            vec![1.0, 100.0, 3.0],
            vec![2.0, f64::NAN, 6.0],
            vec![f64::NAN; 3],
        ];
        let comparison = compare(&scores, &[0, 1, 2], Some(0), &BOOTSTRAP);
        assert_eq!(
            (comparison.utterance_count, comparison.left_out_count),
            (2, 1)
        );
        let means: Vec<_> = comparison
            .means
            .iter()
            .map(|mean| mean.map(|m| m.mean))
            .collect();
        assert_eq!(means, [Some(2.0), Some(4.0), None]);
    }

    #[test]
    fn one_utterance_gives_no_interval_and_no_test() {
        let comparison = compare(&[vec![1.0], vec![2.0]], &[0], Some(0), &BOOTSTRAP);
        assert_eq!(comparison.means[0].unwrap().interval, None);
        assert_eq!(comparison.differences[1].unwrap().p_value, None);
    }

    /// Resampling two speakers would cover their mean only where it lies between their own.
    #[test]
    fn intervals_cover_the_mean_of_few_speakers() {
        let mut random = ChaCha8Rng::seed_from_u64(2);
        for (count, sampling) in [(80, Sampling::Utterances), (3, Sampling::FewUtterances)] {
            let speakers: Vec<usize> = (0..count).map(|utterance| utterance % 2).collect();
            let covered = (0..400).filter(|_| {
                let scores = (0..count).map(|_| random.sample(StandardNormal)).collect();
                let comparison = compare(&[scores], &speakers, None, &BOOTSTRAP);
                assert_eq!(comparison.sampling, sampling);
                let (low, high) = comparison.means[0].unwrap().interval.unwrap();
                (low..high).contains(&0.0)
            });
            // Three standard errors about 95% are 13 trials.
            assert!((365..=393).contains(&covered.count()), "{sampling:?}");
        }
    }

    /// Resampling utterances would cover the true mean in about half of these trials.
    #[test]
    fn intervals_cover_the_mean_when_a_speakers_utterances_are_alike() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let speakers: Vec<usize> = (0..400).map(|utterance| utterance % 40).collect();
        let covered = (0..400).filter(|_| {
            let levels: Vec<f64> = (0..40).map(|_| random.sample(StandardNormal)).collect();
            let scores = speakers.iter().map(|&speaker| levels[speaker]).collect();
            let comparison = compare(&[scores], &speakers, None, &BOOTSTRAP);
            let (low, high) = comparison.means[0].unwrap().interval.unwrap();
            (low..high).contains(&0.0)
        });
        // The percentile method covers 94% at this size; three standard errors are 14 trials.
        assert!((362..=390).contains(&covered.count()));
    }
}
