//! Minima controlled recursive averaging: Cohen and Berdugo, "Noise estimation by minima controlled
//! recursive averaging for robust speech enhancement", IEEE Signal Processing Letters 9(1), 2002.
//!
//! ```text
//! S  ← αs·S + (1 − αs)·(the mean |Y|² of three bins)
//! I  = 1 if S > δ·Smin, else 0           Smin is the least S of the last 1 to 2 s
//! p  ← αp·p + (1 − αp)·I
//! σ² ← σ² + (1 − αd)·(1 − p)·(|Y|² − σ²)
//! ```
//!
//! p lags, so a little of every onset enters σ². Lest one wild sample spoil σ² for many seconds, the last
//! line takes |Y|² as at most 60 dB above Smin. That limit is not in the paper.

use garchkit_simd::{Aligned, Simd, blocks, dispatch, level, load, prelude::*, splat, store};

use super::{
    minimum::{SmoothedMinimum, SubWindows, three_bin_mean},
    settling::{Recursion, Settling},
};
use crate::{
    about::About,
    grid::Grid,
    limits::{MIN_POWER, MIN_RATIO},
    parts::contract::NoisePart,
    vector::blend,
};

/// `mcra`.
pub static PART: NoisePart = NoisePart {
    about: About {
        id: "mcra",
        label: "MCRA",
        citation: "Cohen and Berdugo (2002)",
    },
    is_oracle: false,
    build: &|setup| Ok(Settling::boxed(setup.grid, Mcra::new(setup.grid))),
};

// The paper's hop is 8 ms, so its rates are squared to make those of 16 ms.
/// αs.
const POWER_RETENTION: f32 = 0.8 * 0.8;
/// αp.
const PRESENCE_RETENTION: f32 = 0.2 * 0.2;
/// αd.
const NOISE_RETENTION: f32 = 0.95 * 0.95;
/// δ.
const SPEECH_OVER_MINIMUM: f32 = 5.0;
/// L, which is 125 of the paper's frames.
const WINDOW_SECONDS: f32 = 1.0;
const MAX_POWER_OVER_MINIMUM: f32 = 1e6;

#[derive(Clone)]
struct Mcra {
    presence_retention: f32,
    noise_step: f32,
    power: SmoothedMinimum,
    presence: Aligned<f32>,
    variance: Aligned<f32>,
}

impl Mcra {
    fn new(grid: Grid) -> Self {
        let window = SubWindows::new(grid, 1, WINDOW_SECONDS);
        Self {
            presence_retention: grid.retention(PRESENCE_RETENTION),
            noise_step: 1.0 - grid.retention(NOISE_RETENTION),
            power: SmoothedMinimum::new(grid, grid.retention(POWER_RETENTION), window),
            presence: grid.filled(0.0),
            variance: grid.filled(0.0),
        }
    }

    #[inline(always)]
    fn average<S: Simd>(&mut self, simd: S, power: &[f32]) {
        // Were it zero, p would decay into denormal numbers.
        let (speech, no_speech) = (splat(simd, 1.0), splat(simd, MIN_RATIO));
        for at in blocks(power.len()) {
            let [smoothed, minimum] = self.power.hear(three_bin_mean(simd, power, at), at);
            let indicator = smoothed
                .simd_gt(minimum * SPEECH_OVER_MINIMUM)
                .select(speech, no_speech);
            let presence = blend(
                load(simd, &self.presence, at),
                indicator,
                1.0 - self.presence_retention,
            );
            let step = (1.0 - presence) * self.noise_step;
            let power = load(simd, power, at).min(minimum * MAX_POWER_OVER_MINIMUM);
            let variance = blend(load(simd, &self.variance, at), power, step);
            store(presence, &mut self.presence, at);
            store(variance.max(MIN_POWER), &mut self.variance, at);
        }
    }
}

impl Recursion for Mcra {
    fn start_from(&mut self, variance: &[f32]) {
        self.power.start_from(variance);
        self.presence.fill(0.0);
        self.variance.copy_from_slice(variance);
    }

    fn step(&mut self, power: &[f32]) {
        dispatch!(level(), simd => self.average(simd, power));
        self.power.end_frame();
    }

    fn variance(&self) -> &[f32] {
        &self.variance
    }
}
