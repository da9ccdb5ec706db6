//! Martin, "Noise power spectral density estimation based on optimal smoothing and minimum statistics",
//! IEEE Transactions on Speech and Audio Processing 9(5), 2001. The numbers are its equations'.
//!
//! ```text
//! αc   ← 0.7·αc + 0.3·max{1/(1 + (ΣP/Σ|Y|² − 1)²), 0.7}                    9, 10
//! α    = max{αmax·αc/(1 + (P/σ² − 1)²), min(0.3, (ΣP/Σσ²)^(−¼))}           11, 12
//! P    ← α·P + (1 − α)·|Y|²
//! 1/Q  = min{var(P)/(2σ⁴), ½}        var is a running one, with β = min(α², 0.8)   20 to 23
//! B(D) = 1 + 2·(D − 1)·(1 − M(D))/(Q − 2·M(D))                             17
//! Bc   = 1 + 2.12·√(the mean 1/Q of all bins)
//! σ²   = the least P·B·Bc of the last D = U·V frames
//! ```
//!
//! Within the sub-window that is under way, B is B(V). To follow rising noise, a sub-window's minimum
//! replaces all earlier ones if it lies inside the sub-window and is not too far above them.
//!
//! The rates and lengths are for the paper's hop of 16 ms. At another hop, α is raised to the ratio of the
//! hops. P then varies in time as it does in the paper, so B stays the same.

use garchkit_simd::{
    Aligned, F32s, Simd, blocks, dispatch, exp, level, ln, load, prelude::*, splat, store,
};

use super::{
    minimum::{Place, SubWindows},
    settling::{Recursion, Settling},
};
use crate::{
    about::About,
    grid::{Grid, NOMINAL_HOP_SECONDS},
    limits::{MAX_RATIO, MIN_POWER, MIN_RATIO},
    parts::{band_mean::BandMean, contract::NoisePart},
    vector::blend,
};

/// `minimum-statistics`.
pub static PART: NoisePart = NoisePart {
    about: About {
        id: "minimum-statistics",
        label: "Minimum statistics",
        citation: "Martin (2001)",
    },
    is_oracle: false,
    build: &|setup| {
        Ok(Settling::boxed(
            setup.grid,
            MinimumStatistics::new(setup.grid),
        ))
    },
};

/// αmax.
const MAX_RETENTION: f32 = 0.96;
/// The floor of α at low SNR.
const MIN_RETENTION: f32 = 0.3;
/// At high SNR, the floor lets P fall to the noise in this time.
const FALL_SECONDS: f32 = 0.064;
const CORRECTION_RETENTION: f32 = 0.7;
const MIN_CORRECTION: f32 = 0.7;
/// The cap on β.
const MAX_MOMENT_RETENTION: f32 = 0.8;
/// The cap on 1/Q: a periodogram has two degrees of freedom.
const MAX_INVERSE_FREEDOM: f32 = 0.5;
/// The factor in Bc.
const SPREAD_WEIGHT: f32 = 2.12;
/// U.
const SUB_WINDOWS: usize = 8;
/// D and V. M is interpolated linearly in the paper's table.
const WINDOW: Span = Span {
    frames: 96.0,
    m: 0.875,
};
const SUB_WINDOW: Span = Span {
    frames: 12.0,
    m: 0.633,
};

/// A length in the paper's frames, and its M.
struct Span {
    frames: f32,
    m: f32,
}

impl Span {
    /// B: the mean of P over its minimum in this span.
    #[inline(always)]
    fn bias<S: Simd>(&self, inverse_freedom: F32s<S>) -> F32s<S> {
        let scale = 2.0 * (self.frames - 1.0) * (1.0 - self.m);
        (inverse_freedom / inverse_freedom.mul_add(-2.0 * self.m, 1.0)).mul_add(scale, 1.0)
    }
}

/// The factor by which noise may rise in a sub-window: the steadier P is, the more.
fn max_rise(mean_inverse_freedom: f32) -> f32 {
    match mean_inverse_freedom {
        ..0.03 => 8.0,
        ..0.05 => 4.0,
        ..0.06 => 2.0,
        _ => 1.2,
    }
}

#[derive(Clone)]
struct MinimumStatistics {
    grid: Grid,
    all_bins: BandMean,
    /// αc.
    correction: f32,
    /// P.
    smoothed: Aligned<f32>,
    /// The running mean of P.
    mean: Aligned<f32>,
    /// √var(P). The variance itself would leave the range of an `f32`.
    deviation: Aligned<f32>,
    /// 1/Q.
    inverse_freedom: Aligned<f32>,
    sub_windows: SubWindows,
    /// The least P·B(D)·Bc of this sub-window.
    candidate: Aligned<f32>,
    /// P·B(V)·Bc in the same frame.
    short_candidate: Aligned<f32>,
    /// 1 where that frame was neither the sub-window's first nor its last.
    is_inside: Aligned<f32>,
    minimum: Aligned<f32>,
    variance: Aligned<f32>,
}

impl MinimumStatistics {
    fn new(grid: Grid) -> Self {
        Self {
            grid,
            all_bins: BandMean::new(grid, 0.0..=f32::INFINITY),
            correction: 1.0,
            smoothed: grid.filled(0.0),
            mean: grid.filled(0.0),
            deviation: grid.filled(0.0),
            inverse_freedom: grid.filled(0.0),
            sub_windows: SubWindows::new(
                grid,
                SUB_WINDOWS,
                SUB_WINDOW.frames * NOMINAL_HOP_SECONDS,
            ),
            candidate: grid.filled(0.0),
            short_candidate: grid.filled(0.0),
            is_inside: grid.filled(0.0),
            minimum: grid.filled(0.0),
            variance: grid.filled(0.0),
        }
    }

