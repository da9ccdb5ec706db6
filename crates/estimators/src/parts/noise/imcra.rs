//! Improved minima controlled recursive averaging: Cohen, "Noise spectrum estimation in adverse
//! environments", IEEE Transactions on Speech and Audio Processing 11(5), 2003. The numbers are its equations'.
//!
//! ```text
//! S  ← αs·S + (1 − αs)·(the mean |Y|² of three bins)                                 14, 15
//! I  = 1 if |Y|² < γ₀·Bmin·Smin and S < ζ₀·Bmin·Smin, else 0                         18, 21
//! S̃  ← αs·S̃ + (1 − αs)·(the same mean over the bins with I = 1; S̃ if there is none)  26, 27
//! q  = (γ₁ − |Y|²/(Bmin·S̃min))/(γ₁ − 1), within 0 and 1; 0 if S ≥ ζ₀·Bmin·S̃min       28, 29
//! ξ  = max{α·G(t−1)²·γ(t−1) + (1 − α)·max(γ − 1, 0), ξmin}     G is the LSA gain      32, 33
//! p  = 1/(1 + q/(1 − q)·(1 + ξ)·exp(−γξ/(1 + ξ)))                                    7
//! σ² ← σ² + (1 − αd)·(1 − p)·(β·|Y|² − σ²)                                           10 to 12
//! ```
//!
//! Smin and S̃min are minima over about a second. ξ and G are the tracker's own, so its σ² is the same
//! whatever parts it runs with.

use garchkit_simd::{Aligned, Simd, blocks, dispatch, level, load, prelude::*, splat, store};

use super::{
    minimum::{SmoothedMinimum, SubWindows, three_bin_mean},
    settling::{Recursion, Settling},
};
use crate::{
    about::About,
    grid::Grid,
    limits::{MAX_RATIO, MIN_POWER},
    parts::{
        contract::NoisePart, gain::lsa, presence::cohen_berdugo::conditional_presence,
        speech_variance::decision_directed::directed_xi,
    },
    vector::blend,
};

/// `imcra`.
pub static PART: NoisePart = NoisePart {
    about: About {
        id: "imcra",
        label: "IMCRA",
        citation: "Cohen (2003)",
    },
    is_oracle: false,
    build: &|setup| Ok(Settling::boxed(setup.grid, Imcra::new(setup.grid))),
};

// The paper's hop is 8 ms, so its rates are squared to make those of 16 ms.
/// αs.
const POWER_RETENTION: f32 = 0.9 * 0.9;
/// αd.
const NOISE_RETENTION: f32 = 0.85 * 0.85;
/// α, as in the author's program.
const DECISION_WEIGHT: f32 = 0.95 * 0.95;
/// ξmin, as in the author's program: −18 dB.
const XI_MIN: f32 = 0.015_848_932;
/// U.
const SUB_WINDOWS: usize = 8;
/// V, which is 15 of the paper's frames.
const SUB_WINDOW_SECONDS: f32 = 0.12;
/// Bmin, the noise variance over the minimum of S.
const MINIMUM_BIAS: f32 = 1.66;
/// γ₀.
const ROUGH_POWER_LIMIT: f32 = 4.6;
/// γ₁.
const POWER_LIMIT: f32 = 3.0;
/// ζ₀.
const SMOOTHED_LIMIT: f32 = 1.67;
/// β. The average leaves out the noise's own peaks, and this makes up for them.
const AVERAGE_BIAS: f32 = 1.47;

#[derive(Clone)]
struct Imcra {
    bins: usize,
    decision_weight: f32,
    noise_step: f32,
    /// S and Smin.
    all_power: SmoothedMinimum,
    /// S̃ and S̃min.
    quiet_power: SmoothedMinimum,
    /// I.
    is_quiet: Aligned<f32>,
    /// I·|Y|².
    power_if_quiet: Aligned<f32>,
    /// q.
    absence: Aligned<f32>,
    gamma: Aligned<f32>,
    xi: Aligned<f32>,
    /// G²·γ.
    last_snr: Aligned<f32>,
    variance: Aligned<f32>,
}

impl Imcra {
    fn new(grid: Grid) -> Self {
        let window = SubWindows::new(grid, SUB_WINDOWS, SUB_WINDOW_SECONDS);
        let power = SmoothedMinimum::new(grid, grid.retention(POWER_RETENTION), window);
        Self {
            bins: grid.bins,
            decision_weight: grid.retention(DECISION_WEIGHT),
            noise_step: 1.0 - grid.retention(NOISE_RETENTION),
            all_power: power.clone(),
            quiet_power: power,
            is_quiet: grid.filled(0.0),
            power_if_quiet: grid.filled(0.0),
            absence: grid.filled(0.0),
            gamma: grid.filled(0.0),
            xi: grid.filled(0.0),
            last_snr: grid.filled(0.0),
            variance: grid.filled(0.0),
        }
    }

