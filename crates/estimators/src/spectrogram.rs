//! Enhances a whole spectrogram, with each of the paper's oracles given or withheld.

use garchkit_garch_model::spectral::Region;
use garchkit_simd::padded;
use garchkit_stft::{Complex32, Framing};
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, aview_mut1, aview1};

use crate::{
    Classical, Error, Settings,
    blind::{NoiseTracker, Recipe},
    chain::Chain,
    frame::{Frame, Grid},
    stream::OPENING_SECONDS,
};

/// Where the presence of speech comes from.
#[derive(Clone, Copy, Debug, Default)]
pub enum PresenceSource<'a> {
    /// A probability, estimated from the noisy signal.
    #[default]
    Blind,
    /// Known for each frame and bin, as from [`oracle::presence`](crate::oracle::presence).
    Known(ArrayView2<'a, bool>),
    /// Assumed in every bin.
    Everywhere,
}

/// Where the variance estimator's parameters come from.
#[derive(Clone, Copy, Debug, Default)]
pub enum ParameterSource<'a> {
    /// The tuned values, under which the floor λmin follows the noise. Decision-directed
    /// estimation keeps α and ξmin from the [`Settings`].
    #[default]
    Blind,
    /// Fitted to the clean signal, in regions that tile the spectrogram: the paper's GARCH.
    /// Decision-directed estimation takes λmin as its floor, which makes a control for GARCH.
    Fitted(&'a [Region]),
    /// The [`Settings`] alone: the paper's decision-directed estimation. GARCH becomes the
    /// slides' special case, with μ = 1, δ = 0 and ξmin as a lower bound.
    Stated,
}

impl<'a> ParameterSource<'a> {
    pub(crate) fn regions(self) -> &'a [Region] {
        if let Self::Fitted(regions) = self {
            regions
        } else {
            &[]
        }
    }
}

/// What an algorithm is told beyond the noisy signal. By default, nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Knowledge<'a> {
    /// Where speech is.
    pub presence: PresenceSource<'a>,
    /// σ² for each bin. Without it or `noise_variance_by_frame`, the noise is tracked.
    pub noise_variance: Option<ArrayView1<'a, f32>>,
    /// σ² for each frame and bin, for noise that changes. It takes the place of `noise_variance`.
    pub noise_variance_by_frame: Option<ArrayView2<'a, f32>>,
    /// The variance estimator's parameters.
    pub parameters: ParameterSource<'a>,
    /// The hand-set constants.
    pub settings: Settings,
}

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

/// The speech coefficients that `algorithm` estimates from `noisy`, which `framing` made from
/// audio at `rate_hz`.
pub fn estimate(
    algorithm: Classical,
    noisy: ArrayView2<Complex32>,
    framing: &Framing,
    rate_hz: u32,
    knowledge: &Knowledge,
) -> Result<Array2<Complex32>, Error> {
    let recipe = Recipe::tuned(algorithm.variance());
    run(
        algorithm,
        noisy,
        Grid::new(framing, rate_hz),
        knowledge,
        recipe,
        |_, _, _| {},
    )
}

/// As [`estimate`], and keeps the variances and gains of every bin.
pub fn trace(
    algorithm: Classical,
    noisy: ArrayView2<Complex32>,
    framing: &Framing,
    rate_hz: u32,
    knowledge: &Knowledge,
) -> Result<Trace, Error> {
    let mut planes: [Array2<f32>; 5] = std::array::from_fn(|_| Array2::zeros(noisy.dim()));
    let (grid, recipe) = (
        Grid::new(framing, rate_hz),
        Recipe::tuned(algorithm.variance()),
    );
    let coefficients = run(
        algorithm,
        noisy,
        grid,
        knowledge,
        recipe,
        |index, frame, chain| {
            let [noise, predicted, speech, presence, gain] =
                planes.each_mut().map(|plane| plane.row_mut(index));
            let keep = |mut row: ArrayViewMut1<f32>, values: &[f32]| {
                row.assign(&aview1(&values[..grid.bins]))
            };
            keep(noise, &chain.noise);
            keep(predicted, &chain.predicted_xi);
            keep(speech, &chain.xi);
            keep(presence, &chain.presence);
            keep(gain, chain.shared_gain(frame));
        },
    )?;
    let [noise_variance, predicted_xi, xi, presence, gain] = planes;
    let (predicted_variance, speech_variance) =
        (predicted_xi * &noise_variance, xi * &noise_variance);
    Ok(Trace {
        coefficients,
        noise_variance,
        predicted_variance,
        speech_variance,
        presence,
        gain,
    })
}

