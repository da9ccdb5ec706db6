//! Equation 9 run forwards: on given coefficients, or on drawn ones.

use std::f64::consts::FRAC_1_SQRT_2;

use ndarray::{Array2, ArrayView2};
use num_complex::Complex32;
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};

use super::{Parameters, Prior, Region};
use crate::recursion::{History, validate_weights};
use crate::{Error, Order};

/// The one-frame-ahead variances λ(t|t−1) of a clean spectrum (frames × bins).
///
/// The first frame's variance is λmin. The regions must cover every coefficient once, and those of
/// one bin must come in the order of time.
pub fn filter(spectrum: ArrayView2<Complex32>, regions: &[Region]) -> Result<Array2<f64>, Error> {
    let mut order = Order {
        innovation_lags: 0,
        variance_lags: 0,
    };
    let mut frames_covered = vec![0; spectrum.ncols()];
    let untiled = Error::Regions("they must cover each coefficient once, in the order of time");
    for Region {
        frames,
        bins,
        parameters,
    } in regions
    {
        validate_weights(parameters.lambda_min, [&parameters.mu, &parameters.delta])?;
        order.innovation_lags = order.innovation_lags.max(parameters.mu.len());
        order.variance_lags = order.variance_lags.max(parameters.delta.len());
        match frames_covered.get_mut(bins.clone()) {
            Some(ends)
                if ends
                    .iter()
                    .all(|&end| end == frames.start && end <= frames.end) =>
            {
                ends.fill(frames.end);
            }
            _ => return Err(untiled),
        }
    }
    if frames_covered.iter().any(|&end| end != spectrum.nrows()) {
        return Err(untiled);
    }
    let mut histories = vec![History::constant(order, 0.0); spectrum.ncols()];
    let mut variances = Array2::zeros(spectrum.dim());
    for region in regions {
        run_region(region, &mut histories, |index, variance| {
            variances[index] = variance;
            spectrum[index]
        });
    }
    Ok(variances)
}

/// Draws a spectrum (frames × bins) from equations 7 and 9, with speech present everywhere.
pub fn simulate(
    parameters: &Parameters,
    prior: Prior,
    (frame_count, bin_count): (usize, usize),
    rng: &mut impl Rng,
) -> Result<Array2<Complex32>, Error> {
    validate_weights(parameters.lambda_min, [&parameters.mu, &parameters.delta])?;
    let region = Region {
        frames: 0..frame_count,
        bins: 0..bin_count,
        parameters: parameters.clone(),
    };
    let order = Order {
        innovation_lags: parameters.mu.len(),
        variance_lags: parameters.delta.len(),
    };
    let mut histories = vec![History::constant(order, 0.0); bin_count];
    let mut spectrum = Array2::zeros((frame_count, bin_count));
    run_region(&region, &mut histories, |index, variance| {
        let mut part = || (variance.sqrt() * draw_part(prior, rng)) as f32;
        spectrum[index] = Complex32::new(part(), part());
        spectrum[index]
    });
    Ok(spectrum)
}

/// A real or imaginary part, of variance ½.
fn draw_part(prior: Prior, rng: &mut impl Rng) -> f64 {
    let normal: f64 = rng.sample(StandardNormal);
    match prior {
        Prior::Gaussian => FRAC_1_SQRT_2 * normal,
        // Half the square of a normal variable has the Gamma density of shape ½.
        Prior::Gamma => 0.5 * normal * normal.abs() / 1.5_f64.sqrt(),
        Prior::Laplacian => 0.5 * rng.sample::<f64, _>(Exp1).copysign(normal),
    }
}

/// Moves each bin's history, which holds excesses over λmin, through a region. `observe` is told each
/// place and its variance, and returns the coefficient there.
pub(super) fn run_region(
    region: &Region,
    histories: &mut [History],
    mut observe: impl FnMut((usize, usize), f64) -> Complex32,
) {
    let Parameters {
        lambda_min,
        mu,
        delta,
    } = &region.parameters;
    for frame in region.frames.clone() {
        for bin in region.bins.clone() {
            let excess = histories[bin].weighted_sum(mu, delta);
            let coefficient = observe((frame, bin), lambda_min + excess);
            histories[bin].push(power(coefficient), excess);
        }
    }
}

/// |X|², which neither overflows nor underflows in `f64`.
pub(super) fn power(coefficient: Complex32) -> f64 {
    f64::from(coefficient.re).powi(2) + f64::from(coefficient.im).powi(2)
}
