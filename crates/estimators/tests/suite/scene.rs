//! A noisy spectrogram with its oracles, on which parts meet their direct forms.

use garchkit_estimators::{
    Composition, Grid, Knowledge, ParameterSource, Trace, oracle,
    recipe::{Curves, Scale},
    trace,
};
use garchkit_stft::{Complex32, Framing, Window};
use ndarray::{Array1, Array2, Axis};
use num_complex::Complex64;

use crate::signals::{RATE_HZ, SECOND, noisy, speech};

pub struct Scene {
    pub framing: Framing,
    pub clean: Array2<Complex32>,
    pub noisy: Array2<Complex32>,
    pub presence: Array2<bool>,
    pub noise_variance: Array1<f32>,
}

/// A second of speech in white noise at 5 dB, in the paper's frames.
pub fn scene() -> Scene {
    Scene::of(&speech()[..SECOND])
}

impl Scene {
    pub fn of(clean: &[f32]) -> Self {
        let framing = Framing::new(Window::Hamming, 512, 256).unwrap();
        let [clean, noisy] = [clean, &noisy(clean)].map(|signal| framing.analyze(signal));
        Self {
            presence: oracle::presence(clean.view(), 50.0),
            noise_variance: oracle::noise_variance((&noisy - &clean).view()),
            framing,
            clean,
            noisy,
        }
    }

    /// The data of every oracle, with the paper's settings.
    pub fn knowledge<'a>(&'a self, parameters: ParameterSource<'a>) -> Knowledge<'a> {
        Knowledge {
            clean: Some(self.clean.view()),
            presence: Some(self.presence.view()),
            noise_variance: Some(self.noise_variance.view().insert_axis(Axis(0))),
            parameters,
            ..Knowledge::default()
        }
    }

    pub fn trace(&self, composition: Composition, knowledge: &Knowledge) -> Trace {
        trace(
            composition,
            self.noisy.view(),
            &self.framing,
            RATE_HZ,
            knowledge,
        )
        .unwrap()
    }

    /// |Y|² of each frame that a part hears: the opening 1.5 s, and then all of them.
    pub fn heard_powers(&self) -> (Vec<Vec<f64>>, usize) {
        let rows = self.noisy.rows().into_iter();
        let powers: Vec<Vec<f64>> = rows
            .map(|row| row.iter().map(|&y| widen(y).norm_sqr()).collect())
            .collect();
        let opening = powers.len().min(93);
        ([&powers[..opening], &powers].concat(), opening)
    }

    /// A tuned coefficient in each bin.
    pub fn curve(&self, composition: Composition, name: &str) -> Vec<f64> {
        let coefficient = composition
            .coefficients()
            .find(|it| it.name == name)
            .expect(name);
        let knots = composition.tuned_recipe().knots(coefficient).map(f64::from);
        let knot_hz =
            |knot: usize| 312.0 * (1.0 + 8_000.0 / 312.0_f64).powf(knot as f64 / 5.0) - 312.0;
        let at_bin = |bin: usize| {
            let hz = 31.25 * bin as f64;
            let below = (0..5).rfind(|&knot| knot_hz(knot) <= hz).unwrap();
            let share = (hz - knot_hz(below)) / (knot_hz(below + 1) - knot_hz(below));
            let stored = knots[below] + share * (knots[below + 1] - knots[below]);
            match coefficient.scale {
                Scale::Linear => stored,
                Scale::Log => stored.exp(),
                Scale::Logit | Scale::Retention => sigmoid(stored),
            }
        };
        let direct: Vec<f64> = (0..257).map(at_bin).collect();
        let recipe = composition.tuned_recipe();
        let ours = Curves::new(&recipe, Grid::new(&self.framing, RATE_HZ)).of(coefficient);
        assert!(
            direct
                .iter()
                .zip(&ours[..])
                .all(|(&direct, &ours)| is_close(ours, direct, 1e-4, 1e-5)),
            "{name}"
        );
        direct
    }
}

pub fn widen(z: Complex32) -> Complex64 {
    Complex64::new(z.re.into(), z.im.into())
}

pub fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

pub fn is_close(ours: f32, direct: f64, relative: f64, absolute: f64) -> bool {
    (f64::from(ours) - direct).abs() <= relative * direct.abs() + absolute
}

/// The mean of the bins on either side. Edges repeat.
pub fn neighbour_mean(values: &[f64], bin: usize) -> f64 {
    0.5 * (values[bin.saturating_sub(1)] + values[(bin + 1).min(values.len() - 1)])
}

/// The piecewise linear logarithm that tuned models take their features from.
pub fn rough_ln(x: f64) -> f64 {
    let octave = x.log2().floor();
    (octave + x / octave.exp2() - 1.0) * std::f64::consts::LN_2 + 0.03
}

/// The log SNR of the band around each bin, and that of the frame.
pub fn band_snrs(gamma: &[f64]) -> (Vec<f64>, f64) {
    let warp = |bin: usize| (31.25 * bin as f64 / 312.0).ln_1p() / (8_000.0 / 312.0_f64).ln_1p();
    let mut centres = vec![0];
    for bin in 1..257 {
        if warp(bin) * 39.0 >= centres.len() as f64 || bin == 256 {
            centres.push(bin);
        }
    }
    let triangle = |band: usize, bin: usize| {
        let other = if bin < centres[band] {
            band - 1
        } else {
            (band + 1).min(centres.len() - 1)
        };
        let width = centres[band].abs_diff(centres[other]).max(1);
        (1.0 - bin.abs_diff(centres[band]) as f64 / width as f64).max(0.0)
    };
    let of_band = |band| {
        let sum = |value: &dyn Fn(usize) -> f64| {
            (0..257)
                .map(|bin| triangle(band, bin) * value(bin))
                .sum::<f64>()
        };
        (sum(&|bin| gamma[bin]) / sum(&|_| 1.0) + 0.3).ln()
    };
    let bands: Vec<f64> = (0..centres.len()).map(of_band).collect();
    let at_bin = |bin| {
        bands
            .iter()
            .enumerate()
            .map(|(band, snr)| triangle(band, bin) * snr)
            .sum()
    };
    (
        (0..257).map(at_bin).collect(),
        bands[3..30].iter().sum::<f64>() / 27.0,
    )
}