    /// Updates P and 1/Q.
    #[inline(always)]
    fn smooth<S: Simd>(&mut self, simd: S, power: &[f32]) {
        let smoothed_level = self.all_bins.of(simd, &self.smoothed);
        let mismatch = smoothed_level / self.all_bins.of(simd, power) - 1.0;
        let target = (1.0 / (1.0 + mismatch * mismatch)).max(MIN_CORRECTION);
        self.correction =
            target + self.grid.retention(CORRECTION_RETENTION) * (self.correction - target);
        let snr = (smoothed_level / self.all_bins.of(simd, &self.variance)).min(MAX_RATIO);
        let least = snr
            .powf(-NOMINAL_HOP_SECONDS / FALL_SECONDS)
            .min(MIN_RETENTION);
        let most = splat(simd, MAX_RETENTION * self.correction);
        let hops = self.grid.hop_seconds / NOMINAL_HOP_SECONDS;
        let max_moment_retention = self.grid.retention(MAX_MOMENT_RETENTION);

        for at in blocks(power.len()) {
            let (variance, last) = (
                load(simd, &self.variance, at),
                load(simd, &self.smoothed, at),
            );
            let inverse_noise = 1.0 / variance;
            let excess = (last * inverse_noise).min(MAX_RATIO) - 1.0;
            let alpha = (most / excess.mul_add(excess, 1.0)).max(least);
            let alpha = if hops == 1.0 {
                alpha
            } else {
                exp(ln(alpha) * hops)
            };
            let smoothed = blend(load(simd, power, at), last, alpha).max(MIN_POWER);
            store(smoothed, &mut self.smoothed, at);

            // The paper's running mean of P² less the squared mean, in a form that does not cancel.
            let (beta, mean) = (
                (alpha * alpha).min(max_moment_retention),
                load(simd, &self.mean, at),
            );
            let surprise = ((smoothed - mean).abs() * inverse_noise).min(MAX_RATIO);
            let deviation = (load(simd, &self.deviation, at) * inverse_noise).min(MAX_RATIO);
            let spread = (beta * (surprise * surprise).mul_add(1.0 - beta, deviation * deviation))
                .max(MIN_RATIO);
            store(blend(smoothed, mean, beta), &mut self.mean, at);
            store(spread.sqrt() * variance, &mut self.deviation, at);
            store(
                (spread * 0.5).min(MAX_INVERSE_FREEDOM),
                &mut self.inverse_freedom,
                at,
            );
        }
    }

    /// Updates the minima, and σ².
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S) {
        let mean_inverse_freedom = self.all_bins.of(simd, &self.inverse_freedom);
        let spread_bias = 1.0 + SPREAD_WEIGHT * mean_inverse_freedom.sqrt();
        let place = self.sub_windows.advance();
        let is_middle = splat(simd, f32::from(place == Place::Middle));
        for at in blocks(self.smoothed.len()) {
            let inverse_freedom = load(simd, &self.inverse_freedom, at);
            let power = load(simd, &self.smoothed, at) * spread_bias;
            let (candidate, best) = (
                power * WINDOW.bias(inverse_freedom),
                load(simd, &self.candidate, at),
            );
            let is_lower = candidate.simd_lt(best);
            let short = is_lower.select(
                power * SUB_WINDOW.bias(inverse_freedom),
                load(simd, &self.short_candidate, at),
            );
            store(candidate.min(best), &mut self.candidate, at);
            store(short, &mut self.short_candidate, at);
            store(
                is_lower.select(is_middle, load(simd, &self.is_inside, at)),
                &mut self.is_inside,
                at,
            );
            if place == Place::Middle {
                let minimum = short.min(load(simd, &self.minimum, at));
                store(minimum, &mut self.minimum, at);
                store(minimum, &mut self.variance, at);
            }
        }
        if place == Place::Last {
            self.end_sub_window(max_rise(mean_inverse_freedom));
        }
    }

    fn end_sub_window(&mut self, max_rise: f32) {
        self.sub_windows.push(&self.candidate, &mut self.minimum);
        self.candidate.fill(f32::INFINITY);
        for (bin, minimum) in self.minimum.iter_mut().enumerate() {
            let local = self.short_candidate[bin];
            if self.is_inside[bin] > 0.0 && *minimum < local && local < max_rise * *minimum {
                *minimum = local;
                self.sub_windows.replace(bin, local);
            }
        }
    }
}

impl Recursion for MinimumStatistics {
    fn start_from(&mut self, variance: &[f32]) {
        self.correction = 1.0;
        self.sub_windows.start_from(variance);
        for values in [
            &mut self.smoothed,
            &mut self.mean,
            &mut self.minimum,
            &mut self.variance,
        ] {
            values.copy_from_slice(variance);
        }
        self.deviation.fill(0.0);
        self.candidate.fill(f32::INFINITY);
    }

    fn step(&mut self, power: &[f32]) {
        dispatch!(level(), simd => {
            self.smooth(simd, power);
            self.search(simd);
        });
    }

    fn variance(&self) -> &[f32] {
        &self.variance
    }
}
