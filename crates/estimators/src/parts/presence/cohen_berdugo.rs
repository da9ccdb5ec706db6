//! Cohen and Berdugo, "Speech enhancement for non-stationary noise environments", Signal Processing
//! 81(11), 2001, section 4. Speech is likely where ξ has lately been high in the bin, in the band around it,
//! and in the whole frame. The numbers are the paper's equations'.
//!
//! ```text
//! ζ    ← β·ζ + (1 − β)·ξ                                                           23
//! P(z) = log(z/ζmin)/log(ζmax/ζmin), within 0 and 1                                25
//! q    = min{1 − P(ζlocal)·P(ζglobal)·Pframe, qmax}                                28
//! p    = 1/(1 + q/(1 − q)·(1 + ξ)·exp(−γξ/(1 + ξ)))                                9
//! ```
//!
//! ζlocal and ζglobal are means of ζ under Hann windows (24), and ζframe is its mean over the frame (26).
//! Pframe is 0 if ζframe ≤ ζmin. Otherwise it is 1 while ζframe rises, and P(ζframe/ζpeak) while it falls,
//! where ζpeak is the value at which it last rose, held between 0 and 10 dB.
//!
//! ζ takes this frame's ξ, as in Cohen's own program.

use std::{f32::consts::PI, ops::RangeInclusive};

use garchkit_simd::{
    Aligned, F32s, LANES, Simd, blocks, dispatch, exp, level, ln, load, padded, prelude::*, splat,
    store,
};

use crate::{
    about::About,
    frame::Frame,
    grid::Grid,
    limits::MIN_RATIO,
    parts::{
        band_mean::BandMean,
        contract::{Presence, PresencePart},
        equations::wiener_gain,
        estimates::Estimates,
    },
    settings::Setting,
    vector::blend,
};

/// `cohen-berdugo`.
pub static PART: PresencePart = PresencePart {
    about: About {
        id: "cohen-berdugo",
        label: "Cohen–Berdugo presence",
        citation: "Cohen and Berdugo (2001)",
    },
    is_oracle: false,
    settings: &[Setting::GainFloor],
    coefficients: &[],
    tuned_floor: None,
    build: &|setup| Ok(Box::new(CohenBerdugo::new(setup.grid))),
};

/// β. The paper's hop is 8 ms, so its rate is squared to make that of 16 ms.
const RETENTION: f32 = 0.7 * 0.7;
/// ζmin, −10 dB.
const ZETA_MIN: f32 = 0.1;
/// ζmax, −5 dB.
const ZETA_MAX: f32 = 0.316_227_76;
/// The bounds of ζpeak.
const PEAK_RANGE: RangeInclusive<f32> = 1.0..=10.0;
/// qmax.
const MAX_ABSENCE: f32 = 0.95;
/// How far from its centre each window falls to zero. They span 3 and 31 of the paper's bins.
const LOCAL_REACH_HZ: f32 = 62.5;
const GLOBAL_REACH_HZ: f32 = 500.0;
/// The band of ζframe. It ends where the paper's audio does, whatever the sample rate.
const FRAME_BAND_HZ: RangeInclusive<f32> = 50.0..=8_000.0;

/// Equation 9: the probability of speech given Y, from the a priori probability q of its `absence`.
#[inline(always)]
pub fn conditional_presence<S: Simd>(absence: F32s<S>, xi: F32s<S>, gamma: F32s<S>) -> F32s<S> {
    let (prior, inverse_likelihood) = (1.0 - absence, (xi + 1.0) * exp(-wiener_gain(xi) * gamma));
    prior / absence.mul_add(inverse_likelihood, prior)
}

/// P, of equation 25.
#[inline(always)]
fn speech_likelihood<S: Simd>(zeta: F32s<S>) -> F32s<S> {
    let scale = 1.0 / (ZETA_MAX / ZETA_MIN).ln();
    (ln(zeta * (1.0 / ZETA_MIN)) * scale).max(0.0).min(1.0)
}

/// Weights that sum to 1, for an odd number of bins.
#[derive(Clone)]
struct HannWindow(Vec<f32>);

impl HannWindow {
    fn new(grid: Grid, reach_hz: f32) -> Self {
        let reach_bins = reach_hz / grid.bin_hz;
        let side = reach_bins.ceil() as i32 - 1;
        let weights = (-side..=side).map(|bin| 1.0 + (PI * bin as f32 / reach_bins).cos());
        let sum: f32 = weights.clone().sum();
        Self(weights.map(|weight| weight / sum).collect())
    }