fn run(
    algorithm: Classical,
    noisy: ArrayView2<Complex32>,
    grid: Grid,
    knowledge: &Knowledge,
    recipe: &Recipe,
    mut after_frame: impl FnMut(usize, &Frame, &mut Chain),
) -> Result<Array2<Complex32>, Error> {
    check_shapes(noisy, grid, knowledge)?;
    let blind_presence = matches!(knowledge.presence, PresenceSource::Blind);
    let mut chain = Chain::new(
        algorithm,
        grid,
        knowledge.parameters,
        blind_presence,
        &knowledge.settings,
        recipe,
    );
    if matches!(knowledge.presence, PresenceSource::Everywhere) {
        chain.presence.fill(1.0);
    }
    let mut frame = Frame::new(grid.bins, chain.treats_parts_apart());
    let mut coefficients = noisy.as_standard_layout().into_owned();
    let spectra = coefficients
        .as_slice_mut()
        .expect("a standard layout is contiguous");

    let mut tracker = NoiseTracker::new(grid);
    let mut variance = padded(grid.bins);
    let mut tell = |tracker: &mut NoiseTracker, known: ArrayView1<f32>| {
        variance.fill(known[grid.bins - 1]);
        aview_mut1(&mut variance[..grid.bins]).assign(&known);
        tracker.set_variance(&variance);
    };
    if let Some(known) = knowledge.noise_variance {
        tell(&mut tracker, known);
    } else if knowledge.noise_variance_by_frame.is_none() {
        let audible = spectra
            .chunks(grid.bins)
            .skip_while(|spectrum| spectrum.iter().all(|y| y.norm_sqr() == 0.0));
        for spectrum in audible.take((OPENING_SECONDS / grid.hop_seconds) as usize) {
            frame.observe([spectrum].into_iter());
            tracker.track(&frame);
        }
    }

    for (index, spectrum) in spectra.chunks_mut(grid.bins).enumerate() {
        frame.observe([&*spectrum].into_iter());
        for region in knowledge
            .parameters
            .regions()
            .iter()
            .filter(|region| region.frames.start == index)
        {
            chain.enter(region);
        }
        if let PresenceSource::Known(known) = knowledge.presence {
            aview_mut1(&mut chain.presence[..grid.bins])
                .zip_mut_with(&known.row(index), |presence, &known| {
                    *presence = f32::from(known)
                });
        }
        if let Some(known) = knowledge.noise_variance_by_frame {
            tell(&mut tracker, known.row(index));
        } else if knowledge.noise_variance.is_none() {
            tracker.track(&frame);
        }
        chain.process(&frame, tracker.variance());
        let [real, imaginary] =
            [0, usize::from(chain.treats_parts_apart())].map(|part| &chain.gains[part][..]);
        for ((y, real), imaginary) in spectrum.iter_mut().zip(real).zip(imaginary) {
            *y = Complex32::new(y.re * real, y.im * imaginary);
        }
        after_frame(index, &frame, &mut chain);
    }
    Ok(coefficients)
}

fn check_shapes(
    noisy: ArrayView2<Complex32>,
    grid: Grid,
    knowledge: &Knowledge,
) -> Result<(), Error> {
    let check = |what, actual: &[usize], expected: &[usize]| match actual == expected {
        true => Ok(()),
        false => Err(Error::Shape {
            what,
            expected: expected.to_vec(),
            actual: actual.to_vec(),
        }),
    };
    check("spectrogram", noisy.shape(), &[noisy.nrows(), grid.bins])?;
    if let PresenceSource::Known(presence) = knowledge.presence {
        check("presence mask", presence.shape(), noisy.shape())?;
    }
    if let Some(variance) = knowledge.noise_variance {
        check("noise variance", variance.shape(), &[grid.bins])?;
    }
    if let Some(variance) = knowledge.noise_variance_by_frame {
        check("noise variance", variance.shape(), noisy.shape())?;
    }
    if let ParameterSource::Fitted(regions) = knowledge.parameters {
        let extent = regions.iter().fold([0, 0], |[frames, bins], region| {
            [
                frames.max(region.frames.end),
                bins.max(region.bins.start).max(region.bins.end),
            ]
        });
        check("fitted regions", &extent, noisy.shape())?;
    }
    Ok(())
}
