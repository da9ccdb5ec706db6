//! The slides' three priors, over the histogram of real speech coefficients.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use garchkit_garch_model::spectral::{self, Prior};
use garchkit_output::{Cell, Column, Table};
use garchkit_plot::{Axis, Figure, Panel, Series};
use serde::{Deserialize, Serialize};
use statrs::statistics::{Data, Median};

use super::common::{Analysis, Common};
use crate::inputs::Inputs;
use crate::inputs::{Row, sample_phrase};
use crate::protocol::Clean;
use crate::report::Report;
use crate::results::{Run, Saved};
use crate::source::Source;

const FILE: &str = "priors.json";
/// What each histogram's coefficients are divided by.
const SCALES: [&str; 3] = ["Raw", "Over each bin's RMS", "Over the GARCH deviation"];
/// Each prior with its name and kurtosis.
const PRIORS: [(Prior, &str, f64); 3] = [
    (Prior::Gaussian, "Gaussian", 3.0),
    (Prior::Laplacian, "Laplacian", 6.0),
    (Prior::Gamma, "Gamma", 35.0 / 3.0),
];
/// Values beyond this are 4.2 standard deviations out.
const TAIL: f64 = 3.0;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    limit: f64,
    bins: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            limit: 5.0,
            bins: 80,
        }
    }
}

/// Sums over real parts that are scaled as the slides' V, whose variance is ½.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Sums {
    count: f64,
    squares: f64,
    fourth_powers: f64,
    in_tail: f64,
    /// By prior.
    log_densities: [f64; 3],
    histogram: Vec<u32>,
}

impl Sums {
    /// The mean is zero by symmetry.
    fn kurtosis(&self) -> f64 {
        self.count * self.fourth_powers / self.squares.powi(2)
    }
}

/// The logarithm of a prior's density for one part, as the slides give it.
fn log_density(prior: Prior, v: f64) -> f64 {
    match prior {
        Prior::Gaussian => -v * v - 0.5 * PI.ln(),
        Prior::Laplacian => -2.0 * v.abs(),
        // The density has a pole at zero, which rounding can hit.
        Prior::Gamma => {
            0.25 * 1.5_f64.ln()
                - 0.5 * (4.0 * PI * v.abs().max(1e-12)).ln()
                - 1.5_f64.sqrt() * v.abs()
        }
    }
}

impl Analysis for Settings {
    fn validate(&self, _: &Common, _: &Inputs, source: &Source) -> Result<()> {
        source.check_range("priors.limit", self.limit, 0.1..=100.0)?;
        source.check_range("priors.bins", self.bins, 2..=1000)
    }

    fn compute(&self, common: &Common, inputs: &Inputs, run: &Run) -> Result<()> {
        let rows = inputs.with_each(run, |_, samples| {
            self.measure(&Clean::new(samples, &common.protocol)?)
        })?;
        run.save_json(FILE, &rows)
    }

    fn report(&self, common: &Common, saved: &Saved, report: &mut Report) -> Result<()> {
        let rows: Vec<Row<[Sums; 3]>> = saved.load_json(FILE)?;
        let pooled = [0, 1, 2].map(|scale| self.pool(rows.iter().map(|row| &row.findings[scale])));
        let context = format!(
            "real parts of {} coefficients within {} dB of their utterance's peak, from {}. Raw \
             coefficients are divided only by their utterance's RMS. The GARCH model is fitted to \
             each clean utterance under the Gaussian prior, and predicts one frame ahead.",
            pooled[0].count,
            common.protocol.presence_range_db,
            sample_phrase(&rows),
        );
        report.section("Priors");
        report.figure(
            "priors",
            &format!("The three priors, each of variance ½, over the {context}"),
            &self.figure(&pooled),
        )?;
        let caption = format!(
            "The {context} Kurtosis is 3 for the Gaussian prior, 6 for the Laplacian and 11.7 for the Gamma. The likeliest prior is marked."
        );
        report.table("priors", &table(&rows, &pooled).caption(caption))
    }
}

impl Settings {
    fn measure(&self, clean: &Clean) -> Result<[Sums; 3]> {
        let predicted = spectral::filter(
            clean.spectrum.view(),
            &clean.fit(Prior::Gaussian.into())?.regions,
        )?;
        // The first frame has no prediction, and the first and last bins are not complex.
        let bins = 1..clean.spectrum.ncols() - 1;
        let present = clean
            .presence
            .indexed_iter()
            .filter(|&((frame, bin), &is_present)| is_present && frame > 0 && bins.contains(&bin));
        let cells: Vec<(usize, usize)> = present.map(|(cell, _)| cell).collect();
        ensure!(!cells.is_empty(), "it holds no speech");

        let mut by_bin = vec![(0.0, 0.0); bins.end];
        for &cell in &cells {
            by_bin[cell.1].0 += f64::from(clean.spectrum[cell].norm_sqr());
            by_bin[cell.1].1 += 1.0;
        }
        let mean_power = by_bin.iter().map(|(energy, _)| energy).sum::<f64>() / cells.len() as f64;
        let variances: [&dyn Fn((usize, usize)) -> f64; 3] = [
            &|_| mean_power,
            &|(_, bin)| by_bin[bin].0 / by_bin[bin].1,
            &|cell| predicted[cell],
        ];
        Ok(variances.map(|variance| {
            self.sum(
                cells
                    .iter()
                    .map(|&cell| f64::from(clean.spectrum[cell].re) / variance(cell).sqrt()),
            )
        }))
    }

