//! The GARCH recursion of one sequence (equation 5), for filters, simulations and forecasts.

use crate::order::Order;

use crate::Error;

/// The past that the next variance depends on, the latest first.
#[derive(Clone, Debug)]
pub(crate) struct History {
    pub powers: Vec<f64>,
    pub variances: Vec<f64>,
}

impl History {
    /// A past in which every power and variance was `value`.
    pub fn constant(order: Order, value: f64) -> Self {
        Self {
            powers: vec![value; order.innovation_lags],
            variances: vec![value; order.variance_lags],
        }
    }

    /// The two sums of equation 5.
    #[inline]
    pub fn weighted_sum(&self, power_weights: &[f64], variance_weights: &[f64]) -> f64 {
        let powers = power_weights.iter().zip(&self.powers);
        let variances = variance_weights.iter().zip(&self.variances);
        powers
            .chain(variances)
            .map(|(weight, past)| weight * past)
            .sum()
    }

    #[inline]
    pub fn push(&mut self, power: f64, variance: f64) {
        for (lags, mut newer) in [(&mut self.powers, power), (&mut self.variances, variance)] {
            for lag in lags {
                newer = std::mem::replace(lag, newer);
            }
        }
    }
}

/// Checks the constraints under equation 5 that keep variances positive.
pub(crate) fn validate_weights(level: f64, weights: [&[f64]; 2]) -> Result<(), Error> {
    let is_weight = |weight: &f64| (0.0..f64::INFINITY).contains(weight);
    if level > 0.0 && level.is_finite() && weights.into_iter().flatten().all(is_weight) {
        Ok(())
    } else {
        Err(Error::Parameters(
            "the constant must be positive, and no weight negative",
        ))
    }
}

impl Order {
    /// Checks that a model of this order can be fitted.
    pub fn validate(self) -> Result<(), Error> {
        let is_valid = (1..=Self::MAX_LAGS).contains(&self.innovation_lags)
            && self.variance_lags <= Self::MAX_LAGS;
        if is_valid {
            Ok(())
        } else {
            Err(Error::Order(self))
        }
    }
}
