//! The steered recursion over one mixture: a forward pass with the enhancer's own step,
//! and its gradient.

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
    /// The q·λ(t|t) that each frame receives from the previous one.
    carried: Aligned<f32>,
    pub gains: Aligned<f32>,
    carried_gradient: Aligned<f32>,
    controls_gradient: [Aligned<f32>; 5],
}

impl Recursion {
    pub fn new() -> Self {
        Self {
            controls: Controls::new(NETWORK_BINS),
            band_sums: control_bands(NETWORK_BINS).map(|bands| bands.sum()),
            carried: padded((SCORED_FRAMES + 1) * ROW),
            gains: padded(SCORED_FRAMES * ROW),
            carried_gradient: padded(ROW),
            controls_gradient: std::array::from_fn(|_| padded(ROW)),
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

    /// Replaces a frame's `outputs` with their gradient. Frames go from last to first.
    pub fn backward(
        &mut self,
        mixture: &Mixture,
        frame: usize,
        gains_gradient: &[f32],
        outputs: &mut [f32],
    ) {
        if frame + 1 == SCORED_FRAMES {
            self.carried_gradient.fill(0.0);
        }
        self.controls.spread(outputs);
        let mut bands = [0.0; ROW];
        dispatch!(level(), simd => {
            for at in blocks(ROW) {
                self.step_back(simd, mixture, frame, at, load(simd, gains_gradient, frame * ROW + at));
            }
            for (control, range) in CONTROL_RANGES.into_iter().enumerate() {
                self.band_sums[control.min(1)].apply(simd, &self.controls_gradient[control], &mut bands);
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
        gain_gradient: F32s<S>,
    ) {
        let controls = self.controls.at(simd, at);
        let [_, log_noise_factor, log_xi_min, _, weight] = controls;
        let bins = self.step(controls, mixture, frame * ROW + at);

        let gain = load(simd, &self.gains, frame * ROW + at);
        let gain_logit_gradient = gain_gradient * gain * (1.0 - gain);
        let log_carried_gradient = load(simd, &self.carried_gradient, at) * bins.carried;
        let xi_gradient = gain_logit_gradient.mul_add(weight, log_carried_gradient) / bins.xi;
        // ξ = g + g²γ, with g = ξ′/(1 + ξ′) for the predicted ξ′.
        let complement = 1.0 / (bins.predicted_xi + 1.0);
        let g = bins.predicted_xi * complement;
        let predicted_gradient =
            xi_gradient * (g * bins.gamma).mul_add(2.0, 1.0) * complement * complement;
        let log_excess_gradient = predicted_gradient * (bins.predicted_xi - bins.xi_min);
        let log_noise_gradient =
            log_carried_gradient - log_excess_gradient - xi_gradient * g * g * bins.gamma;
        store(
            predicted_gradient * bins.mu * bins.inverse_noise,
            &mut self.carried_gradient,
            at,
        );

        let zero = splat(simd, 0.0);
        let gradients = [
            log_carried_gradient.mul_add(1.0 - bins.presence, gain_logit_gradient),
            log_noise_factor
                .abs()
                .simd_lt(LOG_LIMIT)
                .select(log_noise_gradient, zero),
            log_xi_min
                .abs()
                .simd_lt(LOG_LIMIT)
                .select(predicted_gradient * bins.xi_min, zero),
            log_excess_gradient * (1.0 - bins.mu),
            gain_logit_gradient * ln(bins.xi),
        ];
        for (gradient, of_control) in gradients.into_iter().zip(&mut self.controls_gradient) {
            store(gradient, of_control, at);
        }
    }
}
