//! The choices that define a series model before it is fitted.

use std::fmt;
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::de::value::Error as NameError;
use serde::{Deserialize, Serialize};

use crate::{Error, Order};

/// What to fit. The default is Gaussian GARCH(1,1) with a constant mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Specification {
    /// The numbers of weights α and β.
    #[serde(flatten)]
    pub order: Order,
    /// Whether μ is fitted.
    pub mean: Mean,
    /// The density of z(t).
    pub innovations: Innovations,
    /// What the recursion assumes of the time before the first observation.
    pub start: Start,
}

impl Specification {
    /// The number of parameters that are fitted.
    pub fn parameter_count(&self) -> usize {
        usize::from(self.mean == Mean::Constant)
            + 1
            + self.order.weight_count()
            + usize::from(self.innovations == Innovations::StudentT)
    }
}

/// The model of the mean. It parses from `constant` or `zero`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mean {
    /// μ is fitted with the other parameters.
    #[default]
    Constant,
    /// μ = 0.
    Zero,
}

/// The density of z(t), with mean 0 and variance 1. It parses from `gaussian`, `laplacian` or
/// `student-t`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Innovations {
    /// The normal density.
    #[default]
    Gaussian,
    /// exp(−√2·|z|)/√2.
    Laplacian,
    /// Student's t, whose degrees of freedom ν are fitted between 2.05 and 500.
    StudentT,
}

/// The value of every ε² and h before the first observation. It parses from `sample-variance`,
/// `backcast` or a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    /// The mean of (y − μ)², which moves with μ during a fit. The benchmark of Fiorentini, Calzolari
    /// and Panattoni starts so.
    #[default]
    SampleVariance,
    /// A mean of the first 75 squared deviations, with weights that fall by 0.94 a step, as in
    /// Python's `arch`. The deviations are from the sample mean, or from zero if μ = 0.
    Backcast,
    /// A given variance, in the squared units of the series.
    #[serde(untagged)]
    Fixed(f64),
}

impl Start {
    /// The starting variance of a series that is not empty, under a model with mean `mu`.
    pub(super) fn variance(self, series: &[f64], mu: f64) -> Result<f64, Error> {
        match self {
            Self::SampleVariance => Ok(mean_of(series, |y| (y - mu).powi(2))),
            Self::Backcast => {
                let centre = if mu == 0.0 {
                    0.0
                } else {
                    mean_of(series, |y| y)
                };
                let weights = (0..75).take(series.len()).map(|step| 0.94_f64.powi(step));
                let squares = series.iter().map(|y| (y - centre).powi(2));
                let sum: f64 = weights
                    .clone()
                    .zip(squares)
                    .map(|(w, square)| w * square)
                    .sum();
                Ok(sum / weights.sum::<f64>())
            }
            Self::Fixed(variance) if (0.0..f64::INFINITY).contains(&variance) => Ok(variance),
            Self::Fixed(_) => Err(Error::Parameters(
                "the starting variance must be finite and not negative",
            )),
        }
    }
}

/// The mean of a function of the values, summed in independent lanes for speed.
pub(super) fn mean_of(values: &[f64], function: impl Fn(f64) -> f64) -> f64 {
    let (rows, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for row in rows {
        sums = std::array::from_fn(|lane| sums[lane] + function(row[lane]));
    }
    sums.into_iter()
        .chain(rest.iter().map(|&value| function(value)))
        .sum::<f64>()
        / values.len() as f64
}

impl FromStr for Mean {
    type Err = NameError;

    fn from_str(name: &str) -> Result<Self, NameError> {
        Self::deserialize(name.into_deserializer())
    }
}

impl FromStr for Innovations {
    type Err = NameError;

    fn from_str(name: &str) -> Result<Self, NameError> {
        Self::deserialize(name.into_deserializer())
    }
}

impl FromStr for Start {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        match text {
            "sample-variance" => Ok(Self::SampleVariance),
            "backcast" => Ok(Self::Backcast),
            _ => text.parse().map(Self::Fixed).map_err(|_| {
                serde::de::Error::custom(format!(
                    "unknown start `{text}`, expected `sample-variance`, `backcast` or a variance"
                ))
            }),
        }
    }
}

impl fmt::Display for Specification {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lags = |count: usize| if count == 1 { "lag" } else { "lags" };
        let Order {
            innovation_lags,
            variance_lags,
        } = self.order;
        let family = if variance_lags == 0 { "ARCH" } else { "GARCH" };
        write!(
            f,
            "{family} with {innovation_lags} innovation {}",
            lags(innovation_lags)
        )?;
        if variance_lags > 0 {
            write!(f, " and {variance_lags} variance {}", lags(variance_lags))?;
        }
        let innovations = match self.innovations {
            Innovations::Gaussian => "Gaussian",
            Innovations::Laplacian => "Laplacian",
            Innovations::StudentT => "Student-t",
        };
        let mean = match self.mean {
            Mean::Constant => "constant",
            Mean::Zero => "zero",
        };
        write!(f, ", {innovations}, {mean} mean")
    }
}