    /// The first smoothing and minimum, which give the rough decision I.
    #[inline(always)]
    fn find_quiet_bins<S: Simd>(&mut self, simd: S, power: &[f32]) {
        for at in blocks(power.len()) {
            let [smoothed, minimum] = self.all_power.hear(three_bin_mean(simd, power, at), at);
            let power = load(simd, power, at);
            let is_quiet = power.simd_lt(minimum * (ROUGH_POWER_LIMIT * MINIMUM_BIAS))
                & smoothed.simd_lt(minimum * (SMOOTHED_LIMIT * MINIMUM_BIAS));
            let is_quiet = is_quiet.select(splat(simd, 1.0), splat(simd, 0.0));
            store(is_quiet, &mut self.is_quiet, at);
            store(is_quiet * power, &mut self.power_if_quiet, at);
        }
        // The last bin is its own upper neighbour.
        for values in [&mut self.is_quiet, &mut self.power_if_quiet] {
            let last = values[self.bins - 1];
            values[self.bins..].fill(last);
        }
    }

    /// The second smoothing and minimum, which give q.
    #[inline(always)]
    fn judge_absence<S: Simd>(&mut self, simd: S, power: &[f32]) {
        for at in blocks(power.len()) {
            let weight = three_bin_mean(simd, &self.is_quiet, at);
            let quiet_mean = three_bin_mean(simd, &self.power_if_quiet, at) / weight;
            let held = load(simd, &self.quiet_power.smoothed, at);
            let [_, minimum] = self
                .quiet_power
                .hear(weight.simd_gt(0.0).select(quiet_mean, held), at);
            let rough_noise = minimum * MINIMUM_BIAS;
            let absence =
                (POWER_LIMIT - load(simd, power, at) / rough_noise) * (1.0 / (POWER_LIMIT - 1.0));
            let may_be_absent =
                load(simd, &self.all_power.smoothed, at).simd_lt(rough_noise * SMOOTHED_LIMIT);
            let absence = may_be_absent.select(absence.max(0.0).min(1.0), splat(simd, 0.0));
            store(absence, &mut self.absence, at);
        }
    }

    /// Several short loops overlap their iterations better than one long one does.
    #[inline(always)]
    fn average<S: Simd>(&mut self, simd: S, power: &[f32]) {
        let (len, gain) = (power.len(), &*lsa::GAIN);
        let (gammas, xis) = (&mut self.gamma[..len], &mut self.xi[..len]);
        let (last_snrs, variances) = (&mut self.last_snr[..len], &mut self.variance[..len]);
        for at in blocks(len) {
            let gamma = (load(simd, power, at) / load(simd, variances, at)).min(MAX_RATIO);
            let xi = directed_xi(
                self.decision_weight,
                load(simd, last_snrs, at),
                gamma.max(1.0),
            );
            store(gamma, gammas, at);
            store(xi.max(XI_MIN), xis, at);
        }
        for at in blocks(len) {
            let gamma = load(simd, gammas, at);
            let gain = gain.at(load(simd, xis, at), gamma);
            store(gain * gain * gamma, last_snrs, at);
        }
        let absence = &self.absence[..len];
        for at in blocks(len) {
            let presence = conditional_presence(
                load(simd, absence, at),
                load(simd, xis, at),
                load(simd, gammas, at),
            );
            let step = (1.0 - presence) * self.noise_step;
            let variance = blend(
                load(simd, variances, at),
                load(simd, power, at) * AVERAGE_BIAS,
                step,
            );
            store(variance.max(MIN_POWER), variances, at);
        }
    }
}

impl Recursion for Imcra {
    fn start_from(&mut self, variance: &[f32]) {
        self.all_power.start_from(variance);
        self.quiet_power.start_from(variance);
        self.last_snr.fill(0.0);
        self.variance.copy_from_slice(variance);
    }

    fn step(&mut self, power: &[f32]) {
        dispatch!(level(), simd => {
            self.find_quiet_bins(simd, power);
            self.judge_absence(simd, power);
            self.average(simd, power);
        });
        self.all_power.end_frame();
        self.quiet_power.end_frame();
    }

    fn variance(&self) -> &[f32] {
        &self.variance
    }
}
