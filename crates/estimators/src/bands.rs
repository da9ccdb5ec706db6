//! Triangular frequency bands: from bins to bands, and back.

use garchkit_simd::{Aligned, LANES, Simd, aligned, load, prelude::*, splat, store};

/// Overlapping triangles that sum to one at every bin.
pub struct Bands {
    count: usize,
    /// (band, bin, weight).
    entries: Vec<(usize, usize, f32)>,
    bins: usize,
}

impl Bands {
    /// Triangles over `bins` bins that peak at `centres`, which rise and are at least a bin apart.
    /// Bins past the last centre belong to the last band.
    pub fn new(centres: &[f32], bins: usize) -> Self {
        let mut entries = Vec::with_capacity(2 * bins);
        for bin in 0..bins {
            let band = centres
                .partition_point(|&centre| centre <= bin as f32)
                .max(1)
                - 1;
            let upper_share = centres.get(band + 1).map_or(0.0, |next| {
                ((bin as f32 - centres[band]) / (next - centres[band])).max(0.0)
            });
            entries.push((band, bin, 1.0 - upper_share));
            if upper_share > 0.0 {
                entries.push((band + 1, bin, upper_share));
            }
        }
        Self {
            count: centres.len(),
            entries,
            bins,
        }
    }

    /// Interpolates a value for each band to the bins.
    pub fn spread(&self) -> BandMatrix {
        BandMatrix::new(
            self.bins,
            self.entries
                .iter()
                .map(|&(band, bin, weight)| (bin, band, weight)),
        )
    }

    /// The weighted sum of each band's bins: the transpose of [`Bands::spread`].
    pub fn sum(&self) -> BandMatrix {
        BandMatrix::new(self.count, self.entries.iter().copied())
    }

    /// The weighted mean of each band's bins.
    pub fn mean(&self) -> BandMatrix {
        let mut widths = vec![0.0; self.count];
        for &(band, _, weight) in &self.entries {
            widths[band] += weight;
        }
        let entries = self
            .entries
            .iter()
            .map(|&(band, bin, weight)| (band, bin, weight / widths[band]));
        BandMatrix::new(self.count, entries)
    }
}

/// A matrix whose entries lie near its diagonal. Each block of sixteen rows keeps only the run of
/// columns that it uses, so a product needs no gather.
#[derive(Clone)]
pub struct BandMatrix {
    columns: Vec<std::ops::Range<usize>>,
    weights: Aligned<f32>,
}

impl BandMatrix {
    /// The matrix with these (row, column, weight) entries.
    pub fn new(rows: usize, entries: impl Iterator<Item = (usize, usize, f32)> + Clone) -> Self {
        let mut columns = vec![0..0; rows.div_ceil(LANES)];
        for (row, column, _) in entries.clone() {
            let run = &mut columns[row / LANES];
            let start = if run.end == 0 {
                column
            } else {
                run.start.min(column)
            };
            *run = start..run.end.max(column + 1);
        }
        let mut offsets = vec![0];
        for run in &columns {
            offsets.push(offsets[offsets.len() - 1] + run.len() * LANES);
        }
        let mut weights = aligned(std::iter::repeat_n(0.0, offsets[columns.len()]));
        for (row, column, weight) in entries {
            let block = row / LANES;
            weights[offsets[block] + (column - columns[block].start) * LANES + row % LANES] +=
                weight;
        }
        Self { columns, weights }
    }

    /// Writes the product with `input` to `output`, which is padded to whole vectors.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &[f32], output: &mut [f32]) {
        self.apply_each::<S, 1, 4>(simd, [input], [output]);
    }

    /// As [`BandMatrix::apply`], for `N` inputs in one pass over the weights. Each has `SUMS`
    /// partial sums: four in all hide the latency of the additions.
    #[inline(always)]
    pub fn apply_each<S: Simd, const N: usize, const SUMS: usize>(
        &self,
        simd: S,
        inputs: [&[f32]; N],
        mut outputs: [&mut [f32]; N],
    ) {
        let mut weights = self.weights.as_chunks::<LANES>().0;
        for (block, run) in self.columns.iter().enumerate() {
            let ours;
            (ours, weights) = weights.split_at(run.len());
            let mut values = inputs;
            for values in &mut values {
                *values = &values[run.start..][..ours.len()];
            }
            let (mut sums, whole) = ([[splat(simd, 0.0); SUMS]; N], ours.len() / SUMS * SUMS);
            for first in (0..whole).step_by(SUMS) {
                for (sums, values) in sums.iter_mut().zip(values) {
                    let terms = ours[first..][..SUMS].iter().zip(&values[first..][..SUMS]);
                    for (sum, (weights, &value)) in sums.iter_mut().zip(terms) {
                        *sum = load(simd, weights, 0).mul_add(value, *sum);
                    }
                }
            }
            for ((sums, values), output) in sums.iter().zip(values).zip(&mut outputs) {
                let mut total = sums[0];
                for (weights, &value) in ours[whole..].iter().zip(&values[whole..]) {
                    total = load(simd, weights, 0).mul_add(value, total);
                }
                for &sum in &sums[1..] {
                    total += sum;
                }
                store(total, output, block * LANES);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use garchkit_simd::{dispatch, level, padded};

    use super::*;

    #[test]
    fn spreading_interpolates_and_means_keep_constants() {
        let centres: Vec<f32> = (0..20).map(|band| 2.5 * band as f32).collect();
        let bands = Bands::new(&centres, 52);
        let (mut bins, mut means) = (padded(52), padded(20));
        dispatch!(level(), simd => {
            bands.spread().apply(simd, &centres, &mut bins);
            bands.mean().apply(simd, &[3.0; 52], &mut means);
        });
        assert!((0..52).all(|bin| (bins[bin] - (bin as f32).min(47.5)).abs() < 1e-5));
        assert!(means[..20].iter().all(|mean| (mean - 3.0).abs() < 1e-5));
    }
}
