//! Maximum-likelihood estimation (section 4), for a whole spectrum or region by region.

use std::ops::Range;

use ndarray::{ArrayView2, Zip, s};
use num_complex::Complex32;

use super::fixed::Fixed;
use super::objective::{Data, Objective};
use super::process::run_region;
use super::{Likelihood, Parameters, Region};
use crate::recursion::History;
use crate::solver::minimize;
use crate::{Error, Order};

/// In nats per coefficient; it leaves the weights within about 1e-5 of the optimum.
const TOLERANCE: f64 = 1e-11;
/// A region with fewer coefficients of speech for each parameter takes the whole spectrum's fit.
const LEAST_COEFFICIENTS_PER_PARAMETER: usize = 20;

/// What to fit. The default is the paper's model: Gaussian GARCH(1,1), the same everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FitSettings {
    /// The density of a coefficient given its variance.
    pub likelihood: Likelihood,
    /// The numbers of weights μ and δ.
    pub order: Order,
    /// The number of bands of equal width that get parameters of their own.
    pub subbands: usize,
    /// The length of the time segments that get parameters of their own; `None` for one segment.
    pub segment_frames: Option<usize>,
}

impl Default for FitSettings {
    fn default() -> Self {
        Self {
            likelihood: Likelihood::Gaussian,
            order: Order::default(),
            subbands: 1,
            segment_frames: None,
        }
    }
}

impl FitSettings {
    /// Checks that spectra of `bin_count` bins can be fitted so.
    pub fn validate(&self, bin_count: usize) -> Result<(), Error> {
        if !(1..=bin_count).contains(&self.subbands) {
            return Err(Error::Regions(
                "there must be from one subband to as many as there are bins",
            ));
        }
        if self.segment_frames == Some(0) {
            return Err(Error::Regions("a segment must be at least one frame long"));
        }
        self.order.validate()
    }

    fn parameters_per_region(&self, fixed: &Fixed) -> usize {
        let fits_tail =
            self.likelihood == Likelihood::StudentT && fixed.degrees_of_freedom.is_none();
        let weight_count = self.order.weight_count() - fixed.weights().count();
        usize::from(fixed.lambda_min.is_none()) + weight_count + usize::from(fits_tail)
    }
}

/// How the fit of one region ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Student's ν, under that likelihood.
    pub degrees_of_freedom: Option<f64>,
    /// Whether the solver reached a constrained optimum.
    pub converged: bool,
    /// Whether Σμ + Σδ lies on its cap. A weight on its own bound is exactly zero.
    pub on_persistence_cap: bool,
    /// Whether the region held too little speech, and took the whole spectrum's parameters.
    pub borrowed: bool,
}

/// A fitted model of a spectrum.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// Regions that tile the spectrum: segment after segment, each from its lowest band up.
    pub regions: Vec<Region>,
    /// One outcome for each region.
    pub outcomes: Vec<Outcome>,
    settings: FitSettings,
    fixed: Fixed,
}

/// How well a fit explains a spectrum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// Equation 15 with every constant, in nats, so that different densities compare.
    pub log_likelihood: f64,
    /// The number of coefficients in the sum.
    pub coefficient_count: usize,
    /// The number of parameters that were fitted.
    pub parameter_count: usize,
}

impl Score {
    /// Schwarz's criterion, for a score on the data that were fitted. Lower is better.
    pub fn bic(&self) -> f64 {
        crate::criterion::bic(
            self.log_likelihood,
            self.parameter_count,
            self.coefficient_count,
        )
    }
}

/// Solves equation 16 for a clean spectrum (frames × bins).
///
/// The recursion runs over every coefficient, and the sum over those that `presence` marks, from
/// the second frame on. Segments are fitted in turn, each given the past that the earlier ones
/// leave. Scaling the spectrum scales λmin and changes nothing else.
pub fn fit(
    spectrum: ArrayView2<Complex32>,
    presence: ArrayView2<bool>,
    settings: &FitSettings,
) -> Result<Fit, Error> {
    fit_jointly(
        &[(spectrum.view(), presence.view())],
        settings,
        &Fixed::default(),
    )
}

