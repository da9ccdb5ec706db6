//! The probability of speech in each bin, by a logistic model that is tuned with the speech variance
//! estimator. Its logit is a weighted sum of:
//!
//! - the log SNR of the bin's band and of the frame, and their running means;
//! - the bin's ln ξ, its last presence, and the log SNR of its two neighbours.

use garchkit_simd::{
    Aligned, Simd, blocks, dispatch, level, load, prelude::*, sigmoid, splat, store,
};

use crate::{
    about::About,
    frame::Frame,
    parts::{
        band_snr::BandSnr,
        contract::{Presence, PresencePart, Setup},
        estimates::Estimates,
    },
    recipe::{Coefficient, Scale},
    vector::{blend, neighbour_mean, rough_ln},
};

const BAND_RETENTION: Coefficient = Coefficient::new("band_retention", Scale::Retention, 2.2);
const FRAME_RETENTION: Coefficient = Coefficient::new("frame_retention", Scale::Retention, 2.2);
const BIAS: Coefficient = Coefficient::new("presence_bias", Scale::Linear, -1.7);
const ON_BAND_SNR: Coefficient = Coefficient::new("on_band_snr", Scale::Linear, 0.3);
const ON_MEAN_BAND_SNR: Coefficient = Coefficient::new("on_mean_band_snr", Scale::Linear, 0.7);
const ON_FRAME_SNR: Coefficient = Coefficient::new("on_frame_snr", Scale::Linear, 0.8);
const ON_MEAN_FRAME_SNR: Coefficient = Coefficient::new("on_mean_frame_snr", Scale::Linear, 0.0);
const ON_XI: Coefficient = Coefficient::new("on_xi", Scale::Linear, 0.0);
const ON_LAST_PRESENCE: Coefficient = Coefficient::new("on_last_presence", Scale::Linear, 0.0);
const ON_NEIGHBOURS_SNR: Coefficient = Coefficient::new("on_neighbours_snr", Scale::Linear, 0.0);

/// `logistic`.
pub static PART: PresencePart = PresencePart {
    about: About {
        id: "logistic",
        label: "Logistic presence",
        citation: "garchkit",
    },
    is_oracle: false,
    settings: &[],
    coefficients: &[
        BAND_RETENTION,
        FRAME_RETENTION,
        BIAS,
        ON_BAND_SNR,
        ON_MEAN_BAND_SNR,
        ON_FRAME_SNR,
        ON_MEAN_FRAME_SNR,
        ON_XI,
        ON_LAST_PRESENCE,
        ON_NEIGHBOURS_SNR,
    ],
    tuned_floor: Some(Coefficient::new("gain_floor", Scale::Log, -3.4)),
    build: &|setup| Ok(Box::new(Logistic::new(setup))),
};

#[derive(Clone)]
struct Logistic {
    band_retention: Aligned<f32>,
    frame_retention: Aligned<f32>,
    bias: Aligned<f32>,
    on_broad_snrs: [Aligned<f32>; 4],
    on_xi: Aligned<f32>,
    on_last_presence: Aligned<f32>,
    on_neighbours_snr: Aligned<f32>,
    snr: BandSnr,
    mean_local_snr: Aligned<f32>,
    mean_frame_snr: Aligned<f32>,
    presence: Aligned<f32>,
}

impl Presence for Logistic {
    fn estimate(&mut self, frame: &Frame, estimates: &mut Estimates) {
        dispatch!(level(), simd => {
            let frame_snr = self.snr.measure(simd, &frame.power, &estimates.tracked_noise);
            self.weigh_evidence(simd, frame_snr, &estimates.xi);
        });
        estimates.presence.copy_from_slice(&self.presence);
    }

    fn reset(&mut self) {
        self.mean_local_snr.fill(0.0);
        self.mean_frame_snr.fill(0.0);
        self.presence.fill(0.0);
    }
}

impl Logistic {
    fn new(Setup { grid, curves, .. }: &Setup) -> Self {
        Self {
            band_retention: curves.of(BAND_RETENTION),
            frame_retention: curves.of(FRAME_RETENTION),
            bias: curves.of(BIAS),
            on_broad_snrs: [
                ON_BAND_SNR,
                ON_MEAN_BAND_SNR,
                ON_FRAME_SNR,
                ON_MEAN_FRAME_SNR,
            ]
            .map(|it| curves.of(it)),
            on_xi: curves.of(ON_XI),
            on_last_presence: curves.of(ON_LAST_PRESENCE),
            on_neighbours_snr: curves.of(ON_NEIGHBOURS_SNR),
            snr: BandSnr::new(*grid),
            mean_local_snr: grid.filled(0.0),
            mean_frame_snr: grid.filled(0.0),
            presence: grid.filled(0.0),
        }
    }

    /// Several short loops overlap their iterations better than one long one does.
    #[inline(always)]
    fn weigh_evidence<S: Simd>(&mut self, simd: S, frame_snr: f32, xi: &[f32]) {
        let presence = &mut self.presence[..];
        let (len, frame_snr) = (presence.len(), splat(simd, frame_snr));
        let linear_weights = self.on_broad_snrs.each_ref().map(|weights| &weights[..len]);
        let (on_xi, on_last) = (&self.on_xi[..len], &self.on_last_presence[..len]);
        let on_neighbours = &self.on_neighbours_snr[..len];
        let (local_snr, bias) = (&self.snr.local_snr[..len], &self.bias[..len]);
        let (local_rate, frame_rate) = (&self.band_retention[..len], &self.frame_retention[..len]);
        let (local_means, frame_means) = (
            &mut self.mean_local_snr[..len],
            &mut self.mean_frame_snr[..len],
        );
        for at in blocks(len) {
            let local_snr = load(simd, local_snr, at);
            let mean_local = blend(
                local_snr,
                load(simd, local_means, at),
                load(simd, local_rate, at),
            );
            let mean_frame = blend(
                frame_snr,
                load(simd, frame_means, at),
                load(simd, frame_rate, at),
            );
            store(mean_local, local_means, at);
            store(mean_frame, frame_means, at);
            let mut logit =
                load(simd, presence, at).mul_add(load(simd, on_last, at), load(simd, bias, at));
            for (feature, weights) in [local_snr, mean_local, frame_snr, mean_frame]
                .into_iter()
                .zip(linear_weights)
            {
                logit = feature.mul_add(load(simd, weights, at), logit);
            }
            store(logit, presence, at);
        }
        let (xi, gamma) = (&xi[..len], &self.snr.gamma[..len]);
        for at in blocks(len) {
            let logit = rough_ln(load(simd, xi, at))
                .mul_add(load(simd, on_xi, at), load(simd, presence, at));
            let neighbours = rough_ln(neighbour_mean(simd, gamma, at) + 0.1);
            store(
                neighbours.mul_add(load(simd, on_neighbours, at), logit),
                presence,
                at,
            );
        }
        for at in blocks(len) {
            store(sigmoid(load(simd, presence, at).max(-20.0)), presence, at);
        }
    }
}