    fn bin_width(&self) -> f64 {
        2.0 * self.limit / self.bins as f64
    }

    fn sum(&self, values: impl Iterator<Item = f64>) -> Sums {
        let mut sums = self.pool([].into_iter());
        for v in values {
            sums.count += 1.0;
            sums.squares += v.powi(2);
            sums.fourth_powers += v.powi(4);
            sums.in_tail += f64::from(v.abs() > TAIL);
            for (sum, (prior, ..)) in sums.log_densities.iter_mut().zip(PRIORS) {
                *sum += log_density(prior, v);
            }
            if v.abs() < self.limit {
                sums.histogram
                    [(((v + self.limit) / self.bin_width()) as usize).min(self.bins - 1)] += 1;
            }
        }
        sums
    }

    fn pool<'a>(&self, parts: impl Iterator<Item = &'a Sums>) -> Sums {
        let mut sums = Sums {
            histogram: vec![0; self.bins],
            ..Sums::default()
        };
        for part in parts {
            sums.count += part.count;
            sums.squares += part.squares;
            sums.fourth_powers += part.fourth_powers;
            sums.in_tail += part.in_tail;
            sums.log_densities
                .iter_mut()
                .zip(part.log_densities)
                .for_each(|(sum, x)| *sum += x);
            sums.histogram
                .iter_mut()
                .zip(&part.histogram)
                .for_each(|(sum, x)| *sum += x);
        }
        sums
    }

    fn figure(&self, pooled: &[Sums; 3]) -> Figure {
        let centres = |count: usize| {
            (0..count).map(move |bin| self.limit * ((2 * bin + 1) as f64 / count as f64 - 1.0))
        };
        let panels = SCALES.iter().zip(pooled).map(|(title, sums)| {
            let densities = sums
                .histogram
                .iter()
                .map(|&count| f64::from(count) / (sums.count * self.bin_width()));
            let priors = PRIORS.map(|(prior, name, kurtosis)| {
                Series::line(centres(400).map(|v| (v, log_density(prior, v).exp()))).label(format!(
                    "{name} (kurtosis {})",
                    (kurtosis * 10.0).round() / 10.0
                ))
            });
            Panel::new(
                Axis::new("Scaled real part").range(-self.limit, self.limit),
                Axis::new("Probability density").log().range(1e-5, 10.0),
            )
            .with(
                Series::bars(centres(self.bins).zip(densities), self.bin_width())
                    .grey()
                    .label("Speech"),
            )
            .with_all(priors)
            .title(format!("{title}\nKurtosis {:.1}", sums.kurtosis()))
            .aspect(1.0)
        });
        Figure::grid(3, panels).lettered()
    }
}

fn table(rows: &[Row<[Sums; 3]>], pooled: &[Sums; 3]) -> Table {
    let mut columns = vec![Column::new("Coefficients")];
    columns
        .extend(["Pooled", "Median utterance"].map(|title| Column::new(title).group("Kurtosis")));
    columns.push(format!("Beyond ±{TAIL} (%)").into());
    columns.extend(PRIORS.map(|(_, name, _)| Column::new(name).group("Mean log-density (nats)")));
    let mut table = Table::new(columns);
    for (scale, (name, sums)) in SCALES.iter().zip(pooled).enumerate() {
        let kurtoses: Vec<f64> = rows
            .iter()
            .map(|row| row.findings[scale].kurtosis())
            .collect();
        let best = sums.log_densities.into_iter().fold(f64::MIN, f64::max);
        let shape = [
            Cell::text(*name),
            Cell::number(sums.kurtosis(), 1),
            Cell::number(Data::new(kurtoses).median(), 1),
            Cell::number(100.0 * sums.in_tail / sums.count, 2),
        ];
        let fits = sums
            .log_densities
            .map(|sum| Cell::number(sum / sums.count, 3).bold(sum == best));
        table.push_row(shape.into_iter().chain(fits));
    }
    table
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// By the midpoint rule in u = √|v|, which takes away the Gamma density's pole.
    #[test]
    fn each_prior_has_unit_mass_half_a_unit_of_variance_and_its_stated_kurtosis() {
        for (prior, name, kurtosis) in PRIORS {
            let moment = |order| -> f64 {
                let roots = (0..8000).map(|step| (f64::from(step) + 0.5) * 1e-3);
                roots
                    .map(|u| 4e-3 * u * (u * u).powi(order) * log_density(prior, u * u).exp())
                    .sum()
            };
            for (order, expected) in [(0, 1.0), (2, 0.5), (4, kurtosis / 4.0)] {
                assert!(
                    (moment(order) - expected).abs() < 1e-5,
                    "{name}, moment {order}"
                );
            }
        }
    }

    #[test]
    fn gaussian_values_are_recognised() {
        let normal = rand_distr::Normal::new(0.0, 0.5_f64.sqrt()).unwrap();
        let sums = Settings::default().sum(
            ChaCha8Rng::seed_from_u64(0)
                .sample_iter(normal)
                .take(100_000),
        );
        // The standard error of the kurtosis is √(24/n) = 0.015.
        assert!((sums.kurtosis() - 3.0).abs() < 0.06);
        assert!(
            sums.log_densities[1..]
                .iter()
                .all(|&other| other < sums.log_densities[0])
        );
        assert_eq!(sums.histogram.iter().sum::<u32>(), 100_000);
    }
}
