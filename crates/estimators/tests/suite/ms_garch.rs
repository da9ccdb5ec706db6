//! Markov-switching GARCH against its direct form: f64, plain sums, and no vectors.

use std::{collections::HashMap, f64::consts::PI};

use garchkit_estimators::{Composition, ParameterSource, parts::noise};

use crate::scene::{band_snrs, is_close, neighbour_mean, rough_ln, scene};

const BINS: usize = 257;

/// Each coefficient's value in each bin.
struct Curves(HashMap<&'static str, Vec<f64>>);

impl Curves {
    fn at(&self, name: &str, bin: usize) -> f64 {
        self.0[name][bin]
    }

    /// Moves a running mean towards `value`, and returns it.
    fn follow(&self, retention: &str, mean: &mut f64, value: f64) -> f64 {
        *mean += (1.0 - self.at(retention, 0)) * (value - *mean);
        *mean
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn cosine_transform(values: &[f64]) -> Vec<f64> {
    let term = |q: usize, k: usize| values[k.min(256 - k)] * (PI * (k * q) as f64 / 128.0).cos();
    (0..=128)
        .map(|q| (0..256).map(|k| term(q, k)).sum())
        .collect()
}

#[derive(Default)]
struct Evidence {
    level: Option<f64>,
    peaks: Vec<f64>,
    mean_band_snr: Vec<f64>,
    lasting_band_snr: Vec<f64>,
    mean_snr: f64,
    recent_voicing: f64,
    lasting_voicing: f64,
    mean_power: f64,
}

impl Evidence {
    fn follow_level(&mut self, curves: &Curves, power: &[f64]) -> (f64, f64) {
        let log_power = mean(&power[6..105]).ln();
        let level = self.level.get_or_insert(log_power);
        let relative = (log_power - *level).clamp(-14.0, 5.0);
        let retention = if relative > 0.0 {
            "level_rise_retention"
        } else {
            "level_fall_retention"
        };
        *level += (1.0 - curves.at(retention, 0)) * relative;
        (*level, relative)
    }

    /// The comb up to 4 kHz, and the voicing.
    fn harmonics(&mut self, curves: &Curves, gamma: &[f64]) -> (Vec<f64>, f64) {
        let taper = |k: usize| 2.0 * (PI * k as f64 / 256.0).cos() / 128_f64.sqrt();
        let tapered: Vec<f64> = (0..=128)
            .map(|k| taper(k) * rough_ln(1.0 + gamma[k]))
            .collect();
        let cepstrum = cosine_transform(&tapered);
        let (retention, threshold) = (
            curves.at("pitch_retention", 0),
            curves.at("pitch_threshold", 0),
        );
        let peak = |q: usize| {
            let is_pitch = q <= 128 && (65.0..=450.0).contains(&(8_000.0 / q as f64));
            let last = 0.5 * (self.peaks[q] + neighbour_mean(&self.peaks, q));
            retention * last + (1.0 - retention) * if is_pitch { cepstrum[q].max(0.0) } else { 0.0 }
        };
        self.peaks = (0..144).map(peak).collect();
        let kept: Vec<f64> = self
            .peaks
            .iter()
            .map(|x| x.powi(3) / (x * x + threshold * threshold))
            .collect();
        let comb = cosine_transform(&kept)
            .into_iter()
            .enumerate()
            .map(|(k, x)| x * taper(k));
        let highest = self.peaks.iter().copied().fold(0.0, f64::max);
        (
            comb.map(|x| x / (1.0 + 0.5 * x.abs())).collect(),
            highest.ln_1p() - 1.0,
        )
    }

    /// The log odds in each bin, and the comb.
    fn log_odds(
        &mut self,
        curves: &Curves,
        power: &[f64],
        noise: &[f64],
        whole_noise: &[f64],
        presence: &[f64],
    ) -> Vec<(f64, f64)> {
        let gamma: Vec<f64> = power.iter().zip(noise).map(|(y, d)| y / d).collect();
        let (band_snr, snr) = band_snrs(&gamma);
        let (comb, voicing) = self.harmonics(curves, &gamma);
        let (level, relative) = self.follow_level(curves, power);
        let against_level =
            |power: f64, ln: fn(f64) -> f64| ln(power / level.exp()).clamp(-14.0, 5.0);
        let frame_power = 0.4 * (relative + 2.0);
        self.recent_voicing = self.recent_voicing.max(voicing);
        let of_frame = [
            ("on_frame_snr", snr),
            (
                "on_mean_frame_snr",
                curves.follow("frame_retention", &mut self.mean_snr, snr),
            ),
            ("on_low_snr", mean(&band_snr[2..22])),
            ("on_high_snr", mean(&band_snr[105..224])),
            ("on_voicing", voicing),
            (
                "on_recent_voicing",
                curves.follow(
                    "recent_voicing_retention",
                    &mut self.recent_voicing,
                    voicing,
                ),
            ),
            (
                "on_lasting_voicing",
                curves.follow(
                    "lasting_voicing_retention",
                    &mut self.lasting_voicing,
                    voicing,
                ),
            ),
            ("on_frame_power", frame_power),
            (
                "on_mean_frame_power",
                curves.follow("frame_power_retention", &mut self.mean_power, frame_power),
            ),
            (
                "on_frame_noise",
                0.4 * (against_level(mean(&noise[6..105]), f64::ln) + 4.0),
            ),
        ];
        let of_bin = |bin: usize| {
            self.mean_band_snr[bin] += (1.0 - curves.at("band_retention", bin))
                * (band_snr[bin] - self.mean_band_snr[bin]);
            self.lasting_band_snr[bin] += (1.0 - curves.at("lasting_band_retention", bin))
                * (band_snr[bin] - self.lasting_band_snr[bin]);
            let comb = comb.get(bin).copied().unwrap_or(0.0);
            let features = [
                ("on_lasting_band_snr", self.lasting_band_snr[bin]),
                (
                    "on_missed_noise",
                    rough_ln(whole_noise[bin] / noise[bin]).min(5.0),
                ),
                ("on_band_snr", band_snr[bin]),
                ("on_mean_band_snr", self.mean_band_snr[bin]),
                (
                    "on_neighbours_snr",
                    rough_ln(neighbour_mean(&gamma, bin) + 0.1),
                ),
                ("on_neighbours_presence", neighbour_mean(presence, bin)),
                ("on_comb", comb),
                (
                    "on_power",
                    0.4 * (against_level(power[bin], rough_ln) + 4.0),
                ),
                (
                    "on_noise",
                    0.4 * (against_level(noise[bin], rough_ln) + 5.0),
                ),
                ("on_voiced_band_snr", band_snr[bin].min(3.0) * voicing),
            ];
            (
                features
                    .iter()
                    .chain(&of_frame)
                    .map(|(name, x)| curves.at(name, bin) * x)
                    .sum(),
                comb,
            )
        };
        (0..BINS).map(of_bin).collect()
    }
}

/// What one bin carries from frame to frame.
#[derive(Clone, Copy, Default)]
struct Bin {
    probabilities: [f64; 3],
    excess: f64,
    missed_noise: f64,
}

impl Bin {
    /// Returns σ², λ(t|t) and the presence.
    fn step(
        &mut self,
        at: impl Fn(&str) -> f64,
        power: f64,
        noise: f64,
        last_power: f64,
        (evidence, comb): (f64, f64),
    ) -> [f64; 3] {
        const REGIMES: [&str; 3] = ["absent", "weak", "strong"];
        let weights = |regime: &str| {
            let mu = at(&format!("{regime}_mu"));
            (mu, at(&format!("{regime}_delta_share")) * (1.0 - mu))
        };
        let transition = |from: usize, to: usize| {
            let odds = [
                1.0,
                at(&format!("{}_to_weak", REGIMES[from])),
                at(&format!("{}_to_strong", REGIMES[from])),
            ];
            odds[to] / odds.iter().sum::<f64>()
        };
        let (gamma, nu) = (power / noise, at("nu"));
        // The circular Student density of |Y|²/σ², at a variance of `variance`·σ².
        let density = |variance: f64| (1.0 + gamma / (nu * variance)).powf(-nu - 1.0) / variance;

        let mut masses = [0, 1, 2].map(|to| {
            (0..3)
                .map(|from| self.probabilities[from] * transition(from, to))
                .sum::<f64>()
        });
        let (mut updated, mut excesses) = ([0.0; 3], [0.0; 3]);
        for (regime, tilt) in [(1, 1.0), (2, at("strong_evidence"))] {
            let (mu, delta) = weights(REGIMES[regime]);
            excesses[regime] = mu * last_power + delta * self.excess;
            let xi = at(&format!("{}_xi_min", REGIMES[regime])) + excesses[regime] / noise;
            let xi = xi * (at("comb_weight") * comb).exp();
            let g = xi / (1.0 + xi);
            updated[regime] = g + g * g * gamma;
            let log_odds = tilt * evidence + at("kappa") * (density(1.0 + xi) / density(1.0)).ln();
            masses[regime] *= log_odds.clamp(-20.0, 20.0).exp();
        }
        let total: f64 = masses.iter().sum();
        self.probabilities = masses.map(|mass| mass / total);
        let expected = |values: [f64; 3]| {
            values
                .iter()
                .zip(self.probabilities)
                .map(|(x, p)| x * p)
                .sum::<f64>()
        };
        let presence = expected([0.0, 1.0, 1.0]);
        let (speech_variance, excess) = (noise * expected(updated) / presence, expected(excesses));
        self.excess = excess;
        let (mu, delta) = weights("absent");
        self.missed_noise = mu * ((1.0 - presence) * power + presence * self.missed_noise)
            + delta * self.missed_noise;
        [noise, speech_variance, presence]
    }
}

#[test]
fn the_forward_recursion_and_its_evidence_match_their_direct_form() {
    let scene = scene();
    let composition = Composition::from_id("ms-garch-gaussian-lsa")
        .unwrap()
        .with_noise(&noise::oracle::PART);
    let ours = scene.trace(composition, &scene.knowledge(ParameterSource::Blind));
    let curves = Curves(
        composition
            .coefficients()
            .map(|it| (it.name, scene.curve(composition, it.name)))
            .collect(),
    );
    let noise: Vec<f64> = scene.noise_variance.iter().map(|&d| d.into()).collect();

    let (powers, opening) = scene.heard_powers();
    let mut evidence = Evidence {
        peaks: vec![0.0; 144],
        mean_band_snr: vec![0.0; BINS],
        lasting_band_snr: vec![0.0; BINS],
        ..Evidence::default()
    };
    for power in &powers[..opening] {
        evidence.follow_level(&curves, power);
    }
    let mut bins = [Bin {
        probabilities: [1.0, 0.0, 0.0],
        ..Bin::default()
    }; BINS];
    let (mut presence, mut speech_power) = ([0.0; BINS], [0.0; BINS]);
    for (frame, power) in powers[opening..].iter().enumerate() {
        let whole_noise: Vec<f64> = (0..BINS)
            .map(|bin| curves.at("absent_floor", bin) * noise[bin] + bins[bin].missed_noise)
            .collect();
        let log_odds = evidence.log_odds(&curves, power, &noise, &whole_noise, &presence);
        let last = speech_power;
        for (bin, state) in bins.iter_mut().enumerate() {
            let share = curves.at("neighbour_share", bin);
            let last_power = (1.0 - share) * last[bin] + share * neighbour_mean(&last, bin);
            let direct = state.step(
                |name| curves.at(name, bin),
                power[bin],
                whole_noise[bin],
                last_power,
                log_odds[bin],
            );
            (presence[bin], speech_power[bin]) = (direct[2], direct[1] * direct[2]);
            // The top bins have the padding for a neighbour, and not themselves.
            if bin < 250 {
                let ours = [&ours.noise_variance, &ours.speech_variance, &ours.presence]
                    .map(|plane| plane[[frame, bin]]);
                // Rounding in f32, through an exponential and about ten frames of feedback.
                let agree = ours
                    .iter()
                    .zip(direct)
                    .all(|(&ours, direct)| is_close(ours, direct, 1e-3, 0.0));
                assert!(
                    agree,
                    "frame {frame}, bin {bin}: {ours:?} is not {direct:?}"
                );
            }
        }
    }
}