    /// The bins on each side of the centre.
    fn side(&self) -> usize {
        self.0.len() / 2
    }

    /// The means around the sixteen values from `at`.
    #[inline(always)]
    fn mean<S: Simd>(&self, simd: S, values: &[f32], at: usize) -> F32s<S> {
        let side = self.side();
        let values = &values[at - side..at + side + LANES];
        let mut sum = load(simd, values, side) * self.0[side];
        let pairs = values.windows(LANES).zip(values.windows(LANES).rev());
        for (&weight, (below, above)) in self.0[..side].iter().zip(pairs) {
            sum = (load(simd, below, 0) + load(simd, above, 0)).mul_add(weight, sum);
        }
        sum
    }
}

#[derive(Clone)]
struct CohenBerdugo {
    bins: usize,
    retention: f32,
    local: HannWindow,
    global: HannWindow,
    frame_band: BandMean,
    /// The room for the windows on each side of `zeta`, in which its edges repeat.
    margin: usize,
    zeta: Aligned<f32>,
    frame_zeta: f32,
    peak_zeta: f32,
}

impl CohenBerdugo {
    fn new(grid: Grid) -> Self {
        let global = HannWindow::new(grid, GLOBAL_REACH_HZ);
        let margin = global.side().next_multiple_of(LANES);
        Self {
            bins: grid.bins,
            retention: grid.retention(RETENTION),
            local: HannWindow::new(grid, LOCAL_REACH_HZ),
            global,
            frame_band: BandMean::new(grid, FRAME_BAND_HZ),
            margin,
            zeta: padded(grid.bins + 2 * margin),
            frame_zeta: 0.0,
            peak_zeta: *PEAK_RANGE.start(),
        }
    }

    /// Updates ζ, and returns Pframe.
    #[inline(always)]
    fn follow_xi<S: Simd>(&mut self, simd: S, xi: &[f32]) -> f32 {
        let zeta = &mut self.zeta[self.margin..][..xi.len()];
        for at in blocks(xi.len()) {
            let mean = blend(load(simd, xi, at), load(simd, zeta, at), self.retention);
            store(mean.max(MIN_RATIO), zeta, at);
        }
        let last_frame_zeta =
            std::mem::replace(&mut self.frame_zeta, self.frame_band.of(simd, zeta));
        let (lowest, highest) = (zeta[0], zeta[self.bins - 1]);
        self.zeta[..self.margin].fill(lowest);
        self.zeta[self.margin + self.bins..].fill(highest);

        if self.frame_zeta <= ZETA_MIN {
            0.0
        } else if self.frame_zeta > last_frame_zeta {
            self.peak_zeta = self
                .frame_zeta
                .clamp(*PEAK_RANGE.start(), *PEAK_RANGE.end());
            1.0
        } else {
            speech_likelihood(splat(simd, self.frame_zeta / self.peak_zeta))[0]
        }
    }

    /// Writes q. Two short loops overlap their iterations better than one long one does.
    #[inline(always)]
    fn judge_absence<S: Simd>(&self, simd: S, in_frame: f32, absence: &mut [f32]) {
        if in_frame == 0.0 {
            return absence.fill(MAX_ABSENCE);
        }
        let (zeta, margin) = (&self.zeta[..], self.margin);
        for at in blocks(absence.len()) {
            store(self.global.mean(simd, zeta, margin + at), absence, at);
        }
        for at in blocks(absence.len()) {
            let locally = speech_likelihood(self.local.mean(simd, zeta, margin + at));
            let globally = speech_likelihood(load(simd, absence, at));
            store(
                (1.0 - locally * globally * in_frame).min(MAX_ABSENCE),
                absence,
                at,
            );
        }
    }

    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, xi: &[f32], gamma: &[f32], presence: &mut [f32]) {
        let in_frame = self.follow_xi(simd, xi);
        self.judge_absence(simd, in_frame, presence);
        for at in blocks(xi.len()) {
            let absence = load(simd, presence, at);
            store(
                conditional_presence(absence, load(simd, xi, at), load(simd, gamma, at)),
                presence,
                at,
            );
        }
    }
}

impl Presence for CohenBerdugo {
    fn estimate(&mut self, _: &Frame, estimates: &mut Estimates) {
        let Estimates {
            xi,
            gamma,
            presence,
            ..
        } = estimates;
        dispatch!(level(), simd => self.weigh(simd, xi, gamma, presence));
    }

    fn reset(&mut self) {
        self.zeta.fill(0.0);
        (self.frame_zeta, self.peak_zeta) = (0.0, *PEAK_RANGE.start());
    }
}