/// As [`fit`], with one likelihood over several spectra and their presence masks, such as all of a
/// speaker's utterances (section 5), and with any parameters `fixed`.
///
/// The recursion starts anew in each spectrum. Several cannot have time segments. The regions span
/// the longest; [`Fit::spanning`] suits them to another.
pub fn fit_jointly(
    spectra: &[(ArrayView2<Complex32>, ArrayView2<bool>)],
    settings: &FitSettings,
    fixed: &Fixed,
) -> Result<Fit, Error> {
    fixed.validate(settings.order)?;
    let data = (spectra.iter())
        .map(|(spectrum, presence)| checked_data(spectrum.view(), presence.view(), settings))
        .collect::<Result<Vec<_>, _>>()?;
    let first = data.first().ok_or(Error::NoSpeech)?.spectrum;
    let bin_count = first.ncols();
    if data.iter().any(|data| data.spectrum.ncols() != bin_count) {
        return Err(Error::Regions(
            "the spectra differ in their numbers of bins",
        ));
    }
    if data.len() > 1 && settings.segment_frames.is_some() {
        return Err(Error::Regions("time segments belong to a single spectrum"));
    }
    let frame_count = data
        .iter()
        .fold(0, |most, data| data.spectrum.nrows().max(most));
    let shape = (frame_count, bin_count);
    let mut histories = vec![History::constant(settings.order, 0.0); bin_count];
    let whole = Objective::new(&data, 0..frame_count, 0..bin_count, &histories);
    if !whole.mean_power.is_normal() {
        return Err(Error::NoSpeech);
    }
    let (overall, overall_outcome) = solve(&whole, &first_guess(whole.mean_power, settings), fixed);
    let overall_point = Objective::point(&overall, overall_outcome.degrees_of_freedom);

    let mut fit = Fit {
        regions: Vec::new(),
        outcomes: Vec::new(),
        settings: *settings,
        fixed: *fixed,
    };
    let least_count = LEAST_COEFFICIENTS_PER_PARAMETER * settings.parameters_per_region(fixed);
    for (frames, bins) in tiles(shape, settings) {
        let (parameters, outcome) = if (frames.len(), bins.len()) == shape {
            (overall.clone(), overall_outcome.clone())
        } else {
            let part = Objective::new(&data, frames.clone(), bins.clone(), &histories);
            if part.count >= least_count && part.mean_power.is_normal() {
                solve(&part, &overall_point, fixed)
            } else {
                (
                    overall.clone(),
                    Outcome {
                        borrowed: true,
                        ..overall_outcome
                    },
                )
            }
        };
        let region = Region {
            frames,
            bins,
            parameters,
        };
        if region.frames.end < frame_count {
            run_region(&region, &mut histories, |index, _| first[index]);
        }
        fit.regions.push(region);
        fit.outcomes.push(outcome);
    }
    Ok(fit)
}

impl Fit {
    /// Whether the fit of every region converged.
    pub fn converged(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.converged)
    }

    /// The same model for a spectrum of `frame_count` frames: the last segment that starts within
    /// it reaches its end.
    pub fn spanning(&self, frame_count: usize) -> Self {
        let mut fit = self.clone();
        let count = fit
            .regions
            .partition_point(|region| region.frames.start < frame_count);
        fit.regions.truncate(count);
        fit.outcomes.truncate(count);
        for region in fit.regions.iter_mut().rev().take(self.settings.subbands) {
            region.frames.end = frame_count;
        }
        fit
    }

    /// Scores the coefficients that `presence` marks, in the fitted spectrum or another.
    ///
    /// Another spectrum must have the same bins; the last segment stretches to its end. Coefficients
    /// with a part that is exactly zero, as at DC and Nyquist, are left out under every density,
    /// because the Gamma density is infinite there.
    pub fn score(
        &self,
        spectrum: ArrayView2<Complex32>,
        presence: ArrayView2<bool>,
    ) -> Result<Score, Error> {
        let data = checked_data(spectrum.view(), presence.view(), &self.settings)?;
        let (frame_count, bin_count) = spectrum.dim();
        let Some(last) = self
            .regions
            .last()
            .filter(|last| last.bins.end == bin_count)
        else {
            return Err(Error::Regions(
                "they were fitted to a different number of bins",
            ));
        };
        let counted = Zip::from(spectrum)
            .and(presence)
            .map_collect(|x, &present| present && x.re != 0.0 && x.im != 0.0);
        let data = Data {
            presence: counted.view(),
            ..data
        };

        let own_fits = self
            .outcomes
            .iter()
            .filter(|outcome| !outcome.borrowed)
            .count();
        let fits = own_fits + usize::from(own_fits < self.outcomes.len());
        let parameter_count = fits * self.settings.parameters_per_region(&self.fixed);
        let mut score = Score {
            log_likelihood: 0.0,
            coefficient_count: 0,
            parameter_count,
        };
        let mut histories = vec![History::constant(self.settings.order, 0.0); bin_count];
        for (region, outcome) in self.regions.iter().zip(&self.outcomes) {
            let is_last = region.frames.end == last.frames.end;
            let end = if is_last {
                frame_count
            } else {
                region.frames.end.min(frame_count)
            };
            let region = Region {
                frames: region.frames.start.min(end)..end,
                ..region.clone()
            };
            let part = Objective::new(
                &[data],
                region.frames.clone(),
                region.bins.clone(),
                &histories,
            );
            if part.count > 0 {
                let point = Objective::point(&region.parameters, outcome.degrees_of_freedom);
                score.log_likelihood -= part.evaluate(&point).cost * part.count as f64;
                score.coefficient_count += part.count;
            }
            if end < frame_count {
                run_region(&region, &mut histories, |index, _| spectrum[index]);
            }
        }
        if score.coefficient_count == 0 {
            return Err(Error::NoSpeech);
        }
        if self.settings.likelihood == Likelihood::Gamma {
            Zip::from(spectrum.slice(s![1.., ..]))
                .and(counted.slice(s![1.., ..]))
                .for_each(|x, &counts| {
                    if counts {
                        score.log_likelihood -=
                            0.5 * (f64::from(x.re) * f64::from(x.im)).abs().ln();
                    }
                });
        }
        Ok(score)
    }
}

