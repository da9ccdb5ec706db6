//! The steered recursion over one mixture: forward with the enhancer's own step, and back.

use garchkit_estimators::bands::BandMatrix;
use garchkit_estimators::steered::{
    CONTROL_RANGES, Controls, LOG_LIMIT, NETWORK_BINS, SteeredBins, control_bands, corrected_gain,
    steer,
};
use garchkit_simd::{
    Aligned, F32s, Simd, blocks, dispatch, level, ln, load, padded, prelude::*, splat, store,
};

use crate::{
    data::{Mixture, ROW},
    loss::SCORED_FRAMES,
};

pub struct Recursion {
    controls: Controls,
    /// From the bins back to the fine bands, and to the coarse ones.
    band_sums: [BandMatrix; 2],
    /// What each frame was handed by the one before.
    carried: Aligned<f32>,
    pub gains: Aligned<f32>,
    by_carried: Aligned<f32>,
    by_controls: [Aligned<f32>; 5],
}

impl Recursion {
    pub fn new() -> Self {
        Self {
            controls: Controls::new(NETWORK_BINS),
            band_sums: control_bands(NETWORK_BINS).map(|bands| bands.sum()),
            carried: padded((SCORED_FRAMES + 1) * ROW),
            gains: padded(SCORED_FRAMES * ROW),
            by_carried: padded(ROW),
            by_controls: std::array::from_fn(|_| padded(ROW)),
        }
    }

    #[inline(always)]
    fn step<S: Simd>(
        &self,
        controls: [F32s<S>; 5],
        mixture: &Mixture,
        at: usize,
    ) -> SteeredBins<S> {
        let simd = controls[0].simd;
        let (power, noise) = (
            load(simd, &mixture.noisy_power, at),
            load(simd, &mixture.noise_variance, at),
        );
        steer(controls, power, noise, load(simd, &self.carried, at))
    }

    /// Works out a frame's gains from the network's `outputs` for it. Frames go in order.
    pub fn forward(&mut self, mixture: &Mixture, frame: usize, outputs: &[f32]) {
        self.controls.spread(outputs);
        dispatch!(level(), simd => for at in blocks(ROW) {
            let controls = self.controls.at(simd, at);
            let bins = self.step(controls, mixture, frame * ROW + at);
            store(corrected_gain(controls, bins.xi), &mut self.gains, frame * ROW + at);
            store(bins.carried, &mut self.carried, (frame + 1) * ROW + at);
        });
    }

    /// Replaces a frame's `outputs` with the derivatives by them. Frames go from last to first.
    pub fn backward(
        &mut self,
        mixture: &Mixture,
        frame: usize,
        by_gains: &[f32],
        outputs: &mut [f32],
    ) {
        if frame + 1 == SCORED_FRAMES {
            self.by_carried.fill(0.0);
        }
        self.controls.spread(outputs);
        let mut bands = [0.0; ROW];
        dispatch!(level(), simd => {
            for at in blocks(ROW) {
                self.step_back(simd, mixture, frame, at, load(simd, by_gains, frame * ROW + at));
            }
            for (control, range) in CONTROL_RANGES.into_iter().enumerate() {
                self.band_sums[control.min(1)].apply(simd, &self.by_controls[control], &mut bands);
                outputs[range.clone()].copy_from_slice(&bands[..range.len()]);
            }
        });
    }

    #[inline(always)]
    fn step_back<S: Simd>(
        &mut self,
        simd: S,
        mixture: &Mixture,
        frame: usize,
        at: usize,
        by_gain: F32s<S>,
    ) {
        let controls = self.controls.at(simd, at);
        let [_, log_noise_factor, log_xi_min, _, weight] = controls;
        let bins = self.step(controls, mixture, frame * ROW + at);

        let gain = load(simd, &self.gains, frame * ROW + at);
        let by_gain_logit = by_gain * gain * (1.0 - gain);
        let by_log_carried = load(simd, &self.by_carried, at) * bins.carried;
        let by_xi = by_gain_logit.mul_add(weight, by_log_carried) / bins.xi;
        // ξ = g + g²γ, with g = ξ′/(1 + ξ′) for the predicted ξ′.
        let complement = 1.0 / (bins.predicted_xi + 1.0);
        let g = bins.predicted_xi * complement;
        let by_predicted = by_xi * (g * bins.gamma).mul_add(2.0, 1.0) * complement * complement;
        let by_log_excess = by_predicted * (bins.predicted_xi - bins.xi_min);
        let by_log_noise = by_log_carried - by_log_excess - by_xi * g * g * bins.gamma;
        store(
            by_predicted * bins.mu * bins.inverse_noise,
            &mut self.by_carried,
            at,
        );

        let zero = splat(simd, 0.0);
        let slopes = [
            by_log_carried.mul_add(1.0 - bins.presence, by_gain_logit),
            log_noise_factor
                .abs()
                .simd_lt(LOG_LIMIT)
                .select(by_log_noise, zero),
            log_xi_min
                .abs()
                .simd_lt(LOG_LIMIT)
                .select(by_predicted * bins.xi_min, zero),
            by_log_excess * (1.0 - bins.mu),
            by_gain_logit * ln(bins.xi),
        ];
        for (slope, by_control) in slopes.into_iter().zip(&mut self.by_controls) {
            store(slope, by_control, at);
        }
    }
}
