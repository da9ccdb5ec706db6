//! Enhances a whole spectrogram, with each of the paper's oracles given or withheld.

use garchkit_stft::{Complex32, Framing};
use ndarray::{Array2, ArrayView2, Zip, aview1};

use crate::{
    chain::Chain,
    composition::Composition,
    error::Error,
    grid::Grid,
    knowledge::Knowledge,
    parts::{Estimates, Setup},
    real_gain::RealGain,
    recipe::Curves,
    spectral::filter_spectrogram,
};

/// An estimate with the quantities behind it, each as frames × bins.
#[derive(Clone, Debug)]
pub struct Trace {
    /// The estimated speech coefficients.
    pub coefficients: Array2<Complex32>,
    /// σ².
    pub noise_variance: Array2<f32>,
    /// λ(t|t−1), the speech variance predicted from earlier frames. Decision-directed estimation
    /// makes no prediction, and repeats `speech_variance`.
    pub predicted_variance: Array2<f32>,
    /// λ(t|t), the speech variance that the gain took.
    pub speech_variance: Array2<f32>,
    /// The probability of speech.
    pub presence: Array2<f32>,
    /// |X̂|/|Y|.
    pub gain: Array2<f32>,
}

impl Trace {
    /// The slides' α_tk = 1 − g², with g the Wiener gain of the predicted variance. Under the
    /// Gaussian prior, λ(t|t) = α_tk·λ(t|t−1) + (1 − α_tk)·(|Y|² − σ²).
    pub fn decision_weight(&self) -> Array2<f32> {
        let wiener = &self.predicted_variance / (&self.predicted_variance + &self.noise_variance);
        wiener.mapv_into(|g| 1.0 - g * g)
    }
}

/// The speech coefficients that `composition` estimates from `noisy`, which `framing` made from
/// audio at `rate_hz`. Its oracles take their data from `knowledge`.
pub fn estimate(
    composition: Composition,
    noisy: ArrayView2<Complex32>,
    framing: &Framing,
    rate_hz: u32,
    knowledge: &Knowledge,
) -> Result<Array2<Complex32>, Error> {
    run(composition, noisy, framing, rate_hz, knowledge, |_, _| {})
}

/// As [`estimate`], and keeps the variances and gains of every bin.
pub fn trace(
    composition: Composition,
    noisy: ArrayView2<Complex32>,
    framing: &Framing,
    rate_hz: u32,
    knowledge: &Knowledge,
) -> Result<Trace, Error> {
    let mut planes: [Array2<f32>; 4] = std::array::from_fn(|_| Array2::zeros(noisy.dim()));
    let keep = |index, estimates: &Estimates| {
        let rows = [
            &estimates.noise,
            &estimates.predicted_xi,
            &estimates.xi,
            &estimates.presence,
        ];
        for (plane, row) in planes.iter_mut().zip(rows) {
            plane.row_mut(index).assign(&aview1(&row[..noisy.ncols()]));
        }
    };
    let coefficients = run(composition, noisy, framing, rate_hz, knowledge, keep)?;
    let [noise_variance, predicted_xi, xi, presence] = planes;
    let gain = |x: &Complex32, y: &Complex32| {
        if *y == Complex32::ZERO {
            0.0
        } else {
            x.norm() / y.norm()
        }
    };
    Ok(Trace {
        gain: Zip::from(&coefficients).and(noisy).map_collect(gain),
        coefficients,
        predicted_variance: predicted_xi * &noise_variance,
        speech_variance: xi * &noise_variance,
        noise_variance,
        presence,
    })
}

fn run(
    composition: Composition,
    noisy: ArrayView2<Complex32>,
    framing: &Framing,
    rate_hz: u32,
    knowledge: &Knowledge,
    mut after_frame: impl FnMut(usize, &Estimates),
) -> Result<Array2<Complex32>, Error> {
    let (grid, recipe) = (Grid::new(framing, rate_hz), composition.tuned_recipe());
    let shape = [noisy.nrows(), grid.bins];
    Error::check_shape("spectrogram", noisy.shape(), &shape)?;
    knowledge.check_shape(&shape)?;
    let setup = Setup {
        grid,
        knowledge: *knowledge,
        curves: Curves::new(&recipe, grid),
    };
    let mut enhancer = RealGain::new(Chain::new(composition, &setup)?, framing, rate_hz, 1);
    filter_spectrogram(&mut enhancer, noisy, rate_hz, |index, enhancer| {
        after_frame(index, enhancer.estimator().estimates())
    })
}
