//! Keeps a panned source in its place when each channel is cleaned by itself.
//!
//! The channel in which a source is weaker loses more of it, so the source would drift to the other
//! side. What was lost is given back from the estimate of a cleaner channel r. With ⟨·,·⟩ a running
//! mean of the product of two spectra, channel c holds h = ⟨Y_c, X̂_r⟩/⟨Y_r, X̂_r⟩ times the speech of
//! r in the input, and ĥ = ⟨X̂_c, X̂_r⟩/⟨X̂_r, X̂_r⟩ times it in the output. So (h − ĥ)·X̂_r is added to
//! X̂_c. Only estimates that are coherent are joined, so separate talkers stay apart.

use std::ops::Range;

use garchkit_simd::{LANES, Simd, blocks, dispatch, level, load, prelude::*, splat};
use garchkit_stft::Complex32;
use ndarray::Array2;

use crate::grid::Grid;

/// The time constant of the running means: about a syllable, so that they follow a change of talker.
const MEMORY_SECONDS: f64 = 0.25;
/// The squared correlation of two estimates, from where they start to count as one source to where
/// they fully do.
const COHERENCE: Range<f64> = 0.2..0.5;
/// 1 − ĥ/h, from where a loss starts to be given back to where it fully is. A smaller one hardly
/// moves the source, and is not worth the errors of the other estimate.
const RELATIVE_LOSS: Range<f64> = 0.05..0.15;
/// Smaller means count as zero, so that none decays into the denormal numbers.
const LEAST_MEAN: f64 = 1e-60;

#[derive(Clone)]
pub struct Panning {
    bins: usize,
    retention: f64,
    /// ⟨Y_c, Y_c⟩.
    input_powers: Vec<f64>,
    /// ⟨Y_c, X̂_r⟩ at [c, r].
    input_products: Array2<f64>,
    /// ⟨X̂_c, X̂_r⟩ at [c, r].
    output_products: Array2<f64>,
}

impl Panning {
    pub fn new(channels: usize, grid: Grid) -> Self {
        Self {
            bins: grid.bins,
            retention: (-f64::from(grid.hop_seconds) / MEMORY_SECONDS).exp(),
            input_powers: vec![0.0; channels],
            input_products: Array2::zeros((channels, channels)),
            output_products: Array2::zeros((channels, channels)),
        }
    }

    pub fn reset(&mut self) {
        self.input_powers.fill(0.0);
        self.input_products.fill(0.0);
        self.output_products.fill(0.0);
    }

    /// Corrects the `speech` of one frame. Both arguments hold the spectrum of each channel.
    pub fn restore(&mut self, noisy: &[Complex32], speech: &mut [Complex32]) {
        dispatch!(level(), simd => self.measure(simd, noisy, speech));
        for c in 0..self.input_powers.len() {
            let Some((r, share)) = self.lost_share(c) else {
                continue;
            };
            let spectra = [c, r].map(|channel| channel * self.bins..(channel + 1) * self.bins);
            let Ok([estimate, cleaner]) = speech.get_disjoint_mut(spectra) else {
                continue;
            };
            // A digitally silent frame stays so.
            if estimate.iter().any(|bin| *bin != Complex32::ZERO) {
                for (estimate, source) in estimate.iter_mut().zip(&*cleaner) {
                    *estimate += source * share;
                }
            }
        }
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, noisy: &[Complex32], speech: &[Complex32]) {
        let update = |mean: &mut f64, product: f32| {
            let sum = self.retention * *mean + f64::from(product);
            *mean = if sum.is_finite() && sum.abs() > LEAST_MEAN {
                sum
            } else {
                0.0
            };
        };
        let estimates = speech.chunks_exact(self.bins);
        for (c, (noisy, estimate)) in noisy
            .chunks_exact(self.bins)
            .zip(estimates.clone())
            .enumerate()
        {
            update(&mut self.input_powers[c], product(simd, noisy, noisy));
            for (r, other) in estimates.clone().enumerate() {
                update(
                    &mut self.input_products[[c, r]],
                    product(simd, noisy, other),
                );
                update(
                    &mut self.output_products[[c, r]],
                    product(simd, estimate, other),
                );
            }
        }
    }

    /// The cleaner channel that is most coherent with channel `c`, and the share of it that `c` lost.
    fn lost_share(&self, c: usize) -> Option<(usize, f32)> {
        let (input, output) = (&self.input_products, &self.output_products);
        let kept = |channel: usize| input[[channel, channel]] / self.input_powers[channel];
        let coherence = |r: usize| output[[c, r]].powi(2) / (output[[c, c]] * output[[r, r]]);
        let r = (0..self.input_powers.len())
            .filter(|&r| kept(r) > kept(c) && coherence(r) > COHERENCE.start)
            .max_by(|&one, &other| coherence(one).total_cmp(&coherence(other)))?;
        let held = input[[c, r]] / input[[r, r]];
        let lost = held - output[[c, r]] / output[[r, r]];
        let share = lost * ramp(lost / held, RELATIVE_LOSS) * ramp(coherence(r), COHERENCE);
        Some((r, share as f32)).filter(|(_, share)| share.is_normal())
    }
}

/// Rises from 0 to 1 over `range`.
fn ramp(value: f64, range: Range<f64>) -> f64 {
    ((value - range.start) / (range.end - range.start)).clamp(0.0, 1.0)
}

/// Re Σ a·b*.
#[inline(always)]
fn product<S: Simd>(simd: S, a: &[Complex32], b: &[Complex32]) -> f32 {
    let (a, b): (&[f32], &[f32]) = (bytemuck::cast_slice(a), bytemuck::cast_slice(b));
    let mut sum = splat(simd, 0.0);
    for at in blocks(a.len()) {
        sum = load(simd, a, at).mul_add(load(simd, b, at), sum);
    }
    let rest = a.len() / LANES * LANES;
    let rest = a[rest..].iter().zip(&b[rest..]);
    sum.reduce_sum() + rest.map(|(a, b)| a * b).sum::<f32>()
}