fn checked_data<'a>(
    spectrum: ArrayView2<'a, Complex32>,
    presence: ArrayView2<'a, bool>,
    settings: &FitSettings,
) -> Result<Data<'a>, Error> {
    settings.validate(spectrum.ncols())?;
    if spectrum.dim() != presence.dim() {
        return Err(Error::Shape {
            spectrum: spectrum.dim(),
            presence: presence.dim(),
        });
    }
    let is_finite = |frame: ndarray::ArrayView1<Complex32>| {
        frame.fold(true, |all, x| all & x.re.is_finite() & x.im.is_finite())
    };
    match spectrum
        .rows()
        .into_iter()
        .position(|frame| !is_finite(frame))
    {
        Some(frame) => Err(Error::NotFinite(frame)),
        None => Ok(Data {
            spectrum,
            presence,
            likelihood: settings.likelihood,
            order: settings.order,
        }),
    }
}

/// The frames and bins of each region.
fn tiles(
    (frame_count, bin_count): (usize, usize),
    settings: &FitSettings,
) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let length = settings
        .segment_frames
        .unwrap_or(frame_count)
        .min(frame_count);
    let bands = settings.subbands;
    let edge = move |band: usize| band * bin_count / bands;
    (0..frame_count).step_by(length).flat_map(move |start| {
        let frames = start..frame_count.min(start + length);
        (0..bands).map(move |band| (frames.clone(), edge(band)..edge(band + 1)))
    })
}

/// A point typical of speech.
fn first_guess(mean_power: f64, settings: &FitSettings) -> Vec<f64> {
    let latest_only = |lags: usize, weight: f64| {
        (0..lags)
            .map(|lag| if lag == 0 { weight } else { 0.0 })
            .collect()
    };
    let parameters = Parameters {
        lambda_min: 0.05 * mean_power,
        mu: latest_only(settings.order.innovation_lags, 0.8),
        delta: latest_only(settings.order.variance_lags, 0.1),
    };
    Objective::point(
        &parameters,
        (settings.likelihood == Likelihood::StudentT).then_some(4.0),
    )
}

fn solve(objective: &Objective, start: &[f64], fixed: &Fixed) -> (Parameters, Outcome) {
    let constraints = objective.constraints(fixed);
    let solution = minimize(
        |point| objective.evaluate(point),
        start,
        &constraints,
        TOLERANCE,
    );
    let (parameters, degrees_of_freedom) = objective.parameters(&solution.point);
    let outcome = Outcome {
        degrees_of_freedom,
        converged: solution.converged,
        on_persistence_cap: constraints.is_on_cap(&solution.point),
        borrowed: false,
    };
    (parameters, outcome)
}
