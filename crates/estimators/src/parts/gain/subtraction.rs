//! Power spectral subtraction with over-subtraction and a spectral floor: Berouti, Schwartz and
//! Makhoul (1979).
//!
//! ```text
//! |X̂|² = max{|Y|² − α·σ², β·σ²},  so  G = √(max{γ − α, β}/γ)
//! α = 4 − 3·SNR/20,  with the frame's SNR = 10·log₁₀(Σ|Y|²/Σσ²) held within −5 to 20 dB
//! ```
//!
//! It takes no ξ.

use garchkit_garch_parameters::Likelihood;
use garchkit_simd::{LANES, Simd, blocks, dispatch, level, load, prelude::*, splat, store};

use crate::{
    about::About,
    frame::Frame,
    limits::MIN_RATIO,
    parts::{
        contract::{Averaging, Gain, GainPart},
        estimates::Estimates,
    },
};

/// α at an SNR of 0 dB.
const OVER_SUBTRACTION_AT_0_DB: f32 = 4.0;
/// Below this SNR α rises no further.
const LEAST_SNR_DB: f32 = -5.0;
/// From this SNR on, α is 1.
const MOST_SNR_DB: f32 = 20.0;
/// β.
const SPECTRAL_FLOOR: f32 = 0.01;

/// `subtraction`.
pub static PART: GainPart = GainPart {
    about: About {
        id: "subtraction",
        label: "Spectral subtraction",
        citation: "Berouti, Schwartz and Makhoul (1979)",
    },
    likelihood: Likelihood::Gaussian,
    averaging: Averaging::Linear,
    takes_xi: false,
    settings: &[],
    build: &|setup| {
        Ok(Box::new(Subtraction {
            bins: setup.grid.bins,
        }))
    },
};

#[derive(Clone)]
struct Subtraction {
    bins: usize,
}

impl Gain for Subtraction {
    fn estimate(&self, frame: &Frame, estimates: &mut Estimates) {
        let Estimates {
            noise,
            gamma,
            gains: [gains, _],
            ..
        } = estimates;
        dispatch!(level(), simd => {
            let snr = total(simd, &frame.power[..self.bins]) / total(simd, &noise[..self.bins]);
            let alpha = over_subtraction(10.0 * snr.log10());
            for at in blocks(gamma.len()) {
                let gamma = load(simd, gamma, at).max(MIN_RATIO);
                store(((gamma - alpha).max(SPECTRAL_FLOOR) / gamma).sqrt(), gains, at);
            }
        });
    }
}

/// α.
fn over_subtraction(snr_db: f32) -> f32 {
    let slope = (OVER_SUBTRACTION_AT_0_DB - 1.0) / MOST_SNR_DB;
    OVER_SUBTRACTION_AT_0_DB - slope * snr_db.clamp(LEAST_SNR_DB, MOST_SNR_DB)
}

#[inline(always)]
fn total<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let mut sums = splat(simd, 0.0);
    for at in blocks(values.len()) {
        sums += load(simd, values, at);
    }
    sums.reduce_sum() + values.as_chunks::<LANES>().1.iter().sum::<f32>()
}
